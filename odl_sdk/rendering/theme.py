"""How each document type looks, and the `style` with which a user changes that."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from PIL import ImageColor

from odl_sdk.categories import PARENTS, parent_of
from odl_sdk.errors import DataError, unknown_name
from odl_sdk.rendering.fonts import BUNDLED, Family, family
from odl_sdk.rendering.marks import WHITE, Align, Colour, Type, blend

Ruling = Literal["rules", "grid", "bands"]
Size = Annotated[float, msgspec.Meta(ge=1, le=400)]


class Style(msgspec.Struct, frozen=True):
    """The user's choices; None leaves one to the document type. Sizes are points."""

    font: str | list[str] | None = None
    heading_font: str | list[str] | None = None
    size: Size | None = None
    min_size: Size | None = None
    leading: Annotated[float, msgspec.Meta(ge=1, le=3)] | None = None
    justify: bool | None = None
    ink: str | None = None
    accent: str | None = None
    paper: str | None = None
    crop: bool = False


def parse_style(style: Mapping[str, Any] | None, read_files: bool = True) -> Style:
    try:
        fields = msgspec.to_builtins(style or {}, enc_hook=os.fspath)
        parsed = msgspec.convert(fields, Style)
    except (msgspec.ValidationError, TypeError) as error:
        raise DataError(f"style: {error}") from error
    for stranger in sorted(set(fields).difference(Style.__struct_fields__)):
        raise DataError(f"style: {unknown_name('key', stranger, Style.__struct_fields__)}")
    for font in filter(None, () if read_files else (parsed.font, parsed.heading_font)):
        if str(font).lower() not in BUNDLED:
            raise DataError(f"style: {unknown_name('font', str(font), BUNDLED)}")
    return parsed


class Look(NamedTuple):
    font: str
    heading_font: str
    size: float  # On a US Letter page.
    leading: float
    justify: bool
    title: float  # In ems, like `column`.
    column: float
    accent: Colour
    colourful: bool
    ruling: Ruling


_LOOKS = {
    "academic": Look("serif", "serif", 9.8, 1.2, True, 2.0, 25, (31, 78, 140), False, "rules"),
    "exam": Look("serif", "sans", 10.5, 1.25, False, 1.9, 46, (40, 70, 120), False, "grid"),
    "legal": Look("serif", "serif", 10.5, 1.25, True, 1.7, 46, (60, 64, 80), False, "grid"),
    "magazine": Look("serif", "sans", 10.2, 1.26, True, 3.3, 25, (190, 48, 42), True, "bands"),
    "manual": Look("sans", "sans", 9.4, 1.3, False, 2.2, 52, (0, 98, 160), True, "grid"),
    "newspaper": Look("serif", "serif", 6.4, 1.17, True, 4.2, 20, (160, 32, 36), False, "rules"),
    "patent": Look("serif", "serif", 9.6, 1.2, True, 1.5, 26, (50, 50, 50), False, "rules"),
    "report": Look("humanist", "humanist", 10.2, 1.28, False, 2.8, 50, (14, 88, 122), True, "bands"),
    "slide": Look("humanist", "humanist", 19.0, 1.22, False, 2.0, 23, (28, 84, 160), True, "bands"),
    "textbook": Look("serif", "sans", 10.4, 1.24, True, 2.4, 46, (0, 108, 104), True, "rules"),
}
_LETTER = math.sqrt(612 * 792)
_LEAST_BODY_SIZE = 7.5


def points_per_unit(width: float, height: float) -> float:
    """A page of a printable size is taken to be in points; any other is scaled to the length of A4."""
    longer = max(width, height)
    return 1.0 if 300 <= longer <= 4032 else 842 / longer


def role_of(category: str) -> str:
    """The known category that any category is drawn as."""
    name = category.lower()
    parent = parent_of(name)
    if name in PARENTS:
        return name
    if parent == "title" and "head" in name and "headline" not in name:
        return "heading"
    return "footer" if parent == "furniture" else parent


@dataclass(frozen=True)
class Theme:
    body: Family
    display: Family
    size: float
    min_size: float
    leading: float
    justify: bool
    title: float
    column: float
    ink: Colour
    accent: Colour
    paper: Colour
    colourful: bool
    ruling: Ruling
    crop: bool = False

    def tint(self, share: float) -> Colour:
        return blend(self.paper, self.accent, share)

    def grey(self, share: float) -> Colour:
        return blend(self.paper, self.ink, share)

    def type(self, role: str) -> Type:
        """The type of a role at its full size."""
        body, display = self.body, self.display
        strong = self.accent if self.colourful else self.ink
        align: Align = "justify" if self.justify and role == "text" else "left"
        match role:
            case "title":
                type = Type(display.bold, self.title, strong, 1.12)
            case "heading":
                type = Type(display.bold, 1.25, strong, 1.15)
            case "caption":
                type = Type(body.italic, 0.9, self.grey(0.85))
            case "footnote":
                type = Type(body.regular, 0.82, self.ink)
            case "header" | "footer" | "page_number":
                type = Type(display.regular, 0.85, self.grey(0.75))
            case "table":
                type = Type(display.regular, 0.88, self.ink)
            case "code":
                type = Type(family("mono").regular, 0.88, self.ink, 1.25)
            case "handwriting":
                type = Type(family("hand").regular, 1.7, blend(self.ink, (24, 50, 170), 0.7), 1.1)
            case "formula":
                type = Type(body.italic, 1.05, self.ink, 1.3, "center")
            case "instruction":
                type = Type(body.italic, 1.0, self.ink, self.leading)
            case _:
                type = Type(body.regular, 1.0, self.ink, self.leading, align)
        return type._replace(size=round(type.size * self.size, 1))

    def resized(self, factor: float) -> "Theme":
        return replace(self, size=self.size * factor, min_size=self.min_size * factor)


def _colour(name: str | None, default: Colour) -> Colour:
    if name is None:
        return default
    try:
        red, green, blue, *_ = (min(255, channel) for channel in ImageColor.getrgb(name))
    except ValueError as error:
        raise DataError(f"style: {name!r} is not a colour; write one as '#1f4e8c' or 'navy'") from error
    return red, green, blue


def theme_for(doc_type: str, width: float, height: float, style: Style) -> Theme:
    """The theme of a page whose size is in the layout's unit. Type grows with the page."""
    look = _LOOKS.get(doc_type.lower(), _LOOKS["report"])
    growth = math.sqrt(width) * math.sqrt(height) * points_per_unit(width, height) / _LETTER
    size = style.size or max(_LEAST_BODY_SIZE, look.size * growth)
    paper = _colour(style.paper, WHITE)
    on_dark = sum(paper) < 330
    return Theme(
        body=family(style.font or look.font),
        display=family(style.heading_font or style.font or look.heading_font),
        size=size,
        min_size=style.min_size or max(1.0, round(0.6 * size, 1)),
        leading=style.leading or look.leading,
        justify=look.justify if style.justify is None else style.justify,
        title=look.title,
        column=look.column,
        ink=_colour(style.ink, (240, 240, 240) if on_dark else (24, 24, 28)),
        accent=_colour(style.accent, blend(look.accent, WHITE, 0.6 * on_dark)),
        paper=paper,
        colourful=look.colourful or style.accent is not None,
        ruling=look.ruling,
        crop=style.crop,
    )
