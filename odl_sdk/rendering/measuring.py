"""Turning content into a request whose boxes will hold it."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from odl_sdk.categories import PARENTS, parent_of
from odl_sdk.compiler import Compiler
from odl_sdk.constraints import Request
from odl_sdk.errors import ConstraintError, DataError, unknown_name
from odl_sdk.model_folder import locate, read_config
from odl_sdk.pagination.flow import Grid
from odl_sdk.pagination.request import margins, plain_request
from odl_sdk.pagination.sizes import limits
from odl_sdk.rendering.compose import check_content
from odl_sdk.rendering.content import WRITABLE, Content, Prose, Rows, naming, parse_content, part_id, split
from odl_sdk.rendering.marks import Rect
from odl_sdk.rendering.pictures import SUFFIXES, Photo
from odl_sdk.rendering.tables import natural_width, set_table
from odl_sdk.rendering.text import fit_text, height_of, line_height, sizes
from odl_sdk.rendering.theme import Theme, parse_style, points_per_unit, role_of, theme_for

_ID_WORDS = {name: name for name in PARENTS if name != "page_number"} | {
    "headline": "title",
    "subhead": "heading",
    "photo": "image",
    "picture": "image",
    "figure": "image",
    "credit": "caption",
    "legend": "caption",
    "bullets": "list",
}
_SPARE = 1.15


def measure(
    request: Request, content: Mapping[str, Any], *, style: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """The request, with an area for each text and table and an aspect for each picture of `content`.

    Without `elements` in the request, there is one for each entry of `content`, in its order. Pass the
    result to `generate` or `paginate`, and the same content and style to `render`.
    """
    if not isinstance(content, Mapping):
        raise DataError(f"content maps element ids to what they hold; it is not a {type(content).__name__}")
    if not isinstance(request, Mapping):
        request = plain_request(request)
    if listed := not request.get("elements"):
        request = {"ordered": True, **request, "elements": [{"id": id} for id in content]}
    measured = plain_request(request)
    elements = {element["id"]: element for element in measured.get("elements", [])}
    for id, value in content.items():
        if id not in elements:
            raise DataError(f"content would be lost: {unknown_name('element id', str(id), elements)}")
        elements[id].setdefault("category", _category(id, value))

    width, height = measured["page"] = measured.get("page") or _usual_page(measured["doc_type"])
    theme = theme_for(measured["doc_type"], width, height, parse_style(style))
    scale = points_per_unit(width, height)
    ruler = _Ruler(theme, _grid(measured, theme, scale), scale)
    measured["elements"] = []
    for id, element in elements.items():
        with naming(id):
            pieces = [element] if content.get(id) is None else list(ruler.pieces(element, content[id]))
            if taken := [piece["id"] for piece in pieces[1:] if piece["id"] in elements]:
                raise DataError(
                    f"it is long, and must run on into {taken[0]!r}; give that element another id"
                )
        measured["elements"] += pieces
    if listed and (captions := list(_captions(measured["elements"]))):
        measured["relations"] = [*measured.get("relations", []), *captions]
    return measured


def _usual_page(doc_type: str) -> tuple[float, float]:
    config = read_config(locate(None))
    return config.doc_types[Compiler(config).doc_type(doc_type)].page


def _captions(elements: list[dict[str, Any]]) -> Iterator[list[str]]:
    for picture, caption in pairwise(elements):
        if "aspect" in picture and caption.get("category") == "caption":
            yield [caption["id"], "directly_below", picture["id"]]


def _category(id: str, value: Any) -> str:
    """From the last word of the id that names one, as far as the kind of content allows."""
    words = re.findall("[a-z]+", id.lower())
    named = next((_ID_WORDS[word] for word in reversed(words) if word in _ID_WORDS), None)
    if isinstance(value, list | tuple):
        return "table" if value and isinstance(value[0], list | tuple) else named or "list"
    is_text = (value is None or isinstance(value, WRITABLE)) and not str(value).lower().endswith(SUFFIXES)
    if is_text or (isinstance(value, str) and named and PARENTS[named] != "image"):
        return named if named and named != "table" else "text"
    return named if named and PARENTS[named] == "image" else "image"


def _grid(request: dict[str, Any], theme: Theme, scale: float) -> Grid:
    """Settles the margin, gap and columns of the request, since text is measured at a column's width."""
    (width, height), em = request["page"], theme.size / scale
    top, right, bottom, left = margins(
        request.setdefault("margin", round(0.085 * min(width, height) * scale) / scale)
    )
    across = width - left - right
    request.setdefault("gap", 0.8 * em)
    pictured = any(parent_of(element.get("category", "")) == "image" for element in request["elements"])
    usual = (
        1
        if request["doc_type"].lower() == "slide" and not pictured
        else max(1, round(across / em / theme.column))
    )
    fixed = any(element.get(name) is not None for element in request["elements"] for name in ("x", "width"))
    columns = request.get("columns") or usual
    gutter = request.get("gutter", max(1.6 * em, request["gap"]))
    # A grid would bind the widths and positions that the user gave, too.
    if request.get("columns") or (columns > 1 and not fixed):
        request.update(columns=columns, gutter=gutter)
    grid = Grid(left, top, across, height - top - bottom, columns, gutter, "columns" in request)
    if min(grid.column, grid.height) <= 0:
        raise ConstraintError("margin: with the gutter, it leaves no room for content")
    return grid


@dataclass(frozen=True)
class _Ruler:
    """`grid` is in the page's unit, which is `scale` points."""

    theme: Theme
    grid: Grid
    scale: float

    def pieces(self, element: dict[str, Any], value: Any) -> Iterator[dict[str, Any]]:
        role = role_of(element["category"])
        content = parse_content(value, role)
        if element.get("background") or any(
            element.get(name) is not None for name in ("height", "area", "aspect")
        ):
            yield element  # The user has sized it.
        elif isinstance(content, Photo):
            slimmest = self.grid.column / (0.85 * self.grid.height) if self.grid.strict else 0.0
            yield {**element, "aspect": max(content.aspect(), slimmest)}
        else:
            check_content(content, self.theme, role)
            width = self._width(element, content, role)
            whole = role == "title" or element.get("y") is not None
            parts = split(
                content, 1 if whole else self._piece_count(content, self._height(content, width, role))
            )
            for index, part in enumerate(parts):
                area = width * self._height(part, width, role)
                yield {
                    **element,
                    "id": part_id(element["id"], index),
                    "width": width,
                    "area": [area, _SPARE * area],
                }

    def _piece_count(self, content: Prose | Rows, height: float) -> int:
        """Small pieces fill columns best, but a table's repeat its header, so it gets as few as will fit."""
        column, em = self.grid.height, self.theme.size / self.scale
        if isinstance(content, Rows):
            return max(1, min(len(content.cells) - 1, math.ceil(height / (0.8 * column))))
        longest = max(0.45 * column, min(0.75 * column, 24 * em))
        return 1 if height <= longest else math.ceil(height / (0.45 * longest))

    def _width(self, element: dict[str, Any], content: Prose | Rows, role: str) -> float:
        grid = self.grid
        broad = (
            isinstance(content, Rows)
            and natural_width(content.cells, self.theme) > 1.15 * grid.column * self.scale
        )
        low, high = limits(element, "width")
        room = grid.x + grid.width - max(grid.x, limits(element, "x")[0])
        return max(low, min(high, room, grid.width if broad or role == "title" else grid.column))

    def _height(self, content: Content, width: float, role: str) -> float:
        theme, frame = self.theme, Rect(0, 0, width * self.scale, 1e12)
        if isinstance(content, Rows):
            tables = (
                set_table(content.cells, frame, theme, size, 1)
                for size in sizes(theme.type("table").size, theme.min_size)
            )
            height = next((table.frame.height for table in tables if table), None)
        else:
            assert isinstance(content, Prose)
            text = fit_text(content.paragraphs, frame, theme.type(role), theme.min_size)
            height = max(height_of(text), line_height(text.type)) if text else None
        if height is None:
            raise DataError(f"it is too wide for {frame.width:.0f} points, even at {theme.min_size:g} point")
        return (height + 0.01) / self.scale
