"""What users put in elements: text, list items, table rows and pictures."""

import os
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, time
from itertools import accumulate, pairwise, takewhile
from itertools import count as counting
from numbers import Number
from pathlib import Path
from typing import Any, TypeVar

from PIL import Image

from odl_sdk.categories import PARENTS
from odl_sdk.errors import DataError
from odl_sdk.rendering.marks import Paragraph
from odl_sdk.rendering.pictures import Photo

BULLET = "\u2022"
ITEM_GAP = 0.3
PARAGRAPH_GAP = 0.6
# Word processors leave these in text: invisible marks, and spaces and hyphens that few fonts have.
_PLAINER = str.maketrans(
    "\u2002\u2003\u2009\u200a\u202f\u2010\u2011", "    \u00a0--", "\u00ad\u200b\u2060\ufeff"
)
_MARKER = re.compile(r"(?:[-*\u2022]|(\(?\d{1,3}[.)]|\(?[a-zA-Z]\))) +(?=\S)")
_SENTENCE_END = re.compile(r"(?<=[.!?]) +|(?<=\u3002)")
WRITABLE = (str, Number, date, time)
T = TypeVar("T")


@dataclass
class Prose:
    paragraphs: list[Paragraph]


@dataclass
class Rows:
    """A table whose first row is its header. All rows are of one length."""

    cells: list[list[str]]


Content = Prose | Rows | Photo


@contextmanager
def naming(id: str) -> Iterator[None]:
    """Puts the element's id in front of any DataError."""
    try:
        yield
    except DataError as error:
        raise DataError(f"element {id!r}: {error}") from error


def _lines(value: Any) -> list[str]:
    if value is not None and not isinstance(value, WRITABLE):
        raise DataError(f"an item or a cell is text, a number or a date, not {type(value).__name__}")
    text = unicodedata.normalize("NFC", "" if value is None else str(value).translate(_PLAINER))
    return [line.expandtabs(4).rstrip() for line in text.splitlines()]


def _item(line: str) -> Paragraph:
    marker = _MARKER.match(line)
    return Paragraph(line[marker.end() if marker else 0 :], (marker and marker[1]) or BULLET, ITEM_GAP)


def _prose(lines: list[str], role: str) -> Prose:
    paragraphs = []
    for before, line in pairwise(["", *lines]):
        if role != "code":
            line = re.sub(" +", " ", line).strip()
        if line:
            gap = 0.0 if before else 1.25 if role == "code" else PARAGRAPH_GAP
            paragraphs.append(_item(line) if role == "list" else Paragraph(line, "", gap))
    return Prose(paragraphs)


def parse_content(value: Any, role: str, read_files: bool = True) -> Content:
    """A string is text, except in a picture's element, where it names a file."""
    if isinstance(value, Image.Image | bytes):
        return Photo(value)
    if isinstance(value, os.PathLike) or (isinstance(value, str) and PARENTS[role] == "image"):
        if not read_files:
            raise DataError("a picture is given as its bytes here, not as a file name")
        return Photo(Path(value))
    if isinstance(value, WRITABLE):
        return _prose(_lines(value), role)
    if not isinstance(value, list | tuple):
        raise DataError(f"content is text, a list of items or rows, or a picture, not {type(value).__name__}")
    if value and all(isinstance(row, list | tuple) for row in value):
        rows = [["\n".join(_lines(cell)).strip() for cell in row] for row in value if row]
        width = max(map(len, rows), default=0)
        return Rows([row + [""] * (width - len(row)) for row in rows]) if rows else Prose([])
    if role == "list":
        return _prose([" ".join(_lines(item)) for item in value], role)
    separator = [] if role == "code" else [""]
    return _prose([line for item in value for line in (*(_lines(item) or [""]), *separator)], role)


def part_id(id: str, index: int) -> str:
    """Long content runs on from the element `id` into `id+1`, `id+2` and so on."""
    return f"{id}+{index}" if index else id


def part_ids(id: str, placed: Container[str], given: Container[str]) -> list[str]:
    """The placed elements that share the content of `id`, having none given of their own."""
    later = (part_id(id, index) for index in counting(1))
    return [id, *takewhile(lambda name: name in placed and name not in given, later)]


def _cut(items: Sequence[T], weights: Sequence[int], count: int) -> list[list[T]]:
    """`count` runs of about equal weight; none is empty while there are items enough."""
    totals = list(accumulate(weights, initial=0))
    cuts = [0]
    for part in range(1, count):
        even = bisect_left(totals, totals[-1] * part / count)
        cuts.append(max(min(even, len(items) - count + part), cuts[-1] + 1))
    return [list(items[start:end]) for start, end in pairwise([*cuts, len(items)])]


def _halves(paragraph: Paragraph, longest: float) -> list[Paragraph]:
    """The paragraph in pieces of at most `longest` characters, cut between sentences if it can be."""
    text = paragraph.text
    if len(text) <= max(longest, 80):
        return [paragraph]
    middle, reach = len(text) // 2, len(text) // 4
    near = (middle - reach, middle + reach)
    ends = [m.end() for m in _SENTENCE_END.finditer(text, *near)] or [text.find(" ", *near) + 1 or middle]
    at = min(ends, key=lambda end: abs(end - middle))
    head, tail = paragraph._replace(text=text[:at].rstrip()), Paragraph(text[at:].lstrip())
    return _halves(head, longest) + _halves(tail, longest)


def split(content: Content, count: int) -> Sequence[Content]:
    """`count` parts of about equal length. Each part of a table repeats the header."""
    if count == 1:
        return [content]
    if isinstance(content, Photo):
        return [content, *[Prose([])] * (count - 1)]
    if isinstance(content, Rows):
        header, *body = content.cells
        return [Rows([header, *rows]) for rows in _cut(body, [1] * len(body), count)]
    longest = 1.5 * sum(len(paragraph.text) for paragraph in content.paragraphs) / count
    pieces = [piece for paragraph in content.paragraphs for piece in _halves(paragraph, longest)]
    return [Prose(run) for run in _cut(pieces, [len(piece.text) + 30 for piece in pieces], count)]
