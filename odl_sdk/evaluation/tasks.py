"""The paper's five tasks, as requests made from a real page."""

from typing import Any

import numpy as np

from odl_sdk.errors import DataError, unknown_name
from odl_sdk.layout import Box
from odl_sdk.pages import Page

Request = dict[str, Any]

PAPER_NAMES = {
    "unconditional": "U-Cond",
    "categories": "C→S+P",
    "sizes": "C+S→P",
    "completion": "Completion",
    "refinement": "Refinement",
}
TASKS = tuple(PAPER_NAMES)

COMPLETION_SHARE = 0.2
REFINEMENT_NOISE = 0.01
_SMALLEST_SIDE = 0.001


def request_for(page: Page, task: str, rng: np.random.Generator) -> Request:
    """A request that `page` answers, provided that its overlaps are trimmed.

    The elements are shuffled, and have the ids that `page.to_layout()` gives them.
    """
    if task not in TASKS:
        raise DataError(unknown_name("task", task, TASKS))
    in_order = page.to_layout().elements
    boxes = [in_order[index] for index in rng.permutation(len(in_order))]
    request: Request = {"doc_type": page.doc_type, "page": [page.width, page.height]}
    match task:
        case "unconditional":
            request["count"] = len(boxes)
            request["categories"] = sorted({box.category for box in boxes})
        case "categories":
            request["elements"] = [_element(box) for box in boxes]
        case "sizes":
            request["elements"] = [_element(box, "width", "height") for box in boxes]
        case "completion":
            kept = boxes[: _kept_count(len(boxes), rng)]
            request["elements"] = [_element(box, "x", "y", "width", "height") for box in kept]
            request["count"] = len(boxes)
        case "refinement":
            request["elements"] = [_element(box) | {"near": rough_box(box, page, rng)} for box in boxes]
    return request


def rough_box(box: Box, page: Page, rng: np.random.Generator) -> list[float]:
    """The box with Gaussian noise, in shares of the page, on each of its four numbers."""
    scale = np.array([page.width, page.height] * 2)
    rough = np.array([box.x, box.y, box.width, box.height]) + rng.normal(0, REFINEMENT_NOISE, 4) * scale
    rough[2:] = np.maximum(rough[2:], _SMALLEST_SIDE * scale[2:])
    return [float(number) for number in rough]


def _element(box: Box, *fields: str) -> dict[str, Any]:
    return {field: getattr(box, field) for field in ("id", "category", *fields)}


def _kept_count(count: int, rng: np.random.Generator) -> int:
    """From one element to a fifth of the page, and never all of it."""
    most = max(1, int(COMPLETION_SHARE * count))
    return min(int(rng.integers(1, most + 1)), count - 1)
