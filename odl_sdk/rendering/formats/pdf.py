"""PDF, with real text and embedded fonts."""

import io
import threading
from collections.abc import Iterable

from reportlab import rl_config
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfgen.canvas import Canvas

from odl_sdk.rendering.marks import Colour, Line, Picture, Shape, Sheet

# reportlab keeps its settings and its fonts' read positions in globals, and PDFium is not thread-safe.
LOCK = threading.RLock()


def _rgb(colour: Colour) -> list[float]:
    return [channel / 255 for channel in colour]


def _draw_shape(canvas: Canvas, shape: Shape, height: float) -> None:
    path = canvas.beginPath()
    for index, (x, y) in enumerate(shape.points):
        (path.lineTo if index else path.moveTo)(x, height - y)
    if shape.fill:
        path.close()
        canvas.setFillColorRGB(*_rgb(shape.fill))
    if shape.stroke:
        canvas.setStrokeColorRGB(*_rgb(shape.stroke))
        canvas.setLineWidth(shape.weight)
    canvas.drawPath(path, stroke=bool(shape.stroke), fill=bool(shape.fill))


def _draw_lines(canvas: Canvas, lines: list[Line], height: float) -> None:
    text = canvas.beginText()
    type, stretch = None, None
    for line in lines:
        if line.type != type:
            type = line.type
            registerFont(type.face.font)
            text.setFont(type.face.key, type.size)
            text.setFillColorRGB(*_rgb(type.colour))
        if line.stretch != stretch:
            text.setWordSpace(stretch := line.stretch)
        text.setTextOrigin(line.x, height - line.baseline)
        text.textLine(line.text)  # Unlike textOut, this does not measure the line again.
    canvas.drawText(text)


def _draw_sheet(canvas: Canvas, sheet: Sheet) -> None:
    canvas.setPageSize((sheet.width, sheet.height))
    canvas.setLineJoin(1)
    canvas.setFillColorRGB(*_rgb(sheet.paper))
    canvas.rect(-2, -2, sheet.width + 4, sheet.height + 4, stroke=False, fill=True)
    for block in sheet.painted():
        lines = []
        for stroke in block.strokes():
            if isinstance(stroke, Picture):
                x, _, width, height = frame = stroke.frame
                image = ImageReader(io.BytesIO(stroke.data))
                canvas.drawImage(image, x, sheet.height - frame.bottom, width, height, mask="auto")
            elif isinstance(stroke, Shape):
                _draw_shape(canvas, stroke, sheet.height)
            else:
                lines.append(stroke)
        if lines:
            _draw_lines(canvas, lines, sheet.height)
    canvas.showPage()


def write(sheets: Iterable[Sheet], title: str = "", compress: bool = True) -> bytes:
    with LOCK:
        # ASCII85 only makes streams longer, and is the slowest step by far.
        saved, rl_config.useA85 = rl_config.useA85, False
        try:
            canvas = Canvas(io.BytesIO(), pageCompression=compress, invariant=True)
            canvas.setTitle(title)
            canvas.setAuthor("")
            canvas.setSubject("")
            canvas.setCreator("odl_sdk")
            for sheet in sheets:
                _draw_sheet(canvas, sheet)
            return bytes(canvas.getpdfdata())
        finally:
            rl_config.useA85 = saved
