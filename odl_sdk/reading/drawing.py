"""A page with an answer's area marked on it."""

from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageFont

from odl_sdk.reading.words import WordPage

_PIXELS = 1400
_MARKER, _OUTLINE = (255, 214, 0, 70), (214, 69, 65)


def words_picture(page: WordPage) -> Image.Image:
    """A stand-in for a page of which only the words are known."""
    scale = _PIXELS / max(page.width, page.height)
    picture = Image.new(
        "RGB", (max(1, round(page.width * scale)), max(1, round(page.height * scale))), "white"
    )
    draw, sample = ImageDraw.Draw(picture), ImageFont.load_default(100)
    for word in page.words:
        x, y, width, height = (length * scale for length in word.bbox)
        text = " ".join(word.text.split())
        size = min(height, 100 * width / max(sample.getlength(text), 1), 200)
        draw.text(
            (x, y + height / 2), text, "black", ImageFont.load_default(max(4, round(size))), anchor="lm"
        )
    return picture


def mark(picture: Image.Image, page: WordPage, area: Sequence[float]) -> None:
    x, y, width, height = (length * picture.width / page.width for length in area)
    pen = max(2, max(picture.size) // 500)
    corners = (x - 2 * pen, y - 2 * pen, x + width + 2 * pen, y + height + 2 * pen)
    ImageDraw.Draw(picture, "RGBA").rectangle(corners, _MARKER, _OUTLINE, pen)
