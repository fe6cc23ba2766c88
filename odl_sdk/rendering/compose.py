"""From layouts and content to typeset sheets."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from odl_sdk.errors import DataError, unknown_name
from odl_sdk.layout import Layout
from odl_sdk.rendering.content import Content, Prose, Rows, naming, parse_content, part_ids, split
from odl_sdk.rendering.filler import Filler
from odl_sdk.rendering.marks import Block, Mark, Paragraph, Picture, Rect, Shape, Sheet, Text, overlap
from odl_sdk.rendering.pictures import Photo
from odl_sdk.rendering.tables import fit_table
from odl_sdk.rendering.text import check_drawable, fit_text, set_text
from odl_sdk.rendering.theme import Style, Theme, points_per_unit, role_of, theme_for

_LEAST_SHARED_SIZE = 0.85


def typeset(
    layouts: Sequence[Layout],
    content: Mapping[str, Any],
    style: Style,
    filler: bool,
    read_files: bool = True,
) -> Iterator[Sheet]:
    """One sheet a layout. With `filler`, elements that have no content get some."""
    contents = _by_element(layouts, content, read_files)
    for number, layout in enumerate(layouts, 1):
        _check(layout)
        theme = theme_for(layout.doc_type, layout.width, layout.height, style)
        source = Filler(layout, theme, number) if filler else None
        yield typeset_page(layout, theme, contents, source, number)


def _check(layout: Layout) -> None:
    if not (0 < layout.width < math.inf and 0 < layout.height < math.inf):
        raise DataError(f"a page of {layout.width} x {layout.height} cannot be drawn")
    for box in layout:
        if not math.isfinite(box.x + box.y + box.width + box.height):
            raise DataError(f"element {box.id!r}: its position and size must be finite")


def _by_element(
    layouts: Sequence[Layout], content: Mapping[str, Any], read_files: bool
) -> dict[str, Content]:
    roles = {box.id: role_of(box.category) for layout in layouts for box in layout}
    contents: dict[str, Content] = {}
    for id, value in content.items():
        if id not in roles:
            raise DataError(f"content would be lost: {unknown_name('element id', str(id), roles)}")
        if value is not None:
            ids = part_ids(id, roles, content)
            with naming(id):
                parts = split(parse_content(value, roles[id], read_files), len(ids))
            contents.update(zip(ids, parts, strict=True))
    return contents


def typeset_page(
    layout: Layout, theme: Theme, contents: Mapping[str, Content], filler: Filler | None, number: int = 1
) -> Sheet:
    scale = points_per_unit(layout.width, layout.height)
    page = Rect(0, 0, layout.width * scale, layout.height * scale)
    boxes = [Rect(box.x * scale, box.y * scale, box.width * scale, box.height * scale) for box in layout]
    blocks = []
    for box, whole in zip(layout, boxes, strict=True):
        role = role_of(box.category)
        content = contents.get(box.id)
        # A picture may bleed off the page; text there would be cut.
        bleeds = isinstance(content, Photo) and theme.crop
        frame = whole if bleeds else whole.within(page)
        block = Block(box, frame, [])
        with naming(box.id):
            if content is not None:
                block.marks = _fitted(content, frame, theme, role)
            elif filler:
                block.marks = filler.fill(role, _clear_of(boxes, frame, theme.size))
                for face, lines in groupby(block.lines(), lambda line: line.type.face):
                    check_drawable("".join(line.text for line in lines), face)
            elif role == "page_number":
                block.marks = _page_number(number, frame, theme)
        blocks.append(block)
    _even_out([block for block in blocks if isinstance(contents.get(block.box.id), Prose)], theme)
    _lift_from_pictures(blocks, theme)
    return Sheet(page.width, page.height, theme.paper, blocks)


def _clear_of(neighbours: list[Rect], frame: Rect, em: float) -> Rect:
    """The frame, drawn back from neighbours that all but touch its right or bottom edge."""
    left, top, right, bottom = frame.x, frame.y, frame.right, frame.bottom
    width, height = frame.width, frame.height
    for x, y, wide, tall in neighbours:
        if abs(x - right) < em and y < bottom - 1 and y + tall > top + 1:
            width = min(width, x - left - em)
        elif abs(y - bottom) < em and x < right - 1 and x + wide > left + 1:
            height = min(height, y - top - 0.6 * em)
    return Rect(left, top, max(width, 0.85 * frame.width), max(height, 0.85 * frame.height))


def _page_number(number: int, frame: Rect, theme: Theme) -> list[Mark]:
    text = fit_text([Paragraph(str(number))], frame, theme.type("page_number")._replace(align="center"), 1)
    return [text] if text else []


def check_content(content: Prose | Rows, theme: Theme, role: str) -> None:
    """Raises unless the fonts can draw every character."""
    if isinstance(content, Prose):
        check_drawable("".join(p.marker + p.text for p in content.paragraphs), theme.type(role).face)
    else:
        for rows, face in (content.cells[:1], theme.display.bold), (content.cells[1:], theme.display.regular):
            check_drawable("".join(cell for row in rows for cell in row).replace("\n", ""), face)


def _fitted(content: Content, frame: Rect, theme: Theme, role: str) -> list[Mark]:
    if isinstance(content, Prose) and not content.paragraphs:
        return []
    if min(frame.width, frame.height) <= 0:
        raise DataError("its box has no area on the page")
    if isinstance(content, Photo):
        return [content.placed(frame, theme.crop)]
    check_content(content, theme, role)
    mark: Mark | None
    if isinstance(content, Rows):
        mark, what = fit_table(content.cells, frame, theme), f"a table of {len(content.cells)} rows"
    else:
        mark = fit_text(content.paragraphs, frame, theme.type(role), theme.min_size)
        what = f"text of {sum(len(p.text) for p in content.paragraphs):,} characters"
    if mark is None:
        raise DataError(
            f"{what} does not fit its box of {frame.width:.0f} x {frame.height:.0f} points, even at "
            f"{theme.min_size:g} point; shorten it, lower min_size, or size the box with measure()"
        )
    return [mark]


def _even_out(blocks: list[Block], theme: Theme) -> None:
    """Gives texts of one category one size where a few had to shrink a little, since differences show."""
    groups: defaultdict[str, list[tuple[Block, Text]]] = defaultdict(list)
    for block in blocks:
        role = role_of(block.box.category)
        for text in block.marks:
            if isinstance(text, Text) and text.type.size >= _LEAST_SHARED_SIZE * theme.type(role).size:
                groups[role].append((block, text))
    for group in groups.values():
        size = min(text.type.size for _, text in group)
        for block, text in group:
            if text.type.size > size:
                block.marks = [set_text(text.paragraphs, text.frame, text.type._replace(size=size)) or text]


def _lift_from_pictures(blocks: list[Block], theme: Theme) -> None:
    """Puts a panel of paper behind anything that lies over a picture, to keep it legible."""
    pictures = [mark.frame for block in blocks for mark in block.marks if isinstance(mark, Picture)]
    for block in blocks:
        on_picture = any(overlap(block.frame, picture) for picture in pictures)
        if on_picture and not any(isinstance(m, Picture) for m in block.marks) and (ink := block.bounds()):
            border = -0.4 * theme.size
            block.panel = Shape(ink.inset(border, border).corners(), theme.paper)
