"""Pages as arrays, and the box arithmetic that every metric shares.

A box is left, top, right, bottom as shares of the page, along an array's last axis.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from odl_sdk.pages import Page

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]
Key = TypeVar("Key", bound=Hashable)

_PAIRS_AT_ONCE = 100_000


@dataclass(frozen=True, slots=True, eq=False)
class Boxes:
    """A row of `edges` for each of `labels`, sorted by label: one page, or a stack of equally long ones."""

    labels: NDArray[np.str_]
    edges: Floats

    @classmethod
    def of(cls, page: Page) -> "Boxes":
        regions = sorted(page.elements, key=lambda region: region.category.lower())
        edges = np.array([region.bbox for region in regions], dtype=np.float64).reshape(-1, 4)
        edges[:, 2:] += edges[:, :2]
        edges /= (page.width, page.height, page.width, page.height)
        return cls(np.array([region.category.lower() for region in regions], dtype=np.str_), edges)

    @classmethod
    def stack(cls, pages: Sequence["Boxes"]) -> "Boxes":
        return cls(np.array([page.labels for page in pages]), np.array([page.edges for page in pages]))

    @property
    def multiset(self) -> tuple[str, ...]:
        return tuple(self.labels.tolist())

    def __len__(self) -> int:
        return len(self.edges)


def positions(keys: Iterable[Key]) -> dict[Key, list[int]]:
    """Where each distinct key occurs."""
    found = defaultdict(list)
    for index, key in enumerate(keys):
        found[key].append(index)
    return dict(found)


def per_page(measure: Callable[[Boxes], Floats], pages: Sequence[Boxes]) -> Floats:
    """A row for each page, from a `measure` of stacks: far quicker than a call a page."""
    rows: dict[int, Floats] = {}
    for length, indices in positions(map(len, pages)).items():
        step = 1 + _PAIRS_AT_ONCE // (1 + length**2)
        for start in range(0, len(indices), step):
            some = indices[start : start + step]
            rows.update(zip(some, measure(Boxes.stack([pages[index] for index in some])), strict=True))
    return np.array([rows[index] for index in range(len(pages))])


def area(edges: Floats) -> Floats:
    return (edges[..., 2] - edges[..., 0]) * (edges[..., 3] - edges[..., 1])


def common_span(a: Floats, b: Floats, axis: int) -> Floats:
    """The length that boxes share along x (0) or y (1); the gap between them if negative."""
    span: Floats = np.minimum(a[..., axis + 2], b[..., axis + 2]) - np.maximum(a[..., axis], b[..., axis])
    return span


def intersection(a: Floats, b: Floats) -> Floats:
    return np.maximum(common_span(a, b, 0), 0) * np.maximum(common_span(a, b, 1), 0)


def ratio(part: Floats, whole: Floats) -> Floats:
    """`part / whole`, and 0 where both are 0."""
    shares: Floats = part / np.maximum(whole, 1e-30)
    return shares


def iou(a: Floats, b: Floats) -> Floats:
    """Intersection over union, broadcast."""
    shared = intersection(a, b)
    return ratio(shared, area(a) + area(b) - shared)


def nearest_other(values: Floats) -> Floats:
    """For pages x elements x measures: how far each value is from the nearest other element's."""
    distances = np.abs(values[:, :, None] - values[:, None])
    itself = np.arange(values.shape[1])
    distances[:, itself, itself] = np.inf
    nearest: Floats = distances.min(axis=2, initial=np.inf)
    return nearest


def guides(edges: Floats) -> Floats:
    """The six lines that boxes align on: left, top, right, bottom, x-centre and y-centre."""
    return np.concatenate([edges, (edges[..., :2] + edges[..., 2:]) / 2], axis=-1)
