"""Pages as arrays, and the box arithmetic that every metric shares.

A box is left, top, right, bottom as shares of the page, along an array's last axis.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from odl_sdk.pages import Page

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


@dataclass(frozen=True, slots=True, eq=False)
class Boxes:
    """The elements of one page: a row of `edges` for each of `labels`."""

    labels: NDArray[np.str_]
    edges: Floats

    @classmethod
    def of(cls, page: Page) -> "Boxes":
        edges = np.array([region.bbox for region in page.elements], dtype=np.float64).reshape(-1, 4)
        edges[:, 2:] += edges[:, :2]
        edges /= (page.width, page.height, page.width, page.height)
        return cls(np.array([region.category for region in page.elements], dtype=np.str_), edges)

    def __len__(self) -> int:
        return len(self.edges)


def area(edges: Floats) -> Floats:
    return (edges[..., 2] - edges[..., 0]) * (edges[..., 3] - edges[..., 1])


def common_span(a: Floats, b: Floats, axis: int) -> Floats:
    """The length that boxes share along x (0) or y (1); the gap between them if negative."""
    span: Floats = np.minimum(a[..., axis + 2], b[..., axis + 2]) - np.maximum(a[..., axis], b[..., axis])
    return span


def intersection(a: Floats, b: Floats) -> Floats:
    return common_span(a, b, 0).clip(min=0) * common_span(a, b, 1).clip(min=0)


def ratio(part: Floats, whole: Floats) -> Floats:
    """`part / whole`, and 0 where both are 0."""
    shares: Floats = part / np.maximum(whole, 1e-30)
    return shares


def iou(a: Floats, b: Floats) -> Floats:
    """Intersection over union, broadcast."""
    shared = intersection(a, b)
    return ratio(shared, area(a) + area(b) - shared)
