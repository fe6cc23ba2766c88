"""A page as arrays, which is how training handles it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from odl_sdk import _core
from odl_sdk.categories import parent_of
from odl_sdk.geometry import edges, in_reading_order
from odl_sdk.pages import Page

Floats = NDArray[np.float64]
Rng = np.random.Generator


@dataclass(frozen=True)
class Sheet:
    doc_type: str
    aspect: float  # width / height
    boxes: Floats  # left, top, right, bottom as fractions of the page, in reading order
    categories: list[str]
    parents: Mapping[str, str] = field(default_factory=dict)  # where a category's name is no guide

    @classmethod
    def of(cls, page: Page) -> "Sheet":
        page = page if page.ordered else in_reading_order(page)
        boxes = edges(page) / ([page.width, page.height] * 2)
        sheet = cls(page.doc_type, page.width / page.height, boxes, [e.category for e in page.elements])
        return sheet.keeping(np.flatnonzero((sheet.sizes > 0).all(1))[: _core.MAX_ELEMENTS].tolist())

    def __len__(self) -> int:
        return len(self.categories)

    @property
    def sizes(self) -> Floats:
        return self.boxes[:, 2:] - self.boxes[:, :2]

    @property
    def extent(self) -> Floats:
        return np.concatenate([self.boxes[:, :2].min(0), self.boxes[:, 2:].max(0)])

    @property
    def scale(self) -> Floats:
        """Turns boxes into lengths on a page of height 1."""
        return np.array([self.aspect, 1.0] * 2)

    def of_family(self, *parents: str) -> list[bool]:
        return [(self.parents.get(name) or parent_of(name)) in parents for name in self.categories]

    def keeping(self, indices: list[int]) -> "Sheet":
        return replace(self, boxes=self.boxes[indices], categories=[self.categories[i] for i in indices])

    def reordered(self) -> "Sheet":
        return self.keeping(_core.reading_order(self.boxes, self.of_family("furniture")))

    def trimmed(self, gap: float = 0.0) -> "Sheet":
        kept, boxes = _core.trim_overlaps(self.boxes * self.scale, gap)
        return replace(self.keeping(kept), boxes=boxes / self.scale)
