"""Pages as words with boxes: what callers give, and the single words that the model reads."""

import math
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import msgspec

from odl_sdk.errors import DataError

Area = tuple[float, float, float, float]

# "Total:45" is a key and a value, but "18:30" and "https://" are one word each.
_WORD = re.compile(r"\S{0,40}?[^\W\d]\.?[:=](?![/\\:=])|:(?=\w)|\S+")
_RULE = re.compile(r"_{2,}|\.{4,}|…{2,}")  # the lines that a form is filled in on
_FARTHEST = 1e9


class Segment(msgspec.Struct):
    """A word or a line of words. `bbox` is x, y, width and height from the top-left corner."""

    text: str
    bbox: Area


class WordPage(msgspec.Struct):
    """A page's text in any order."""

    width: float
    height: float
    words: list[Segment]


class Word(NamedTuple):
    """One word. `segment` indexes the page's `words`; `glued` means that no space comes before it."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    segment: int
    glued: bool


def _plain(value: Any) -> Any:
    """NumPy's arrays and scalars, which OCR engines return, as Python's."""
    if not hasattr(value, "tolist"):
        raise TypeError(f"cannot use a {type(value).__name__}")
    return value.tolist()


def checked_area(value: Any, name: str) -> Area:
    """`value` as a box, or a DataError about `name`."""
    try:
        area: Area = msgspec.convert(msgspec.to_builtins(value, enc_hook=_plain), Area)
    except (msgspec.ValidationError, TypeError) as error:
        raise DataError(f"{name} must be [x, y, width, height]: {error}") from error
    if not all(abs(number) < _FARTHEST for number in area) or min(area[2:]) < 0:
        raise DataError(f"{name} must be [x, y, width, height], finite and of no negative size: {list(area)}")
    return area


def checked_page(data: Any) -> WordPage:
    """A caller's dict as a page, or a DataError that names the field at fault."""
    try:
        page = msgspec.convert(msgspec.to_builtins(data, enc_hook=_plain), WordPage)
        "".join(segment.text for segment in page.words).encode()  # refuses half a surrogate pair
    except (msgspec.ValidationError, TypeError, UnicodeError) as error:
        raise DataError(f"not a page of words with boxes: {error}") from error
    if not (0 < page.width < math.inf and 0 < page.height < math.inf):
        raise DataError(f"a page's width and height must be positive, not {page.width} and {page.height}")
    for index, segment in enumerate(page.words):
        checked_area(segment.bbox, f"words[{index}].bbox")
    return page


def single_words(page: WordPage) -> Iterator[Word]:
    """The words from top to bottom, whatever their given order. A line shares out its box by letters."""
    segments = sorted(enumerate(page.words), key=lambda item: _place(item[1]))
    for index, segment in segments:
        text = _RULE.sub(lambda rule: " " * len(rule[0]), segment.text.strip())
        x, y, width, height = segment.bbox
        step = width / max(len(text), 1)
        for found in _WORD.finditer(text):
            start, end = found.span()
            glued = start > 0 and not text[start - 1].isspace()
            yield Word(found[0], x + start * step, y, x + end * step, y + height, index, glued)


def _place(segment: Segment) -> tuple[float, Area, str]:
    return segment.bbox[1] + segment.bbox[3] / 2, segment.bbox, segment.text


def bounds(words: Iterable[Word]) -> Area:
    """The least box around some words."""
    _, lefts, tops, rights, bottoms, _, _ = zip(*words, strict=True)
    return min(lefts), min(tops), max(rights) - min(lefts), max(bottoms) - min(tops)
