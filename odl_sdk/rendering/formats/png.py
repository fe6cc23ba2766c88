"""Bitmaps, drawn by PDFium from the PDF so that the two cannot differ."""

from collections.abc import Sequence

import pypdfium2
from PIL import Image

from odl_sdk.errors import DataError
from odl_sdk.rendering.formats import pdf
from odl_sdk.rendering.marks import Sheet
from odl_sdk.rendering.pictures import encoded

MOST_PIXELS = 80_000_000
_DESK = (214, 216, 220)


def pixel_size(sheet: Sheet, height: int) -> tuple[int, int]:
    width = max(1, round(sheet.width * height / sheet.height))
    if width * height > MOST_PIXELS:
        raise DataError(f"a picture of {width} x {height} is past the limit of {MOST_PIXELS:,} pixels")
    return width, height


def raster(sheet: Sheet, height: int) -> Image.Image:
    """The sheet stretched over exactly `pixel_size(sheet, height)`."""
    size = pixel_size(sheet, height)
    raw = pypdfium2.raw
    with pdf.LOCK:
        document = pypdfium2.PdfDocument(pdf.write([sheet], compress=False))
        bitmap = pypdfium2.PdfBitmap.new_native(*size, raw.FPDFBitmap_BGR)
        try:
            page = document[0]
            raw.FPDF_RenderPageBitmap(bitmap, page, 0, 0, *size, 0, 0)
            image: Image.Image = bitmap.to_pil()
        finally:
            bitmap.close()
            document.close()
    return image


def write(sheets: Sequence[Sheet], height: int) -> bytes:
    """The pages one under another, each `height` pixels high."""
    width = max(pixel_size(sheet, height)[0] for sheet in sheets)
    gap = height // 60
    total = len(sheets) * (height + gap) - gap
    if width * total > MOST_PIXELS:
        raise DataError(
            f"{len(sheets)} pages in one PNG are past the limit of {MOST_PIXELS:,} pixels; "
            "put {page} in the file name for one file a page, or lower the height"
        )
    strip = Image.new("RGB", (width, total), _DESK)
    for index, sheet in enumerate(sheets):
        strip.paste(raster(sheet, height), (0, index * (height + gap)))
    return encoded(strip, lossy=False)
