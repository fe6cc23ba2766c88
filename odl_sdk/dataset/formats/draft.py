"""What every reader produces, and the helpers that they share."""

import math
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from odl_sdk.errors import DataError
from odl_sdk.pages import Region

Bbox = tuple[float, float, float, float]
Size = tuple[float, float]


@dataclass
class Draft:
    """A page as its file describes it."""

    size: Size | None
    """None where the file does not say; boxes are then shares of the page."""
    ordered: list[Region] = field(default_factory=list)
    """The regions that the file puts in reading order."""
    loose: list[Region] = field(default_factory=list)
    """The others."""
    name: str | None = None
    """For formats that list unrelated pages. Otherwise a page is named after its file."""
    number: int | None = None
    """The page's number, where its file is one document."""
    doc: str = ""
    image: Path | None = None
    notes: list[str] = field(default_factory=list)
    """One entry for each thing that was left out or assumed."""


def number(text: str | None, what: str) -> float:
    try:
        value = float(text or "")
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise DataError(f"{what} is missing" if text is None else f"{what} is not a number: {text[:40]!r}")
    return value


def bounds(coordinates: Sequence[float]) -> Bbox:
    """The box round the points x, y, x, y, ..."""
    if len(coordinates) < 2 or len(coordinates) % 2:
        raise DataError(f"an outline needs x, y pairs, but has {len(coordinates)} numbers")
    xs, ys = coordinates[::2], coordinates[1::2]
    return min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)


def union(boxes: Iterable[Bbox]) -> Bbox:
    return bounds([edge for x, y, width, height in boxes for edge in (x, y, x + width, y + height)])


def scaled(box: Bbox, x: float, y: float) -> Bbox:
    return box[0] * x, box[1] * y, box[2] * x, box[3] * y


def header_or_footer(box: Bbox, page_height: float) -> str:
    return "header" if box[1] + box[3] / 2 < page_height / 2 else "footer"


def own_category(name: str) -> str:
    """A category that the user named stays theirs."""
    if not name.strip():
        raise DataError("a category has an empty name")
    return unicodedata.normalize("NFC", name.strip().lower())
