"""Pictures, drawings and ruled tables, with the text that belongs to them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from scipy import ndimage

from odl_sdk.dataset.formats.pdf.objects import Line, Objects, Rect, Stroke
from odl_sdk.pages import Region

_CELLS = 400  # Along the page's longer side. Strokes in neighbouring cells are one drawing.
_RULE = 3  # Points of thickness.
_SMALLEST = 16  # Points a side; anything smaller is a bullet or an icon.
_TEXT_PANEL = 0.25  # A frame with this share of text is a side box, not a drawing.
_LABEL_WORDS = 3


def find_figures(page: Objects) -> tuple[list[Region], list[Line]]:
    """The figures and tables, and the lines outside them."""
    images = [box for box in dict.fromkeys(page.images) if min(box.width, box.height) >= _SMALLEST]
    paper = page.size[0] * page.size[1]
    # A full-page picture behind text is the paper's own colour.
    images = [box for box in images if box.area < 0.9 * paper or not page.lines]
    drawn = [stroke for stroke in page.strokes if stroke.box.area < 0.8 * paper]
    drawings = _touching(drawn, list(_bridges(drawn, page.lines)), max(page.size))
    found: list[tuple[Rect, str]] = []
    lines = page.lines
    candidates = [(Rect.around(stroke.box for stroke in strokes), strokes) for strokes in drawings]
    for box, strokes in sorted(candidates, key=lambda candidate: -candidate[0].area):
        if min(box.width, box.height) < _SMALLEST or any(taken.holds(box) for taken, _ in found):
            continue
        if any(image.cut(box).area > 0.7 * box.area for image in images):
            continue
        if category := _category(box, strokes, [line for line in lines if box.holds(line.box)]):
            box = box if category == "table" else _with_labels(box, lines)
            found.append((box, category))
            lines = [line for line in lines if not box.holds(line.box)]
    found += [
        (box, "image")
        for box in images
        if not any(taken.cut(box).area > 0.9 * box.area for taken, _ in found)
    ]
    return [box.region(category) for box, category in found], lines


def _touching(strokes: list[Stroke], bridges: list[Rect], longer_side: float) -> list[list[Stroke]]:
    inked = np.zeros((_CELLS + 2, _CELLS + 2), bool)
    boxes = [stroke.box for stroke in strokes] + bridges
    cells = [[int(edge * _CELLS / longer_side) for edge in box] for box in boxes]
    for left, top, right, bottom in cells:
        inked[top : bottom + 1, left : right + 1] = True
    islands = ndimage.label(inked, np.ones((3, 3)))[0]
    groups = defaultdict(list)
    for stroke, (left, top, _, _) in zip(strokes, cells, strict=False):
        groups[islands[top, left]].append(stroke)
    return list(groups.values())


def _bridges(strokes: list[Stroke], lines: list[Line]) -> Iterator[Rect]:
    """The bands that join rules of one length: a chart's grid lines, or a table without a frame."""
    stacks = defaultdict(set)
    for box, plain in strokes:
        if plain and box.width > 3 * _SMALLEST and box.height < 2 * _SMALLEST:
            stacks[round(box.left / _RULE), round(box.right / _RULE)].add(box)
    for stack in stacks.values():
        rules = pairwise(sorted(stack, key=lambda box: box.top))
        bands = [Rect(above.left, above.bottom, above.right, below.top) for above, below in rules]
        heights = Counter(round(band.height) for band in bands)
        for band in bands:
            between = [line for line in lines if band.holds(line.box)]
            evenly_spaced = sum(heights[round(band.height) + slip] for slip in (-1, 0, 1)) > 2
            if _rows_of_cells(between) if between else evenly_spaced:
                yield band


def _rows_of_cells(lines: list[Line]) -> int:
    """How many rows hold several short lines side by side; 0 if the lines are mostly prose."""
    rows = [cells for cells in Counter(round(line.baseline / 2) for line in lines).values() if cells > 1]
    prose = sum(len(line.text.split()) > 5 for line in lines)
    return len(rows) if 2 * sum(rows) >= len(lines) and 3 * prose <= 2 * len(lines) - sum(rows) // 2 else 0


def _category(box: Rect, strokes: list[Stroke], inside: list[Line]) -> str | None:
    plain = sum(stroke.plain for stroke in strokes) >= 0.9 * len(strokes)
    text_share = sum(line.box.width * line.style.size for line in inside) / box.area
    if plain and _rows_of_cells(inside) > 1 and text_share > 0.05:
        return "table"
    if text_share > _TEXT_PANEL or (inside and len(strokes) <= 4 and (plain or len(strokes) == 1)):
        return None
    if plain and not inside and all(stroke.box.height < _RULE for stroke in strokes):
        return None  # Lines to write on.
    return "diagram" if inside else "image"


def _with_labels(box: Rect, lines: list[Line]) -> Rect:
    """Takes in the short lines that stand close by, as along an axis."""
    labels = [
        line.box
        for line in lines
        if len(line.text.split()) <= _LABEL_WORDS
        and not line.style.bold
        and min((shared := box.cut(line.box)).width, shared.height) > -0.8 * line.style.size
    ]
    return Rect.around([box, *labels])
