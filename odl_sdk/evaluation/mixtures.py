"""Requests that mix every kind of constraint at random, and are known to be feasible."""

from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np
from msgspec.structs import replace

from odl_sdk.constraints import MAX_ELEMENTS
from odl_sdk.evaluation.tasks import Request, rough_box
from odl_sdk.evaluation.witnesses import Witness, gaps
from odl_sdk.layout import Box, Layout
from odl_sdk.pages import Page

_MOST_RELATIONS = 6
_CAPTION_REACH = 0.02


def mixed_request(page: Page, rng: np.random.Generator) -> Request:
    """A random mixture of constraints that `page`, or a slightly adjusted copy of it, meets."""
    return witnessed_request(page, rng)[0]


def witnessed_request(page: Page, rng: np.random.Generator) -> tuple[Request, Layout]:
    """A mixed request, and a layout that meets it."""
    witness = _adjusted(page, rng)
    request: Request = {"doc_type": page.doc_type, "page": [page.width, page.height], **witness.fields}
    if "margin" not in request and rng.random() < 0.35:
        sides = [side * rng.uniform(0.5, 1) for side in witness.margins()]
        request["margin"] = min(sides) if rng.random() < 0.5 else sides
    if rng.random() < 0.35:
        request["gap"] = _widest_gap(witness) * rng.uniform(0.5, 1)
    if rng.random() < 0.3 and (zones := _keep_out(witness, rng)):
        request["keep_out"] = zones

    if rng.random() < 0.25 and witness.sort_for_reading():
        request["ordered"] = True
        boxes = witness.boxes
    else:
        boxes = [witness.boxes[index] for index in rng.permutation(len(witness.boxes))]
    listed_share = 1.0 if rng.random() < 0.65 else rng.random()
    special = witness.pinned | {witness.background}
    listed = [box for box in boxes if box.id in special or rng.random() < listed_share]
    if len(listed) < len(boxes) or rng.random() < 0.2:
        request["count"] = _count(len(listed), len(boxes), rng)
    if rng.random() < 0.3:
        request["categories"] = sorted({box.category for box in boxes})
    if len(listed) > 1 and rng.random() < 0.5:
        request["relations"] = _relations(listed, witness, request.get("gap", 0.0), rng)

    related = {id for first, _, second in request.get("relations", ()) for id in (first, second)}
    detail = rng.uniform(0, 0.25)
    request["elements"] = []
    for box in listed:
        element = _element(box, witness, page, detail, rng)
        is_bare = element.keys() == {"id", "category"} and box.id not in related and rng.random() < 0.3
        request["elements"].append(box.category if is_bare else element)
    return request, Layout(page.doc_type, page.width, page.height, 0, witness.boxes)


def _adjusted(page: Page, rng: np.random.Generator) -> Witness:
    witness = Witness.of(page)
    may_overlap = rng.random() < 0.15
    if may_overlap:
        witness.fields["overlap"] = True
    else:
        witness.drop_collisions()
    if rng.random() < 0.4:
        witness.equalise_edges()
    if rng.random() < 0.3:
        witness.pinned = {box.id for box in witness.boxes if rng.random() < 0.2}
    if rng.random() < 0.2:
        witness.snap_to_columns(int(rng.choice([1, 2, 3, 4, 6, 12])), rng.uniform(0.005, 0.03))
        if not may_overlap:
            witness.drop_collisions()
    if rng.random() < 0.1:
        # A band that bleeds off the top, and a badge over it: what only pinned boxes may do.
        depth = page.height * rng.uniform(0.01, 0.04)
        band = Box("band", "header", -depth, -depth, page.width + 2 * depth, 2 * depth)
        witness.add_pinned(band)
        witness.add_pinned(replace(band, id="badge", category="image", x=depth, width=4 * depth))
    if rng.random() < 0.12:
        witness.add_background([None, 0.0, 0.01 * page.width][rng.integers(3)])
    return witness


def _widest_gap(witness: Witness) -> float:
    """The least distance between boxes that a gap binds, capped at what a person might ask for."""
    pairs = [pair for pair in combinations(witness.boxes, 2) if not witness.pinned >= {b.id for b in pair}]
    apart = [distance for pair in pairs if (distance := max(gaps(*pair))) >= -witness.rounding]
    return max(0.0, min([0.03 * min(witness.width, witness.height), *apart]))


def _keep_out(witness: Witness, rng: np.random.Generator) -> list[list[float]]:
    """Up to three boxes that only pinned elements enter."""
    scale = np.array([witness.width, witness.height] * 2)
    sizes = rng.uniform(0.1, 0.55, (40, 2)) ** 2
    tries = np.hstack([rng.random((40, 2)) * (1 - sizes), sizes]) * scale
    free = witness.free
    clear = [zone for zone in tries.tolist() if not witness.collides(Box("", "", *zone), free)]
    return clear[: rng.integers(1, 4)]


def _count(listed: int, total: int, rng: np.random.Generator) -> int | list[int] | str:
    choices: list[int | list[int] | str] = [
        total,
        [int(rng.integers(max(listed, 1), total + 1)), min(total + int(rng.integers(4)), MAX_ELEMENTS)],
        "auto",
    ]
    return choices[rng.integers(3)]


def _relations(boxes: list[Box], witness: Witness, gap: float, rng: np.random.Generator) -> list[list[str]]:
    """A few true relations. The kind is drawn first, so that rare kinds come up too."""
    slack, reach = witness.rounding, gap + _CAPTION_REACH * witness.height

    def same(measure: Callable[[Box], float]) -> Callable[[Box, Box], bool]:
        return lambda a, b: abs(measure(a) - measure(b)) <= slack

    holds: dict[str, Callable[[Box, Box], bool]] = {
        "above": lambda a, b: a.y + a.height <= b.y + slack,
        "below": lambda a, b: holds["above"](b, a),
        "left_of": lambda a, b: a.x + a.width <= b.x + slack,
        "right_of": lambda a, b: holds["left_of"](b, a),
        "directly_below": lambda a, b: holds["same_left"](a, b) and -slack <= a.y - b.y - b.height <= reach,
        "larger_than": lambda a, b: a.width * a.height > 1.01 * b.width * b.height,
        "smaller_than": lambda a, b: holds["larger_than"](b, a),
        "same_left": same(lambda box: box.x),
        "same_right": same(lambda box: box.x + box.width),
        "same_top": same(lambda box: box.y),
        "same_bottom": same(lambda box: box.y + box.height),
        "same_width": same(lambda box: box.width),
        "same_height": same(lambda box: box.height),
    }
    names = list(holds)
    relations = []
    for index in rng.permutation(len(names))[: rng.integers(1, _MOST_RELATIONS + 1)]:
        name = names[index]
        if pairs := [(a, b) for a in boxes for b in boxes if a is not b and holds[name](a, b)]:
            first, second = pairs[rng.integers(len(pairs))]
            relations.append([first.id, name, second.id])
    return relations


def _element(
    box: Box, witness: Witness, page: Page, detail: float, rng: np.random.Generator
) -> dict[str, Any]:
    """What the request says of one box: each field with a chance of `detail`."""
    element: dict[str, Any] = {"id": box.id}
    if rng.random() >= detail:
        element["category"] = box.category
    if box.id == witness.background:
        element["background"] = True
    values = {"x": box.x, "y": box.y, "width": box.width, "height": box.height}
    if box.id in witness.pinned:
        return element | values
    for name, value in values.items():
        if rng.random() < detail:
            reach = 0.1 * (page.width if name in ("x", "width") else page.height)
            element[name] = _exact_or_range(value, reach if name in ("x", "y") else value / 2, rng)
    area = box.width * box.height
    if rng.random() < detail:
        element["area"] = _exact_or_range(area, area / 2, rng)
    if rng.random() < detail:
        element["aspect"] = box.width / box.height
    if rng.random() < detail:
        element["near"] = rough_box(box, page, rng)
    return element


def _exact_or_range(value: float, reach: float, rng: np.random.Generator) -> float | list[float | None]:
    low, high = max(0.0, value - reach * rng.random()), value + reach * rng.random()
    choices: list[float | list[float | None]] = [value, value, [low, high], [low, None], [None, high]]
    return choices[rng.integers(len(choices))]
