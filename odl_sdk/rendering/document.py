"""Writing layouts and their content as one document."""

from collections.abc import Iterable, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

from odl_sdk.errors import DataError, needs_extra, unknown_name
from odl_sdk.files import PathLike, replacing
from odl_sdk.layout import Layout
from odl_sdk.rendering.compose import typeset
from odl_sdk.rendering.marks import Sheet
from odl_sdk.rendering.theme import parse_style, role_of

MEDIA_TYPES = {
    "pdf": "application/pdf",
    "png": "image/png",
    "html": "text/html; charset=utf-8",
    "pptx": "application/vnd.openxmlformats-officedocument.presentationml.presentation",
}
Fields = Mapping[str, Any] | None


def render(
    layouts: Layout | Iterable[Layout],
    path: PathLike,
    content: Fields = None,
    *,
    style: Fields = None,
    filler: bool | None = None,
    height: int = 1600,
) -> None:
    """Writes the layouts as the pages of one `.pdf`, `.png`, `.html` or `.pptx` file.

    `content` maps element ids to text, list items, table rows or pictures. Without it every element gets
    filler; with it the others stay blank unless `filler` is true. `height` is that of a PNG page in pixels.
    `{page}` in the file name makes one file a page. Content that cannot be set whole raises DataError.
    """
    path = Path(path)
    format = _format(path.suffix, height)
    sheets = _sheets(layouts, content, style, filler, read_files=True)
    files = {path: sheets}
    if "{page}" in path.name:
        digits = len(str(len(sheets)))
        names = (path.name.replace("{page}", f"{number:0{digits}}") for number in range(1, len(sheets) + 1))
        files = {path.with_name(name): [sheet] for name, sheet in zip(names, sheets, strict=True)}
    for target, pages in files.items():
        data = _written(pages, format, height)
        with replacing(target) as scratch:
            scratch.write_bytes(data)


def render_bytes(
    layouts: Layout | Iterable[Layout],
    format: str,
    content: Fields = None,
    *,
    style: Fields = None,
    filler: bool | None = None,
    height: int = 1600,
) -> bytes:
    """Like `render`, for services: it returns the file, and opens none that `content` or `style` names."""
    return _written(
        _sheets(layouts, content, style, filler, read_files=False), _format(format, height), height
    )


def _format(suffix: str, height: int) -> str:
    format = suffix.lower().removeprefix(".")
    if format not in MEDIA_TYPES:
        raise DataError(unknown_name("document format", format, MEDIA_TYPES))
    if not isinstance(height, int) or height < 1:
        raise DataError(f"height is a positive whole number of pixels, not {height!r}")
    return format


def _sheets(
    layouts: Layout | Iterable[Layout], content: Fields, style: Fields, filler: bool | None, read_files: bool
) -> list[Sheet]:
    pages = list(layouts) if isinstance(layouts, Iterable) and not isinstance(layouts, Layout) else [layouts]
    if not pages or not all(isinstance(page, Layout) for page in pages):
        raise DataError("render takes a Layout, or a list of one or more")
    if content is not None and not isinstance(content, Mapping):
        raise DataError(f"content maps element ids to what they hold; it is not a {type(content).__name__}")
    filler = content is None if filler is None else filler
    return list(typeset(pages, content or {}, parse_style(style, read_files), filler, read_files))


def _title(sheets: list[Sheet]) -> str:
    titles = (block for sheet in sheets for block in sheet.blocks if role_of(block.box.category) == "title")
    return next((" ".join(line.text for line in block.lines())[:200] for block in titles), "")


def _written(sheets: list[Sheet], format: str, height: int) -> bytes:
    # Only the chosen writer is imported: each brings a library of its own.
    with needs_extra("render"):
        writer = import_module(f"odl_sdk.rendering.formats.{format}")
    data: bytes = writer.write(sheets, height if format == "png" else _title(sheets))
    return data
