"""What a PDF page draws, as a reader sees it: turned upright, from the crop box's top-left corner."""

import ctypes
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from odl_sdk.dataset.formats.draft import Size
from odl_sdk.pages import Region

_WORD_GAP = 1.5  # In ems. A wider gap parts columns or cells.
_TELLING_SEGMENTS = 12  # Enough of a path to tell a grid from a curve.
_BOLD = re.compile(rb"bold|black|heavy|demi|-medi|bx\d")
_FIXED_PITCH = re.compile(rb"mono|monl|courier|consol|tt\d")
_MATH = re.compile(rb"math|cmmi|cmsy|cmex|symbol")


class Rect(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, boxes: Iterable[tuple[float, float, float, float]]) -> "Rect":
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        return cls(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def area(self) -> float:
        return max(0, self.width) * max(0, self.height)

    def cut(self, other: "Rect") -> "Rect":
        """The shared part. Its width or height is minus the gap, where there is one."""
        return Rect(
            max(self[0], other[0]), max(self[1], other[1]), min(self[2], other[2]), min(self[3], other[3])
        )

    def holds(self, other: "Rect") -> bool:
        """Whether the other's centre is inside."""
        return (
            2 * self[0] <= other[0] + other[2] <= 2 * self[2]
            and 2 * self[1] <= other[1] + other[3] <= 2 * self[3]
        )

    def region(self, category: str) -> Region:
        return Region(
            category, (round(self.left, 2), round(self.top, 2), round(self.width, 2), round(self.height, 2))
        )


class Style(NamedTuple):
    size: float
    bold: bool
    fixed_pitch: bool
    math: bool
    upright: bool


class Line(NamedTuple):
    box: Rect
    text: str
    baseline: float
    style: Style


class Stroke(NamedTuple):
    box: Rect
    plain: bool
    """Only level and upright lines: rules, rectangles, a grid."""


@dataclass
class Objects:
    size: Size
    lines: list[Line]
    images: list[Rect] = field(default_factory=list)
    strokes: list[Stroke] = field(default_factory=list)


def objects_of(page: Any) -> Objects:
    left, bottom, right, top = page.get_bbox()
    width, height = right - left, top - bottom
    view = pdfium.PdfMatrix(1, 0, 0, -1, -left, top)
    for _ in range(page.get_rotation() // 90):
        view = view.multiply(pdfium.PdfMatrix(0, 1, -1, 0, height, 0))
        width, height = height, width
    paper = Rect(0, 0, width, height)
    with closing(page.get_textpage()) as letters:
        lines = [
            line._replace(box=box) for line in _lines(letters.raw, view) if (box := line.box.cut(paper)).area
        ]
    found = Objects((round(width, 3), round(height, 3)), lines)
    _add_graphics(found, page, None, view, paper)
    return found


def _add_graphics(found: Objects, page: Any, form: Any, view: Any, window: Rect) -> None:
    kinds = (raw.FPDF_PAGEOBJ_FORM, raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_SHADING, raw.FPDF_PAGEOBJ_PATH)
    for item in page.get_objects(kinds, max_depth=1, form=form):
        box = Rect(*view.on_rect(*item.get_bounds())).cut(window)
        for clip in _clips(item.raw):
            box = box.cut(Rect(*view.on_rect(*clip)))
        if not (box.width >= 0 and box.height >= 0):
            continue
        if item.type == raw.FPDF_PAGEOBJ_FORM:
            _add_graphics(found, page, item, item.get_matrix().multiply(view), box)
        elif item.type == raw.FPDF_PAGEOBJ_IMAGE:
            found.images.append(box)
        elif not _is_blank(item.raw):
            found.strokes.append(Stroke(box, _is_plain(item.raw)))


def _points(segments: Iterable[Any]) -> list[tuple[float, float]]:
    x, y = ctypes.c_float(), ctypes.c_float()
    return [(x.value, y.value) for segment in segments if raw.FPDFPathSegment_GetPoint(segment, x, y)]


def _clips(item: Any) -> Iterator[Rect]:
    """A placed photo is often a larger one seen through a frame."""
    clip = raw.FPDFPageObj_GetClipPath(item)
    for path in range(raw.FPDFClipPath_CountPaths(clip)):
        indices = range(raw.FPDFClipPath_CountPathSegments(clip, path))
        if points := _points(raw.FPDFClipPath_GetPathSegment(clip, path, index) for index in indices):
            yield Rect.around(point + point for point in points)


def _is_plain(path: Any) -> bool:
    indices = range(min(raw.FPDFPath_CountSegments(path), _TELLING_SEGMENTS))
    segments = [raw.FPDFPath_GetPathSegment(path, index) for index in indices]
    return bool(segments) and all(
        min(abs(a[0] - b[0]), abs(a[1] - b[1])) < 0.1
        for (a, b), segment in zip(pairwise(_points(segments)), segments[1:], strict=False)
        if raw.FPDFPathSegment_GetType(segment) != raw.FPDF_SEGMENT_MOVETO
    )


def _is_blank(path: Any) -> bool:
    fill, stroke = ctypes.c_int(), ctypes.c_int()
    red, green, blue, alpha = (ctypes.c_uint() for _ in range(4))
    if not raw.FPDFPath_GetDrawMode(path, fill, stroke) or not raw.FPDFPageObj_GetFillColor(
        path, red, green, blue, alpha
    ):
        return False
    return not stroke.value and (not alpha.value or min(red.value, green.value, blue.value) == 255)


def _lines(letters: Any, view: Any) -> Iterator[Line]:
    """Joins words that are drawn one after another along a baseline."""
    words: list[Line] = []
    for word in _words(letters, view):
        if words and not _continues(words[-1], word):
            yield _joined(words)
            words = []
        words.append(word)
    if words:
        yield _joined(words)


def _continues(last: Line, word: Line) -> bool:
    em, shared = max(last.style.size, word.style.size), last.box.cut(word.box)
    if not word.style.upright:
        return not last.style.upright and min(shared.width, shared.height) > -em
    level = abs(word.baseline - last.baseline) < 0.6 * em
    return last.style.upright and level and shared.width > -_WORD_GAP * em


def _joined(words: list[Line]) -> Line:
    letters: Counter[Style] = Counter()
    for word in words:
        letters[word.style] += len(word.text)
    style = letters.most_common(1)[0][0]
    baseline = next(word.baseline for word in words if word.style == style)
    # A few words in bold, in code or in symbols do not make the line so.
    traits = {
        trait: sum(count for own, count in letters.items() if getattr(own, trait)) > share * letters.total()
        for trait, share in (("bold", 0.9), ("fixed_pitch", 0.9), ("math", 0.4))
    }
    text = "".join(word.text for word in words).strip()
    return Line(Rect.around(word.box for word in words), text, baseline, style._replace(**traits))


def _words(letters: Any, view: Any) -> Iterator[Line]:
    """PDFium puts a space or a line break wherever letters lie apart, and so parts the words."""
    edges = left, right, bottom, top = [ctypes.c_double() for _ in range(4)]
    x, y = ctypes.c_double(), ctypes.c_double()
    count = raw.FPDFText_CountChars(letters)
    text, boxes = "", []
    for index in range(count + 1):
        letter = chr(min(raw.FPDFText_GetUnicode(letters, index), 0x10FFFF)) if index < count else " "
        if not letter.isspace() and raw.FPDFText_GetCharBox(letters, index, *edges):
            text += letter
            boxes.append((left.value, bottom.value, right.value, top.value))
        # A hyphen that ends a line comes as code 2, with no break after it.
        if text and (letter.isspace() or letter == "\x02"):
            first = index - len(text) + (letter == "\x02")
            raw.FPDFText_GetCharOrigin(letters, first, x, y)
            box = Rect(*view.on_rect(*Rect.around(boxes)))
            yield Line(box, text + " ", view.on_point(x.value, y.value)[1], _style(letters, first, view))
            text, boxes = "", []


def _style(letters: Any, index: int, view: Any) -> Style:
    matrix, name, flags = raw.FS_MATRIX(), ctypes.create_string_buffer(128), ctypes.c_int()
    raw.FPDFText_GetMatrix(letters, index, matrix)
    raw.FPDFText_GetFontInfo(letters, index, name, len(name), flags)
    font = name.value.lower()
    across, down = matrix.a * view.a + matrix.b * view.c, matrix.a * view.b + matrix.b * view.d
    return Style(
        size=round(abs(raw.FPDFText_GetFontSize(letters, index)) * math.hypot(matrix.c, matrix.d), 1) or 1,
        bold=bool(_BOLD.search(font)),
        fixed_pitch=bool(flags.value & 1 or _FIXED_PITCH.search(font)),
        math=bool(_MATH.search(font)),
        upright=abs(across) >= abs(down),
    )
