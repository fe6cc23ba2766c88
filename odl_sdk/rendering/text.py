"""Breaking paragraphs into lines, and finding the size at which they fit a frame."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence

from odl_sdk.errors import DataError
from odl_sdk.rendering.fonts import Face
from odl_sdk.rendering.marks import Line, Paragraph, Rect, Text, Type

# A line may break after a space, or between Chinese and Japanese characters unless punctuation follows.
_UNSPACED = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef"
_CLOSING = "\u3001\u3002\u300d\u300f\uff01\uff09\uff0c\uff1a\uff1b\uff1f"
_PIECE = re.compile(f"( *(?:[{_UNSPACED}][{_CLOSING}]*|[^ {_UNSPACED}]+))( *)")
# Hebrew, Arabic and the scripts of South and South-East Asia: drawn letter by letter, they would be wrong.
_NEEDS_SHAPING = re.compile("[\u0590-\u109f\u1780-\u18af\ufb1d-\ufdff\ufe70-\ufefc]")
_LONGEST_WORD = 24
_WIDEST_STRETCH = 0.9
SLACK = 1e-3


def check_drawable(text: str, face: Face) -> None:
    if shaped := _NEEDS_SHAPING.search(text):
        raise DataError(f"{_named(shaped[0])} is of a right-to-left or joined script, which cannot be set")
    if missing := face.missing(text):
        listed = ", ".join(map(_named, missing[:5]))
        raise DataError(f"the font {face.name} cannot draw {listed}; give a font that can in `style`")


def _named(character: str) -> str:
    return f"{character!r} (U+{ord(character):04X} {unicodedata.name(character, '')}".rstrip() + ")"


def wrap(text: str, face: Face, room: float) -> Iterator[tuple[str, float]]:
    """Lines for a width of `room` ems, each with its own width: wider only if one short word is."""
    widths, space = face.widths, face.widths[" "]
    start = end = 0
    used = gap = 0.0
    room += SLACK
    for piece in _PIECE.finditer(text):
        word = piece[1]
        width = widths[word]
        if end > start and used + gap + width > room:
            yield text[start:end], used
            start, used, gap = piece.start(), 0.0, 0.0
        if width > room and len(word) > _LONGEST_WORD:  # A web address, say.
            width = 0.0
            for at, character in enumerate(word, piece.start()):
                if width and width + widths[character] > room:
                    yield text[start:at], width
                    start, width = at, 0.0
                width += widths[character]
        used, gap, end = used + gap + width, space * len(piece[2]), piece.end(1)
    if end > start:
        yield text[start:end], used


def line_height(type: Type) -> float:
    """From the top of one line's tall letters to the bottom of its descenders."""
    return (type.face.ascent + type.face.descent) * type.size


def indent_of(paragraphs: Sequence[Paragraph], type: Type) -> float:
    widest = max((type.face.width(p.marker) for p in paragraphs if p.marker), default=None)
    return 0.0 if widest is None else (widest + 0.55) * type.size


def set_text(paragraphs: Sequence[Paragraph], frame: Rect, type: Type) -> Text | None:
    """The paragraphs set from the top of `frame`, or None if they do not fit."""
    face, size = type.face, type.size
    indent = indent_of(paragraphs, type)
    room = (frame.width - indent) / size
    baseline = frame.y + face.ascent * size
    lowest = frame.bottom - face.descent * size + SLACK
    lines: list[Line] = []
    for paragraph in paragraphs:
        if lines:
            baseline += paragraph.gap * size
        if paragraph.marker:
            lines.append(Line(paragraph.marker, frame.x, baseline, type))
        spare = 0.0
        for number, (words, width) in enumerate(wrap(paragraph.text, face, room)):
            if baseline > lowest or width > room + SLACK:
                return None
            if number and type.align == "justify":
                lines[-1] = _justified(lines[-1], spare)
            spare = (room - width) * size
            shift = {"center": spare / 2, "right": spare}.get(type.align, 0.0)
            lines.append(Line(words, frame.x + indent + shift, baseline, type))
            baseline += type.leading * size
    return Text(frame, type, paragraphs, indent, lines)


def _justified(line: Line, spare: float) -> Line:
    spaces = line.text.count(" ")
    if spaces == 0 or spare > spaces * _WIDEST_STRETCH * line.type.size:
        return line
    return line._replace(stretch=spare / spaces)


def height_of(text: Text) -> float:
    if not text.lines:
        return 0.0
    return text.lines[-1].baseline + text.type.face.descent * text.type.size - text.frame.y


def sizes(largest: float, smallest: float) -> Iterator[float]:
    """Falling sizes that end at `smallest`, in tenths of a point, which is all that slide editors keep."""
    size = largest
    while size > smallest:
        yield size
        size = math.floor(size * 9.7) / 10
    yield min(largest, smallest)


def fit_text(paragraphs: Sequence[Paragraph], frame: Rect, type: Type, smallest: float) -> Text | None:
    """The paragraphs at the largest size from `type.size` down to `smallest` that fits, if any does."""
    attempts = (set_text(paragraphs, frame, type._replace(size=size)) for size in sizes(type.size, smallest))
    return next(filter(None, attempts), None)


def centred(text: Text) -> Text:
    """The same text half-way down its frame."""
    drop = (text.frame.height - height_of(text)) / 2
    lines = [line._replace(baseline=line.baseline + drop) for line in text.lines]
    return Text(text.frame, text.type, text.paragraphs, text.indent, lines)


def label(words: str, x: float, baseline: float, type: Type) -> Text:
    """One line whose left end, middle or right end, by `type.align`, is at `x`."""
    width = type.face.width(words) * type.size
    left = x - width * {"center": 0.5, "right": 1.0}.get(type.align, 0.0)
    frame = Rect(left, baseline - type.face.ascent * type.size, width, line_height(type))
    return Text(frame, type, [Paragraph(words)], 0.0, [Line(words, left, baseline, type)])
