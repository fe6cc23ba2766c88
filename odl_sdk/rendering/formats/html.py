"""One self-contained HTML file: headings, paragraphs, tables and pictures, with no script."""

import io
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from odl_sdk.rendering.fonts import Face
from odl_sdk.rendering.marks import Block, Colour, Line, Picture, Rect, Shape, Sheet, Table, Text
from odl_sdk.rendering.theme import role_of
from odl_sdk.wireframe import _xml as escaped

_CSS = """
body { margin: 0; padding: 16px 0; background: #d6d8dc }
section { position: relative; overflow: hidden; margin: 0 auto 16px; box-shadow: 0 1px 6px #0004 }
section * { margin: 0; padding: 0; font-weight: normal }
section, table { border-spacing: 0; print-color-adjust: exact }
section > div > *, span { position: absolute; left: 0; top: 0 }
span { white-space: pre; line-height: 0; font-kerning: none; font-variant-ligatures: none;
  text-rendering: geometricPrecision }
svg { overflow: visible; stroke-linejoin: round; pointer-events: none }
@media print { body { padding: 0; background: none }
  section { margin: 0; box-shadow: none; break-inside: avoid } }
"""
_TAGS = {"title": "h1", "heading": "h2"}


def _hex(colour: Colour | None) -> str:
    return f"#{bytes(colour).hex()}" if colour else "none"


def _place(frame: Rect) -> str:
    return "left:{:.2f}pt;top:{:.2f}pt;width:{:.2f}pt;height:{:.2f}pt".format(*frame)


def _line(line: Line) -> str:
    stretch = f";word-spacing:{line.stretch:.3f}pt" if line.stretch else ""
    top = line.baseline - line.type.face.middle * line.type.size
    # The trailing space keeps words apart when the text is copied.
    return f'<span style="left:{line.x:.2f}pt;top:{top:.2f}pt{stretch}">{escaped(line.text)} </span>'


def _text(text: Text, tag: str) -> str:
    type = text.type
    style = f"font:{type.size:.2f}pt {type.face.key};color:{_hex(type.colour)}"
    return f'<{tag} style="{style}">{"".join(map(_line, text.lines))}</{tag}>'


def _shapes(shapes: Sequence[Shape]) -> str:
    parts = []
    for shape in shapes:
        points = " ".join(f"{x:.2f},{y:.2f}" for x, y in shape.points)
        paint = f'fill="{_hex(shape.fill)}" stroke="{_hex(shape.stroke)}" stroke-width="{shape.weight:.2f}"'
        parts.append(f'<{"polygon" if shape.fill else "polyline"} points="{points}" {paint}/>')
    return f'<svg width="75pt" height="75pt" viewBox="0 0 75 75" aria-hidden="true">{"".join(parts)}</svg>'


def _marks(block: Block) -> Iterator[str]:
    for _, run in groupby(block.marks, key=type):
        marks = list(run)
        if shapes := [mark for mark in marks if isinstance(mark, Shape)]:
            yield _shapes(shapes)
        for mark in marks:
            if isinstance(mark, Text):
                yield _text(mark, _TAGS.get(role_of(block.box.category), "p"))
            elif isinstance(mark, Picture):
                kind = "png" if mark.data.startswith(b"\x89PNG") else "jpeg"
                source = f"data:image/{kind};base64,{b64encode(mark.data).decode()}"
                yield f'<img alt="{escaped(block.box.id)}" style="{_place(mark.frame)}" src="{source}">'
            elif isinstance(mark, Table):
                yield _shapes(list(mark.shapes())) + "<table>"
                for number, row in enumerate(mark.cells):
                    yield f"<tr>{''.join(_text(cell, 'td' if number else 'th') for cell in row)}</tr>"
                yield "</table>"


def _section(sheet: Sheet) -> Iterator[str]:
    size = f"width:{sheet.width:.2f}pt;height:{sheet.height:.2f}pt"
    yield f'<section style="{size};background:{_hex(sheet.paper)}">'
    for block in sheet.painted():
        names = f'data-id="{escaped(block.box.id)}" data-category="{escaped(block.box.category)}"'
        yield f"<div {names}>{''.join(_marks(block))}</div>"
    yield "</section>"


def _font_rule(face: Face, characters: set[str]) -> str:
    data = face.data
    if not face.bundled:  # It may be huge, or a collection or have tables that a browser refuses.
        from fontTools import subset, ttLib

        font, file = ttLib.TTFont(io.BytesIO(data), fontNumber=0), io.BytesIO()
        options = subset.Options(layout_features=[], hinting=False)
        options.drop_tables += ["FFTM"]  # FontForge's time stamp, which would be dropped with a warning.
        subsetter = subset.Subsetter(options)
        subsetter.populate(text="".join(characters))
        subsetter.subset(font)
        font.save(file)
        data = file.getvalue()
    source = f"data:font/ttf;base64,{b64encode(data).decode()}"
    return f"@font-face {{ font-family: {face.key}; src: url({source}) }}"


def write(sheets: Sequence[Sheet], title: str) -> bytes:
    used: defaultdict[Face, set[str]] = defaultdict(set)
    for line in (line for sheet in sheets for block in sheet.blocks for line in block.lines()):
        used[line.type.face].update(line.text, " ")
    fonts = (_font_rule(face, characters) for face, characters in used.items())
    parts = [
        '<!DOCTYPE html>\n<html><head><meta charset="utf-8">',
        f"<title>{escaped(title)}</title><style>{_CSS}",
        f"@page {{ size: {sheets[0].width:.2f}pt {sheets[0].height:.2f}pt; margin: 0 }}",
        *fonts,
        "</style></head><body>",
        *(part for sheet in sheets for part in _section(sheet)),
        "</body></html>\n",
    ]
    return "\n".join(parts).encode()
