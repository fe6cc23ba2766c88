"""Pictures of layouts as labelled, coloured boxes."""

import math
import re
from collections.abc import Sequence
from html import escape

from PIL import Image, ImageDraw, ImageFont

from odl_sdk.categories import parent_of
from odl_sdk.layout import Box, Layout

_COLOURS = {
    "text": (74, 120, 181),
    "title": (214, 69, 65),
    "image": (56, 158, 104),
    "table": (226, 150, 40),
    "caption": (150, 96, 190),
    "formula": (32, 164, 180),
    "furniture": (128, 128, 128),
}
_OPACITY = 0.3
_LABEL_SIZE = 11
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _holds_label(box: Box, scale: float) -> bool:
    return box.height * scale >= _LABEL_SIZE + 2 and box.width * scale >= 7 * len(box.category) + 4


def _xml(text: str) -> str:
    return escape(NOT_IN_XML.sub("\ufffd", text))


def svg(layout: Layout, size: int = 1000) -> str:
    """An SVG document whose longer side is `size` pixels."""
    scale = size / max(layout.width, layout.height)
    width, height = layout.width * scale, layout.height * scale
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}" height="{height:g}" '
        f'viewBox="0 0 {width:g} {height:g}" font-family="sans-serif" font-size="{_LABEL_SIZE}">',
        f'<rect width="{width:g}" height="{height:g}" fill="white" stroke="#ccc"/>',
    ]
    for box in layout.elements:
        colour = f"rgb{_COLOURS[parent_of(box.category)]}"
        x, y = box.x * scale, box.y * scale
        parts.append(
            f'<rect x="{x:g}" y="{y:g}" width="{box.width * scale:g}" height="{box.height * scale:g}" '
            f'fill="{colour}" fill-opacity="{_OPACITY}" stroke="{colour}">'
            f"<title>{_xml(box.id)}</title></rect>"
        )
        if _holds_label(box, scale):
            parts.append(f'<text x="{x + 3:g}" y="{y + _LABEL_SIZE:g}">{_xml(box.category)}</text>')
    return "\n".join([*parts, "</svg>"])


def image(layout: Layout, size: int = 1000, labels: bool = True) -> Image.Image:
    """A bitmap whose longer side is `size` pixels."""
    scale = size / max(layout.width, layout.height)
    pixels = max(1, round(layout.width * scale)), max(1, round(layout.height * scale))
    picture = Image.new("RGB", pixels, "white")
    draw = ImageDraw.Draw(picture, "RGBA")
    font = ImageFont.load_default(_LABEL_SIZE)
    for box in layout.elements:
        colour = _COLOURS[parent_of(box.category)]
        x, y = box.x * scale, box.y * scale
        corners = (x, y, x + box.width * scale, y + box.height * scale)
        draw.rectangle(corners, fill=(*colour, round(255 * _OPACITY)), outline=colour)
        if labels and _holds_label(box, scale):
            draw.text((x + 3, y), box.category, fill="black", font=font)
    return picture


def contact_sheet(layouts: Sequence[Layout], columns: int = 8, size: int = 240) -> Image.Image:
    """Small pictures of many layouts, in rows."""
    pictures = [image(layout, size, labels=False) for layout in layouts]
    border = 8
    step_x = max(picture.width for picture in pictures) + border
    step_y = max(picture.height for picture in pictures) + border
    columns = min(columns, len(pictures))
    rows = math.ceil(len(pictures) / columns)
    sheet = Image.new("RGB", (columns * step_x + border, rows * step_y + border), (222, 224, 228))
    for index, picture in enumerate(pictures):
        sheet.paste(picture, (border + index % columns * step_x, border + index // columns * step_y))
    return sheet
