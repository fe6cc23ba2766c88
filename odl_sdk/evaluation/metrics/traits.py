"""What the detector sees of a page: margins, fill, sizes, shared edges, gaps and a coarse grid."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from odl_sdk.categories import FAMILIES, parent_of
from odl_sdk.evaluation.boxes import (
    Boxes,
    Floats,
    area,
    common_span,
    guides,
    intersection,
    nearest_other,
    per_page,
    ratio,
)

Named = Iterator[tuple[str, Floats]]

_MARGINS = "left margin", "top margin", "right margin", "bottom margin"
_GRID = 4
_SAME_EDGE = 0.004
_NEAR_MISS = 0.015
_ABSENT = -1.0
# An empty page is described as one with a single box of no size.
_BLANK = Boxes(np.array(["text"]), np.zeros((1, 4)))


def traits(pages: Sequence[Boxes]) -> Floats:
    """A row for each page, with a column for each of `TRAIT_NAMES`."""
    return per_page(
        lambda stack: np.column_stack([values for _, values in _all_traits(stack)]),
        [page if len(page) else _BLANK for page in pages],
    )


def _all_traits(stack: Boxes) -> Named:
    yield from _margins_and_fill(stack.edges)
    yield from _sizes(stack)
    yield from _shared_edges(stack.edges)
    yield from _gaps(stack.edges)
    yield from _coverage(stack.edges)


def _margins_and_fill(edges: Floats) -> Named:
    hull = np.hstack([edges[..., :2].min(axis=1), edges[..., 2:].max(axis=1)])
    left, top, right, bottom = hull.T
    yield from zip(_MARGINS, (left, top, 1 - right, 1 - bottom), strict=True)
    yield "left minus right margin", left + right - 1
    fill = area(edges).sum(axis=1)
    yield "fill", fill
    yield "fill within margins", ratio(fill, area(hull))
    yield "elements", np.full(len(edges), float(edges.shape[1]))


def _sizes(stack: Boxes) -> Named:
    sides = {
        "width": stack.edges[..., 2] - stack.edges[..., 0],
        "height": stack.edges[..., 3] - stack.edges[..., 1],
    }
    for name, values in (sides | {"area": area(stack.edges)}).items():
        yield from _spread(name, values)
    labels, codes = np.unique(stack.labels, return_inverse=True)
    parents = np.array([parent_of(label) for label in labels.tolist()])[codes].reshape(stack.labels.shape)
    for family in FAMILIES:
        members = parents == family
        for name, values in sides.items():
            mean = ratio((values * members).sum(axis=1), members.sum(axis=1))
            yield f"mean {family} {name}", np.where(members.any(axis=1), mean, _ABSENT)


def _shared_edges(edges: Floats) -> Named:
    names = "left", "top", "right", "bottom", "x-centre", "y-centre", "width", "height"
    misses = nearest_other(np.concatenate([guides(edges), edges[..., 2:] - edges[..., :2]], axis=-1))
    shared, near = (misses <= _SAME_EDGE).mean(axis=1), (misses <= _NEAR_MISS).mean(axis=1)
    for column, name in enumerate(names):
        yield f"shared {name}", shared[:, column]
        yield f"nearly shared {name}", near[:, column] - shared[:, column]


def _gaps(edges: Floats) -> Named:
    """From each box to the next one that is in line with it."""
    a, b = edges[:, :, None], edges[:, None]
    for axis, name in enumerate(("gap to the right", "gap below")):
        follows = (common_span(a, b, 1 - axis) > 0) & (b[..., axis] > a[..., axis])
        gaps = np.where(follows, b[..., axis] - a[..., axis + 2], np.inf).min(axis=2)
        yield f"boxes with a {name}", np.isfinite(gaps).mean(axis=1)
        yield from _spread(name, gaps)


def _coverage(edges: Floats) -> Named:
    places = list(product(range(_GRID), repeat=2))
    cells = np.array([(column, row, column + 1, row + 1) for row, column in places]) / _GRID
    covered = intersection(edges[:, :, None], cells).sum(axis=1) * _GRID**2
    for (row, column), values in zip(places, covered.T, strict=True):
        yield f"fill of row {row + 1}, column {column + 1}", values


def _spread(name: str, values: Floats) -> Named:
    """Order statistics of each row's finite values."""
    ranked, last = np.sort(values, axis=1), np.isfinite(values).sum(axis=1) - 1
    for word, share in {"least": 0.0, "median": 0.5, "greatest": 1.0}.items():
        chosen = ranked[np.arange(len(ranked)), (share * last).astype(int)]
        yield f"{word} {name}", np.where(last >= 0, chosen, _ABSENT)


TRAIT_NAMES = [name for name, _ in _all_traits(Boxes.stack([_BLANK]))]
