"""What is on a rendered page, in whole pixels, whatever format it is later written in."""

import math
from itertools import groupby

import msgspec

from odl_sdk.rendering.marks import Block, Rect, Sheet
from odl_sdk.rendering.theme import role_of

Pixels = tuple[int, int, int, int]  # Left, top, width and height.


class WordLabel(msgspec.Struct):
    text: str
    bbox: Pixels


class LineLabel(msgspec.Struct):
    text: str
    bbox: Pixels
    baseline: int
    words: list[WordLabel]


class RegionLabel(msgspec.Struct, omit_defaults=True):
    id: str
    category: str
    bbox: Pixels
    lines: list[LineLabel] = []


class PageLabels(msgspec.Struct):
    """`image` is a file name in the `images` folder; `regions` are in reading order."""

    index: int
    image: str
    width: int
    height: int
    doc_type: str
    seed: int
    regions: list[RegionLabel]


def regions_of(sheet: Sheet, size: tuple[int, int], words: bool) -> list[RegionLabel]:
    """A label around the ink of each block that has any, for a picture of `size` pixels."""
    across, down = size[0] / sheet.width, size[1] / sheet.height

    def pixels(rect: Rect) -> Pixels:
        left, right = max(0, math.floor(rect.x * across)), min(size[0], math.ceil(rect.right * across))
        top, bottom = max(0, math.floor(rect.y * down)), min(size[1], math.ceil(rect.bottom * down))
        return left, top, right - left, bottom - top

    def lines_of(block: Block) -> list[LineLabel]:
        lines = []
        for text in block.texts():
            # A bullet and its item share a baseline, and make one line.
            for baseline, runs in groupby(text.lines, lambda line: line.baseline):
                found = [word for run in runs for word in run.words()]
                whole = Rect.around(corner for word in found for corner in word.bounds.corners())
                labels = [WordLabel(word.text, pixels(word.bounds)) for word in found]
                row = min(size[1], round(baseline * down))
                lines.append(LineLabel(" ".join(word.text for word in found), pixels(whole), row, labels))
        return lines

    regions = []
    for block in sheet.blocks:
        if ink := block.bounds():
            readable = words and role_of(block.box.category) != "formula"
            lines = lines_of(block) if readable else []
            regions.append(RegionLabel(block.box.id, block.box.category, pixels(ink), lines))
    return regions
