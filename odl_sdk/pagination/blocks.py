"""Grouping elements that must not be parted, and listing the ways that each group can be set."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from odl_sdk.categories import parent_of
from odl_sdk.layout import Box
from odl_sdk.pagination.flow import Block, Grid, Stack
from odl_sdk.pagination.sizes import Fields, height_at, limits, width_range

_FIGURES = ("image", "table")
_PICTURE_SCALES = (1.0, 0.82, 0.66)
_COST_OF_OVERRULING = 0.02
_COST_OF_A_SMALL_LEAD = 0.05
_TALL_PICTURE = 0.6  # Of the page. Each further share costs as much, or it would crowd the text out.
_SPACE_ABOVE = {"title": 2.0, "image": 1.6, "table": 1.6}


@dataclass(frozen=True)
class Item:
    """An element of the request, with its category settled."""

    fields: Fields
    category: str
    sketch: Box | None

    @property
    def parent(self) -> str:
        return parent_of(self.category)

    @property
    def placed(self) -> bool:
        """Whether it has a place of its own, which a flow would ignore."""
        given = any(self.fields.get(name) is not None for name in ("x", "y", "near"))
        return given or bool(self.fields.get("background"))


def _size(item: Item, grid: Grid, wanted: float, tallest: float) -> tuple[float, float] | None:
    low, high = width_range(item.fields, tallest)
    high, slack = min(high, grid.width * (1 + 1e-9)), 1e-9 * grid.width
    if low > high:
        return None
    width = min(max(wanted, low), high)
    if grid.strict:
        spans = [
            span for n in range(grid.columns) if low - slack <= (span := grid.span(n + 1)) <= high + slack
        ]
        if not spans:
            return None
        width = min(max(min(spans, key=lambda span: abs(span - wanted)), low), high)
    return width, height_at(item.fields, width, item.sketch, tallest)


def _stack(items: Sequence[Item], grid: Grid, gap: float, figure_width: float) -> Stack | None:
    sizes: dict[int, tuple[float, float]] = {}
    left = grid.height - gap * (len(items) - 1)
    # Pictures come last, since they can shrink into the height that the rest leave.
    for index, item in sorted(enumerate(items), key=lambda pair: pair[1].parent == "image"):
        wanted = (
            grid.width
            if item.category == "title"
            else figure_width
            if item.parent in _FIGURES
            else grid.column
        )
        if (size := _size(item, grid, wanted, left)) is None:
            return None
        sizes[index], left = size, left - size[1]
    ordered = [sizes[index] for index in range(len(items))]
    wide = any(width > grid.column * (1 + 1e-6) for width, _ in ordered)
    sketched = [item.sketch.width for item in items if item.sketch and item.parent in _FIGURES]
    cost = _COST_OF_OVERRULING * sum(abs(width - figure_width) / grid.width for width in sketched)
    return Stack(ordered, grid.height - left, wide, cost)


def stacks_of(items: Sequence[Item], grid: Grid, gap: float) -> list[Stack]:
    """Figures take one column or all of them; where there is only one, pictures may be narrower."""
    widths = [grid.column]
    if grid.columns > 1 and any(item.parent in _FIGURES for item in items):
        widths.append(grid.width)
    elif not grid.strict and any(item.parent == "image" for item in items):
        widths = [scale * grid.width for scale in _PICTURE_SCALES]
    stacks = {}
    for width in widths:
        if stack := _stack(items, grid, gap, width):
            shrunk = max(0.0, 1 - width / grid.column)
            stacks[tuple(stack.sizes)] = stack._replace(cost=stack.cost + 0.15 * shrunk)
    return list(stacks.values())


def groups_of(
    items: Sequence[Item], ties: Sequence[tuple[int, int]], grid: Grid, gap: float
) -> Iterator[range]:
    """Runs that share a page: all between two related elements and, if they fit, a heading or caption."""
    reach = list(range(len(items)))
    for first, last in map(sorted, ties):
        reach[first] = max(reach[first], last)
    ends = [index + 1 for index, furthest in enumerate(accumulate(reach, max)) if furthest == index]
    start = 0
    for end, next_end in pairwise(ends):
        before, after = items[end - 1], items[end]
        heads = before.parent == "title" and before.category != "title" and after.category != "title"
        captioned = before.parent in _FIGURES and after.parent == "caption"
        if not ((heads or captioned) and stacks_of(items[start:next_end], grid, gap)):
            yield range(start, end)
            start = end
    yield range(start, len(items))


def _stand_in(items: Sequence[Item], grid: Grid) -> Stack:
    """For a group that cannot be stacked: a guess at its height, to judge how much can share its page."""
    least = ({name: limits(item.fields, name)[0] for name in ("area", "width", "height")} for item in items)
    area = sum(max(sizes["area"], sizes["width"] * sizes["height"]) for sizes in least)
    return Stack([], min(grid.height, max(area / grid.width, grid.height / 20)), wide=True)


def _beside_text(figure: Stack, grid: Grid, leads: bool) -> Stack:
    """A figure under a headline leads the story, so it is wide, unless that leaves the text no room."""
    small = _COST_OF_A_SMALL_LEAD * (leads and not figure.wide)
    return figure._replace(cost=figure.cost + small + max(0.0, figure.height / grid.height - _TALL_PICTURE))


def blocks_of(
    groups: Sequence[Sequence[Item]], stacks: Sequence[list[Stack]], grid: Grid, gap: float, slides: bool
) -> Iterator[Block]:
    after_title = False
    for items, options in zip(groups, stacks, strict=True):
        first, last = items[0], items[-1]
        if not slides and any(item.parent in _FIGURES for item in items):
            options = [_beside_text(stack, grid, leads=after_title) for stack in options]
        after_title = last.category == "title"
        yield Block(
            options or [_stand_in(items, grid)],
            above=gap * _SPACE_ABOVE.get(first.parent, 1.0),
            below=gap * (1.6 if after_title or last.parent in (*_FIGURES, "caption") else 1.0),
            opens_page=slides and first.category == "title",
            leads_on=last.parent == "title",
        )
