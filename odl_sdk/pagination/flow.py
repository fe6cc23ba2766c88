"""Choosing page breaks and columns for a sequence of blocks, so that the least space is wasted overall.

A page is a stack of bands. A band is one wide block, or narrow blocks that run down each column in turn.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

Place = tuple[float, float]
_BEAM = 6
_MOST_BLOCKS = 128  # On one page.
_HOLE_WEIGHT = 1.5  # Space inside a page shows more than space at its foot.
_LAST_PAGE_WEIGHT = 0.15
_STRANDED_COST = 1.0


@dataclass(frozen=True)
class Grid:
    """The space inside the margins. If it is `strict`, every left and right edge must lie on a column's."""

    x: float
    y: float
    width: float
    height: float
    columns: int
    gutter: float
    strict: bool

    @property
    def column(self) -> float:
        return (self.width - (self.columns - 1) * self.gutter) / self.columns

    def span(self, columns: int) -> float:
        return columns * self.column + (columns - 1) * self.gutter


class Stack(NamedTuple):
    """One way to set a block: the widths and heights of its elements, one under another."""

    sizes: list[tuple[float, float]]
    height: float
    wide: bool
    cost: float = 0.0


class Block(NamedTuple):
    """Elements that stay together. `above` and `below` are the space that it wants around it."""

    stacks: list[Stack]
    above: float
    below: float
    opens_page: bool = False
    leads_on: bool = False


class _Set(NamedTuple):
    """A block as it is set, and its distance from the one before."""

    stack: Stack
    space: float


class _Draft(NamedTuple):
    """A page so far: finished bands down to `top`, then a band whose last column is `depth` deep."""

    blocks: tuple[_Set, ...] = ()
    top: float = 0.0
    band: tuple[_Set, ...] = ()
    column: int = 0
    depth: float = 0.0
    ink: float = 0.0  # The height that the blocks would take if they packed perfectly.
    holes: float = 0.0
    cost: float = 0.0


def _columns(band: Sequence[_Set], limit: float) -> tuple[list[tuple[int, float]], float]:
    """The column and the depth of each block when no column passes `limit`, and the greatest depth."""
    places, column, depth, deepest = [], 0, 0.0, 0.0
    for index, (stack, space) in enumerate(band):
        start = depth + space if index else 0.0
        if index and start + stack.height > limit:
            column, start = column + 1, 0.0
        places.append((column, start))
        depth = start + stack.height
        deepest = max(deepest, depth)
    return places, deepest


def _balanced(band: Sequence[_Set], columns: int) -> tuple[list[tuple[int, float]], float]:
    """`_columns` at the least depth that the grid has columns enough for."""
    best = _columns(band, math.inf)
    low = max(stack.height for stack, _ in band) - 1e-9
    while columns > 1 and best[1] - low > 1e-7 * best[1]:
        middle = (low + best[1]) / 2
        trial = _columns(band, middle)
        if trial[0][-1][0] >= columns or trial[1] > middle:
            low = middle
        else:
            best = trial
    return best


def _closed(draft: _Draft, grid: Grid) -> _Draft:
    if not draft.band:
        return draft
    lead = draft.band[0].space if draft.top else 0.0
    top = draft.top + lead + _balanced(draft.band, grid.columns)[1]
    return draft._replace(top=top, band=(), column=0, depth=0.0, holes=max(0.0, top - draft.ink))


def _extended(draft: _Draft, item: _Set, grid: Grid) -> _Draft | None:
    stack, space = item
    room = grid.height * (1 + 1e-9)
    if stack.wide:
        draft = _closed(draft, grid)
        added = stack.height + (space if draft.top else 0.0)
        if draft.top + added > room:
            return None
        draft = draft._replace(top=draft.top + added, ink=draft.ink + added)
    else:
        room -= draft.top + ((draft.band or [item])[0].space if draft.top else 0.0)
        column, depth = draft.column, draft.depth + stack.height + (space if draft.band else 0.0)
        if depth > room:
            column, depth = column + 1, stack.height
        if depth > room or column == grid.columns:
            return None
        ink = draft.ink + (stack.height + space) / grid.columns
        draft = draft._replace(band=(*draft.band, item), column=column, depth=depth, ink=ink)
    return draft._replace(blocks=(*draft.blocks, item), cost=draft.cost + stack.cost)


def _pages_from(start: int, blocks: Sequence[Block], grid: Grid) -> Iterator[tuple[float, _Draft]]:
    """Pages that begin with the block `start`, and how bad each is."""
    drafts = [_Draft()]
    for index in range(start, min(start + _MOST_BLOCKS, len(blocks))):
        block = blocks[index]
        if block.opens_page and index > start:
            return
        space = max(block.above, blocks[index - 1].below) if index > start else 0.0
        grown = (_extended(draft, _Set(stack, space), grid) for draft in drafts for stack in block.stacks)
        drafts = sorted(filter(None, grown), key=lambda draft: draft.cost + draft.holes / grid.height)[:_BEAM]
        if not drafts:
            return
        last = index + 1 == len(blocks)
        ends = last or blocks[index + 1].opens_page
        for draft in drafts:
            empty = max(0.0, 1 - draft.ink / grid.height) ** 2 * (_LAST_PAGE_WEIGHT if ends else 1)
            holes = _HOLE_WEIGHT * (draft.holes / grid.height) ** 1.5
            yield draft.cost + empty + holes + _STRANDED_COST * (block.leads_on and not ends), draft


class Flow:
    """The best page to begin at each block, given all that follows it. Every block must fit on a page."""

    def __init__(self, blocks: Sequence[Block], grid: Grid) -> None:
        self._grid = grid
        self._pages: dict[int, tuple[_Set, ...]] = {}
        costs = [0.0] * (len(blocks) + 1)
        for start in reversed(range(len(blocks))):
            pages = (
                (cost + costs[start + len(d.blocks)], d.blocks)
                for cost, d in _pages_from(start, blocks, grid)
            )
            costs[start], self._pages[start] = min(pages, key=lambda page: page[0])

    def page(self, start: int) -> list[tuple[Stack, Place]]:
        """The blocks of the page that begins at `start`, each with its top-left corner."""
        grid, placed, top = self._grid, [], 0.0
        for wide, run in groupby(self._pages[start], lambda item: item.stack.wide):
            band = list(run)
            top += band[0].space
            places, depth = _balanced(band, 1 if wide else grid.columns)
            for (stack, _), (column, y) in zip(band, places, strict=True):
                placed.append((stack, (grid.x + column * (grid.column + grid.gutter), grid.y + top + y)))
            top += depth
        return placed
