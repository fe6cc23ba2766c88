"""The words of a PDF, in points from the top-left corner of each page as it is shown."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from PIL import Image
from tqdm import tqdm

from odl_sdk.errors import DataError
from odl_sdk.reading.images import recognised
from odl_sdk.reading.words import Segment, WordPage
from odl_sdk.rendering.formats.pdf import LOCK

_PIXELS = 1800
_LINE_END_HYPHEN = {2: "-", 0xFFFE: "-"}
_FEWEST_WORDS = 10  # a scan often carries a few typed words, such as a stamp or a page number
Corners = tuple[float, float, float, float]


@contextmanager
def _opened(data: bytes) -> Iterator[pdfium.PdfDocument]:
    try:
        with LOCK, closing(pdfium.PdfDocument(data)) as document:
            document.init_forms()
            yield document
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise DataError("the PDF is encrypted; save a copy without its password") from error
        raise DataError(f"the PDF is damaged or has no pages: {error}") from error


def _page(document: pdfium.PdfDocument, index: int) -> pdfium.PdfPage:
    """A page on which what was typed into form fields has become ordinary text."""
    if document.formenv:
        with closing(document[index]) as page:
            page.flatten()
    return document[index]


def _upright(box: Corners, frame: Corners, rotation: int) -> Corners:
    """From PDF's left, bottom, right and top to the viewer's left, top, right and bottom."""
    left, top, right, bottom = box[0] - frame[0], frame[3] - box[3], box[2] - frame[0], frame[3] - box[1]
    width, height = frame[2] - frame[0], frame[3] - frame[1]
    for _ in range(rotation // 90):
        left, top, right, bottom, width, height = height - bottom, left, height - top, right, height, width
    return left, top, right, bottom


def _touch(one: Corners, other: Corners) -> bool:
    reach = min(one[3] - one[1], other[3] - other[1]) / 2
    return max(other[0] - one[2], one[0] - other[2]) <= reach and abs(one[3] - other[3]) <= 2 * reach


def _words(page: pdfium.PdfPage) -> Iterator[Segment]:
    frame, rotation = page.get_bbox(), page.get_rotation()
    runs: list[list[tuple[str, Corners]]] = [[]]
    with closing(page.get_textpage()) as text:
        for index in range(text.count_chars()):
            code = raw.FPDFText_GetUnicode(text, index)
            character = _LINE_END_HYPHEN.get(code, chr(code))
            if code == 0 or character.isspace():
                runs.append([])
                continue
            box = _upright(text.get_charbox(index, loose=True), frame, rotation)
            if runs[-1] and not _touch(runs[-1][-1][1], box):
                runs.append([])
            runs[-1].append((character, box))
    for run in filter(None, runs):
        lefts, tops, rights, bottoms = zip(*(box for _, box in run), strict=True)
        # PDFium gives a character beyond 16 bits as two halves.
        word = (
            "".join(character for character, _ in run)
            .encode("utf-16", "surrogatepass")
            .decode("utf-16", "replace")
        )
        yield Segment(word, (min(lefts), min(tops), max(rights) - min(lefts), max(bottoms) - min(tops)))


def _picture(page: pdfium.PdfPage) -> Image.Image:
    picture: Image.Image = page.render(scale=_PIXELS / max(page.get_size())).to_pil().convert("RGB")
    return picture


def _is_scan(page: pdfium.PdfPage, words: list[Segment]) -> bool:
    if len(words) >= _FEWEST_WORDS:
        return False
    width, height = page.get_size()
    frames = (image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    large = any((right - left) * (top - bottom) > width * height / 2 for left, bottom, right, top in frames)
    return large or (not words and any(True for _ in page.get_objects()))


def pdf_pages(data: bytes) -> Iterator[WordPage]:
    """Every page's words: from its text, or by OCR if it is a scan."""
    with _opened(data) as document:
        for index in tqdm(range(len(document)), "opening", unit="page", disable=None, delay=1, leave=False):
            with closing(_page(document, index)) as page:
                (width, height), words = page.get_size(), list(_words(page))
                yield (
                    recognised(_picture(page), width, height)
                    if _is_scan(page, words)
                    else WordPage(width, height, words)
                )


def pdf_picture(data: bytes, index: int) -> Image.Image:
    with _opened(data) as document, closing(_page(document, index)) as page:
        return _picture(page)
