"""An editable deck: text boxes that wrap, native tables, pictures and shapes."""

import io
from collections.abc import Sequence
from typing import Any

from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.oxml.ns import qn
from pptx.util import Emu

from odl_sdk.errors import DataError
from odl_sdk.rendering.fonts import family
from odl_sdk.rendering.formats import xml_safe
from odl_sdk.rendering.marks import Block, Colour, Mark, Picture, Rect, Shape, Sheet, Table, Text
from odl_sdk.rendering.tables import PADDING
from odl_sdk.rendering.text import fit_text
from odl_sdk.rendering.theme import role_of

_ALIGN = {
    "left": PP_ALIGN.LEFT,
    "center": PP_ALIGN.CENTER,
    "right": PP_ALIGN.RIGHT,
    "justify": PP_ALIGN.JUSTIFY,
}
_TITLE_ONLY, _BLANK = 5, 6
_NO_TABLE_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"
# With exact line spacing, this share of it lies above the first baseline.
_ABOVE_BASELINE = 0.8


def _emu(points: float) -> Emu:
    return Emu(round(points * 12_700))


def _child(parent: Any, tag: str, **attributes: str) -> Any:
    element = parent.makeelement(qn(tag), attributes)
    parent.append(element)
    return element


def _paint(fill: Any, colour: Colour | None) -> None:
    if colour:
        fill.solid()
        fill.fore_color.rgb = RGBColor(*colour)
    else:
        fill.background()


def _write_paragraphs(frame: Any, text: Text) -> None:
    type = text.type
    for number, source in enumerate(text.paragraphs):
        paragraph = frame.add_paragraph() if number else frame.paragraphs[0]
        paragraph.alignment = _ALIGN[type.align]
        paragraph.line_spacing = _emu(type.leading * type.size)
        paragraph.space_before = _emu(source.gap * type.size if number else 0)
        properties = paragraph._p.get_or_add_pPr()
        properties.set("marL", str(_emu(text.indent)))
        if source.marker:
            properties.set("indent", str(-_emu(text.indent)))
            _child(properties, "a:buFontTx")
        if len(source.marker) == 1:
            _child(properties, "a:buChar", char=source.marker)
        run = paragraph.add_run()
        run.text = f"{source.marker}\t{source.text}" if len(source.marker) > 1 else source.text
        run.font.name = xml_safe(type.face.office_name)
        run.font.size = _emu(max(1, type.size))
        run.font.bold, run.font.italic = type.face.bold, type.face.italic
        run.font.color.rgb = RGBColor(*type.colour)


def _fill_text_box(shape: Any, text: Text) -> Any:
    shape.left, shape.top, shape.width, shape.height = map(_emu, text.frame)
    frame, type = shape.text_frame, text.type
    frame.auto_size, frame.vertical_anchor = MSO_AUTO_SIZE.NONE, MSO_ANCHOR.TOP
    frame.word_wrap = True
    first = text.lines[0].baseline - text.frame.y
    frame.margin_top = _emu(first - _ABOVE_BASELINE * type.leading * type.size)
    frame.margin_bottom = 0
    # Editors round widths their own way; a little more room keeps a full line from wrapping sooner.
    room = -_emu(0.25 * type.size)
    frame.margin_left = room if type.align in ("center", "right") else 0
    frame.margin_right = 0 if type.align == "right" else room
    _write_paragraphs(frame, text)
    return shape


def _add_table(shapes: Any, table: Table) -> Any:
    shape = shapes.add_table(len(table.heights), len(table.widths), *map(_emu, table.frame))
    native = shape.table
    native._tbl.tblPr.find(qn("a:tableStyleId")).text = _NO_TABLE_STYLE
    for column, width in zip(native.columns, table.widths, strict=True):
        column.width = _emu(width)
    for number, row in enumerate(native.rows):
        row.height = _emu(table.heights[number])
        for cell, text in zip(row.cells, table.cells[number], strict=True):
            _write_paragraphs(cell.text_frame, text)
            # An empty cell would otherwise take the default size, and stretch its row.
            last = cell.text_frame.paragraphs[-1]._p
            _child(last, "a:endParaRPr", sz=str(round(100 * max(1, text.type.size))))
            padding = _emu(PADDING[0] * text.type.size)
            at_right = text.type.align == "right"
            cell.margin_left, cell.margin_right = (0, padding) if at_right else (padding, padding // 2)
            cell.margin_top = cell.margin_bottom = 0
            cell.vertical_anchor = MSO_ANCHOR.MIDDLE
            weights = table.upright_rule, table.upright_rule, table.rules[number], table.rules[number + 1]
            for side, weight in zip("LRTB", weights, strict=True):
                rule = _child(cell._tc.get_or_add_tcPr(), f"a:ln{side}", w=str(_emu(weight)))
                paint = _child(rule, "a:solidFill" if weight else "a:noFill")
                if weight:
                    _child(paint, "a:srgbClr", val=bytes(table.rule_colour).hex())
            _paint(cell.fill, table.fills[number])
    return shape


def _add_shape(shapes: Any, shape: Shape) -> Any:
    first, *rest = ((_emu(x), _emu(y)) for x, y in shape.points)
    native = shapes.build_freeform(*first).add_line_segments(rest, close=bool(shape.fill)).convert_to_shape()
    native._element.remove(native._element.find(qn("p:style")))  # The template's style has a shadow.
    _paint(native.fill, shape.fill)
    _paint(native.line.fill, shape.stroke)
    native.line.width = _emu(shape.weight)
    return native


def _add_mark(shapes: Any, mark: Mark) -> Any:
    if isinstance(mark, Text):
        if mark.type.face is family("hand").regular:  # No font that comes with PowerPoint has its widths.
            italic = mark.type._replace(face=family("serif").italic)
            mark = fit_text(mark.paragraphs, mark.frame, italic, 1) or mark
        return _fill_text_box(shapes.add_textbox(0, 0, 0, 0), mark)
    if isinstance(mark, Picture):
        return shapes.add_picture(io.BytesIO(mark.data), *map(_emu, mark.frame))
    return _add_table(shapes, mark) if isinstance(mark, Table) else _add_shape(shapes, mark)


def _title_of(block: Block) -> Text | None:
    if role_of(block.box.category) == "title" and len(block.marks) == 1 and isinstance(block.marks[0], Text):
        return block.marks[0]
    return None


def _add_slide(deck: Any, sheet: Sheet) -> None:
    title = next(filter(None, map(_title_of, sheet.blocks)), None)
    slide = deck.slides.add_slide(deck.slide_layouts[_TITLE_ONLY if title else _BLANK])
    _paint(slide.background.fill, sheet.paper)
    for block in sheet.painted():
        if not block.marks:
            continue
        if title and block.marks[0] is title:
            # The real title placeholder, for the outline view; moved up to its place in the painting order.
            shapes = [_fill_text_box(slide.shapes.title, title)]
            slide.shapes._spTree.append(shapes[0]._element)
        else:
            shapes = [_add_mark(slide.shapes, mark) for mark in block.marks]
        whole = shapes[0] if len(shapes) == 1 else slide.shapes.add_group_shape(shapes)
        whole.name = xml_safe(block.box.id)


def _resize(deck: Any, page: Rect) -> None:
    """Sets the slide size, and scales the template's placeholders so that slides added by hand fit too."""
    across, down = _emu(page.width) / deck.slide_width, _emu(page.height) / deck.slide_height
    for place in (
        place
        for owner in (deck.slide_master, *deck.slide_layouts)
        for place in owner._element.xpath(".//p:sp//a:xfrm")
    ):
        place.x, place.cx = round(place.x * across), round(place.cx * across)
        place.y, place.cy = round(place.y * down), round(place.cy * down)
    deck.slide_width, deck.slide_height = _emu(page.width), _emu(page.height)
    deck.element.sldSz.attrib.pop("type", None)


def write(sheets: Sequence[Sheet], title: str) -> bytes:
    page = Rect(0, 0, sheets[0].width, sheets[0].height)
    for number, sheet in enumerate(sheets, 1):
        if abs(sheet.width - page.width) + abs(sheet.height - page.height) > 1:
            raise DataError(
                f"the slides of a PPTX file are of one size, but page {number} differs from page 1"
            )
    if min(page.width, page.height) < 72:
        raise DataError("a PPTX slide is at least an inch on each side")
    deck = Presentation()
    _resize(deck, page)
    facts = deck.core_properties
    facts.title, facts.author, facts.last_modified_by, facts.comments = xml_safe(title), "", "", ""
    for sheet in sheets:
        _add_slide(deck, sheet)
    file = io.BytesIO()
    deck.save(file)
    return file.getvalue()
