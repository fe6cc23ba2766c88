"""Turns a page into a request that it answers: one of the paper's five tasks, or a mixture of constraints."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from odl_sdk import _core
from odl_sdk.model_folder import ModelConfig
from odl_sdk.training.augment import reframed
from odl_sdk.training.sheet import Floats, Rng, Sheet

TASKS = {
    "u_cond": 0.15,
    "c_to_sp": 0.32,
    "cs_to_p": 0.15,
    "completion": 0.06,
    "refinement": 0.18,
    "mixed": 0.14,
}

# Columns of an element's row, as csrc/python/request.cpp reads them.
CATEGORY, LOWS, HIGHS, ASPECT, NEAR = 0, slice(1, 11, 2), slice(2, 11, 2), 11, slice(12, 16)
FREE = np.array([-1, *[-np.inf, np.inf] * 5, 0, *[np.nan] * 4, 0])


def _with_margin(sheet: Sheet, rng: Rng) -> tuple[Sheet, Floats | None]:
    """Only a page that is about full can show how to use the space up to a margin."""
    if (sheet.extent[2:] - sheet.extent[:2] < 0.62).any():
        return sheet, None
    border = rng.uniform(0, 0.11, 2 if rng.random() < 0.3 else 1) * min(sheet.aspect, 1) / sheet.scale[:2]
    frame = sheet.extent if rng.random() < 0.3 else np.concatenate([border, 1 - border])
    return reframed(sheet, frame), frame * sheet.scale


def _columns(sheet: Sheet) -> int:
    widths = sheet.sizes[sheet.of_family("text"), 0]
    return int((sheet.extent[2] - sheet.extent[0]) / np.median(widths) + 0.25) if len(widths) else 0


def _rough_boxes(xywh: Floats, sheet: Sheet, rng: Rng) -> Floats:
    noise = rng.normal(0, rng.choice([0.004, 0.01, 0.02], p=[0.12, 0.76, 0.12]), xywh.shape) * sheet.scale
    if rng.random() < 0.3:  # noise on the centre, not the corner
        noise[:, :2] -= noise[:, 2:] / 2
    rough = xywh + noise
    rough[:, 2:] = np.maximum(rough[:, 2:], 1e-3)
    return rough


def _mix(rows: Floats, values: Floats, sheet: Sheet, rng: Rng) -> None:
    """Gives each element a random part of its x, y, width, height and area, exactly or as ranges."""
    count = len(rows)
    rates = rng.random(8) ** 2 * (rng.random(8) < 0.45) * [0.3, 0.3, 1, 1, 1, 0.6, 0.5, 0.3]
    given = rng.random((count, 8)) < rates
    given[:, 2:4] &= ~given[:, 4:5] | (rng.random((count, 1)) < 0.2)
    slack = rng.uniform(0, 0.35, (2, count, 5)) * (values + np.array([0.2, 0.2, 0, 0, 0]))
    slack[rng.random(slack.shape) < 0.25] = np.inf
    slack[..., rng.random(5) < 0.5] = 0
    rows[:, LOWS] = np.where(given[:, :5], values - slack[0], -np.inf)
    rows[:, HIGHS] = np.where(given[:, :5], values + slack[1], np.inf)
    shaped = given[:, 5] | (np.array(sheet.of_family("image")) & (rng.random() < 0.4))
    rows[shaped, ASPECT] = (values[:, 2] / values[:, 3])[shaped]
    rows[given[:, 6], NEAR] = _rough_boxes(values[:, :4], sheet, rng)[given[:, 6]]
    rows[given[:, 7], CATEGORY] = -1


def _links(boxes: Floats, rng: Rng) -> list[tuple[int, _core.Relation, int]]:
    """Some of the relations that hold among `boxes`."""
    links, relation = [], _core.Relation
    for i, j in rng.integers(len(boxes), size=(min(len(boxes), 6), 2)).tolist():
        j = (i - 1) % len(boxes) if rng.random() < 0.3 else j
        a, b = boxes[i], boxes[j]
        a_size, b_size = a[2:] - a[:2], b[2:] - b[:2]
        same = (np.abs(np.concatenate([a - b, a_size - b_size])) < 0.002).tolist()
        holds = [
            a[2] <= b[0],
            a[3] <= b[1],
            same[0] and 0 <= a[1] - b[3] < 0.02,
            a_size.prod() > b_size.prod(),
        ]
        true = [kind for kind, held in zip(relation, holds + same, strict=True) if held]
        if i != j and true:
            links.append((i, true[rng.integers(len(true))], j))
    return links


def add_example(
    examples: _core.Examples,
    config: ModelConfig,
    sheet: Sheet,
    task: str,
    rng: Rng,
    framed: bool = False,
    overlap: bool = False,
    likeness: _core.Likeness = _core.Likeness.true,
) -> int:
    """Adds `sheet` as an answer to a random request of `task`, and returns about how many positions it took.

    With `framed`, the request always has a margin.
    """
    extra = (rng.random(5) < (0.35 if task == "mixed" or framed else np.array([0.1, *[0.03] * 4]))).tolist()
    page: dict[str, Any] = {"frame": None, "gap": 0.0, "keep_out": [], "columns": 0, "gutter": 0.0}
    if extra[0] or framed:
        sheet, page["frame"] = _with_margin(sheet, rng)
    if extra[1] and len(spaced := sheet.trimmed(gap := rng.uniform(0.003, 0.025))) == len(sheet):
        sheet, page["gap"] = spaced, gap
    if extra[2]:
        page["columns"] = _columns(sheet)
    if extra[3] and len(sheet) > 2:
        hole = rng.choice(len(sheet), p=sheet.sizes[:, 1] / sheet.sizes[:, 1].sum())
        page["keep_out"] = [sheet.boxes[hole] * sheet.scale]
        sheet = sheet.keeping([i for i in range(len(sheet)) if i != hole])

    count, boxes = len(sheet), sheet.boxes * sheet.scale
    categories = [config.categories.index(name) for name in sheet.categories]
    sizes = boxes[:, 2:] - boxes[:, :2]
    values = np.column_stack([boxes[:, :2], sizes, sizes.prod(1)])
    rows = np.tile(FREE, (count, 1))
    rows[:, CATEGORY] = categories
    given, pinned = np.full(count, task != "u_cond"), np.zeros(count, bool)
    if task == "cs_to_p":
        rows[:, 5:9] = sizes.repeat(2, 1)
    elif task == "refinement":
        rows[:, NEAR] = _rough_boxes(values[:, :4], sheet, rng)
    elif task == "completion":
        pinned = rng.random(count) < rng.uniform(0, 0.35)
        pinned[rng.integers(count)] = True
        given = pinned | (rng.random() < 0.2)
    elif task == "mixed":
        _mix(rows, values, sheet, rng)
        pinned = rng.random(count) < rng.choice([0, 0, 0.1, 0.5])
        given = pinned | (rng.random(count) < rng.choice([1, 1, 1, 0.7, 0.3]))
    rows[pinned] = np.where(np.arange(len(FREE)) == CATEGORY, rows[pinned], FREE)
    rows[pinned, 1:9] = values[pinned, :4].repeat(2, 1)

    ordered = bool(given.any() and rng.random() < (0.4 if task == "mixed" else 0.2))
    listed = np.flatnonzero(given) if ordered else rng.permutation(np.flatnonzero(given))
    element_of = np.full(count, -1)
    element_of[listed] = np.arange(len(listed))
    request = _core.Request(
        doc_type=list(config.doc_types).index(sheet.doc_type),
        page=(sheet.aspect, 1.0),
        elements=rows[listed],
        count=_count(count, len(listed), rng) if _is_full(sheet) else (count, count),
        categories=_allowed(config, sheet.doc_type, categories, rng),
        links=_links(boxes[listed], rng) if extra[4] and len(listed) > 1 else [],
        ordered=ordered,
        overlap=overlap,
        likeness=likeness,
        **page,
    )
    examples.add(request, element_of.tolist(), categories, boxes)
    return count + 1 + (0 if task in ("u_cond", "c_to_sp") else len(listed))


def _is_full(sheet: Sheet) -> bool:
    """Left to choose the count, the model should fill the page, not imitate the last page of a chapter."""
    body = sheet.boxes[np.logical_not(sheet.of_family("furniture"))]
    covered = (body[:, 2:] - body[:, :2]).prod(1).sum()
    return bool(2 <= len(body) <= 90 and covered > 0.25 and body[:, 3].max() - body[:, 1].min() > 0.65)


def _count(count: int, given: int, rng: Rng) -> tuple[int, int]:
    luck, least = rng.random(), max(given, 1)
    if luck < (0.96 if given == count else 0.5):
        return count, count
    if luck < 0.92 or luck > 0.98:
        return least, _core.MAX_ELEMENTS
    below, above = rng.integers(0, 2 + count // 2, 2).tolist()
    return max(count - below, least), min(count + above, _core.MAX_ELEMENTS)


def _allowed(config: ModelConfig, doc_type: str, used: Sequence[int], rng: Rng) -> list[int]:
    usual = [config.categories.index(name) for name in config.doc_types[doc_type].categories]
    return sorted({*used, *usual} if rng.random() < 0.6 else set(used))
