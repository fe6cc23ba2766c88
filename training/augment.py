"""Changes that turn a page into another believable page, so that scarce types are not memorised."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from odl_sdk import _core
from odl_sdk.training.sheet import Floats, Rng, Sheet


def reflowed(sheet: Sheet, rng: Rng) -> Sheet:
    """Tall blocks trade height, as if their text were longer or shorter. Gaps and lines keep theirs."""
    levels = np.unique(sheet.boxes[:, 1::2])
    spans = np.diff(levels)
    tall = spans > 0.03
    if tall.sum() < 2:
        return sheet
    stretched = spans[tall] * rng.lognormal(0, 0.35, tall.sum())
    spans[tall] = stretched * spans[tall].sum() / stretched.sum()
    boxes = sheet.boxes.copy()
    boxes[:, 1::2] = np.interp(boxes[:, 1::2], levels, levels[0] + np.concatenate([[0], spans.cumsum()]))
    return replace(sheet, boxes=boxes)


def shuffled(sheet: Sheet, rng: Rng) -> Sheet:
    """Some blocks trade places with the next in their column, where that is of their kind."""
    boxes = sheet.boxes.copy()
    for i in np.flatnonzero(rng.random(len(sheet) - 1) < 0.5).tolist():
        upper, lower = boxes[i].tolist(), boxes[i + 1].tolist()
        gap, stacked = lower[1] - upper[3], abs(upper[0] - lower[0]) + abs(upper[2] - lower[2]) < 0.01
        if stacked and 0 <= gap < 0.04 and sheet.categories[i] == sheet.categories[i + 1]:
            cut = upper[1] + lower[3] - lower[1]
            boxes[i], boxes[i + 1] = (
                (lower[0], upper[1], lower[2], cut),
                (upper[0], cut + gap, upper[2], lower[3]),
            )
    return replace(sheet, boxes=boxes)


def reframed(sheet: Sheet, frame: Floats) -> Sheet:
    """The content stretched to fill `frame`."""
    extent = sheet.extent
    zoom = (frame[2:] - frame[:2]) / (extent[2:] - extent[:2])
    return replace(sheet, boxes=((sheet.boxes.reshape(-1, 2) - extent[:2]) * zoom + frame[:2]).reshape(-1, 4))


def warped(sheet: Sheet, amount: float, rng: Rng) -> Sheet:
    """Each axis stretched unevenly, by about `amount` of the page. Shared edges stay shared."""
    knots, boxes = np.linspace(0, 1, 9), sheet.boxes.copy()
    for axis in (0, 1):
        moved = np.sort(knots + np.pad(rng.normal(0, amount, len(knots) - 2), 1)).clip(0, 1)
        boxes[:, axis::2] = np.interp(boxes[:, axis::2], knots, moved)
    return replace(sheet, boxes=boxes) if (boxes[:, 2:] > boxes[:, :2]).all() else sheet


def mirrored(sheet: Sheet) -> Sheet:
    boxes = sheet.boxes.copy()
    boxes[:, 0::2] = 1 - sheet.boxes[:, 2::-2]
    return replace(sheet, boxes=boxes).reordered()


def split(sheet: Sheet, count: int, rng: Rng) -> Sheet:
    """The same page in more pieces: tall blocks break into paragraphs, and wide ones into columns."""
    boxes, categories = sheet.boxes.tolist(), list(sheet.categories)
    gap = rng.uniform(0.004, 0.014) * min(1.0, (40 / count) ** 0.5)
    flattest = rng.uniform(8, 30)
    room = (sheet.sizes.prod(1) * np.where(sheet.of_family("text"), 1, 0.01)).tolist()
    for luck, share in rng.uniform(0.3, 0.7, (max(count - len(boxes), 0), 2)).tolist():
        i = room.index(max(room))
        first, second = boxes[i], list(boxes[i])
        width, height = first[2] - first[0], first[3] - first[1]
        axis = int(height > 0.02 + gap and width < flattest * height)
        if axis == 0 and width < 0.12:
            break
        cut = first[axis] + (share * height if axis else width / 2)
        first[axis + 2], second[axis] = cut - gap / 2, cut + gap / 2
        boxes.insert(i + 1, second)
        categories.insert(i + 1, categories[i])
        room[i : i + 1] = [room[i] * luck, room[i] * (1 - luck)]
    return replace(sheet, boxes=np.array(boxes), categories=categories)


def merged(sheet: Sheet, rng: Rng) -> Sheet:
    """The same page in fewer pieces: text takes in what follows it in its column."""
    boxes, kept, zeal = sheet.boxes.copy(), [0], rng.uniform(0.3, 1.0)
    text, joinable = sheet.of_family("text"), sheet.of_family("text", "title", "formula")
    for i in range(1, len(sheet)):
        (left, _, right, bottom), box = boxes[kept[-1]], boxes[i]
        under = left - 0.01 < box[0] and box[2] < right + 0.01 and 0 <= box[1] - bottom < 0.04
        if under and text[kept[-1]] and joinable[i] and rng.random() < zeal:
            boxes[kept[-1], 3] = box[3]
        else:
            kept.append(i)
    return replace(sheet, boxes=boxes).keeping(kept).trimmed()


def recast(sheet: Sheet, vocabulary: Sequence[str], rng: Rng) -> Sheet:
    """One category swapped for another that takes the same kind of box, which the type may never use."""
    names = replace(sheet, categories=list(vocabulary))
    kinds = [("text", "image", "table"), ("title",), ("caption", "formula"), ("furniture",)]
    kind = kinds[rng.choice(4, p=[0.7, 0.12, 0.1, 0.08])]
    fits = np.array(sheet.of_family(*kind)) & ((sheet.sizes[:, 1] > 0.06) | (len(kind) < 3))
    others = [name for name, kin in zip(vocabulary, names.of_family(*kind), strict=True) if kin]
    if not others:
        return sheet
    other, swaps = others[rng.integers(len(others))], fits & (rng.random(len(sheet)) < 0.5)
    return replace(
        sheet, categories=[other if s else c for c, s in zip(sheet.categories, swaps, strict=True)]
    )


def varied(sheet: Sheet, strength: float, rng: Rng) -> Sheet:
    """Geometry changed, and the elements and margins left alone. `strength` runs from 0 to 1."""
    swap, flow, flip, shape, odd_shape = rng.random(5)
    if swap < 0.7 * strength:
        sheet = shuffled(sheet, rng)
    if flow < 0.75 * strength:
        sheet = reflowed(sheet, rng)
    if flip < 0.35 * strength and sheet.doc_type == "newspaper":
        sheet = mirrored(sheet)
    if shape < 0.12 + 0.2 * strength:
        sheet = replace(sheet, aspect=sheet.aspect * rng.lognormal(0, 0.7 if odd_shape < 0.15 else 0.08))
    return sheet


def altered(sheet: Sheet, rng: Rng) -> Sheet:
    """A page of a template that nobody has used, from which only what all templates share can be learnt."""
    extent = sheet.extent
    zoom, shift = rng.lognormal(-0.01, 0.05, 2), rng.normal(0, 0.015, 2)
    if rng.random() < 0.6:
        shift[0] = 0  # what was centred stays so
    frame = np.clip((extent.reshape(2, 2) - 0.5) * zoom + 0.5 + shift, 0, 1).ravel()
    sheet = varied(sheet, 0.7, rng)
    return reframed(sheet, frame) if (frame[2:] - frame[:2] > 0.02).all() and rng.random() < 0.7 else sheet


def recounted(sheet: Sheet, vocabulary: Sequence[str], strength: float, rng: Rng) -> Sheet:
    """Elements changed, as in requests that ask for fewer, more or other ones than real pages have."""
    # Only a merged or split page can be taken for a real one that has the same elements.
    bare, crowd, swap = rng.random(3) / (0.35 + strength)
    fewer, more = rng.random(2) / (0.05 + 1.3 * strength)
    if bare < 0.2 and (body := [i for i, f in enumerate(sheet.of_family("furniture")) if not f]):
        sheet = sheet.keeping(body)
    if fewer < 0.2:
        sheet = merged(sheet, rng)
    elif crowd < 0.045 and sheet.sizes.prod(1)[sheet.of_family("text")].sum() > 0.3:
        sheet = split(sheet, min(round(24 * 12 ** rng.random()), _core.MAX_ELEMENTS), rng)
    elif more < 0.12:
        sheet = split(sheet, min(round(len(sheet) * rng.uniform(1.1, 1.8)), _core.MAX_ELEMENTS), rng)
    return recast(sheet, vocabulary, rng) if swap < 0.12 else sheet
