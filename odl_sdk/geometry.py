"""The core's page geometry, for labelled pages."""

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from odl_sdk import _core
from odl_sdk.categories import parent_of
from odl_sdk.pages import Page, Region


def edges(page: Page) -> NDArray[np.float64]:
    """Left, top, right and bottom of each element, clipped to the page."""
    boxes = np.array([region.bbox for region in page.elements], dtype=np.float64).reshape(-1, 4)
    boxes[:, 2:] += boxes[:, :2]
    return np.clip(boxes, 0, [page.width, page.height] * 2)


def in_reading_order(page: Page) -> Page:
    """The page with its elements in the order of a left-to-right reader."""
    boxes = edges(page) / max(page.width, page.height)
    # Loose labels overlap a little, which would hide the gaps between columns and rows.
    kept, tight = _core.trim_overlaps(boxes, 0.0)
    boxes[kept] = tight
    order = _core.reading_order(
        boxes, [parent_of(region.category) == "furniture" for region in page.elements]
    )
    return replace(page, ordered=True, elements=[page.elements[i] for i in order])


def trimmed(page: Page) -> Page:
    """The page with its boxes shrunk until none overlap. One that lies mostly inside another is dropped."""
    kept, boxes = _core.trim_overlaps(edges(page), 0.0)
    boxes[:, 2:] -= boxes[:, :2]
    regions = [
        Region(page.elements[i].category, tuple(box)) for i, box in zip(kept, boxes.tolist(), strict=True)
    ]
    return replace(page, elements=regions)
