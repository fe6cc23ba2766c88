"""Grounded answers about a page: what it says, and where. Needs the `reading` extra."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path

from odl_sdk.errors import DataError, needs_extra
from odl_sdk.files import PathLike, replacing

with needs_extra("reading"):
    from odl_sdk.reading.document import Answer, Document
    from odl_sdk.reading.drawing import mark, words_picture
    from odl_sdk.reading.model import SHIPPED, load
    from odl_sdk.reading.sources import PageLike, Source

__all__ = ["Answer", "Document", "ask", "draw", "read"]


@lru_cache(maxsize=4)
def _read(source: Source, model: Path) -> Document:
    return Document(source.pages(), load(model))


def read(page: PageLike, *, model: PathLike | None = None) -> Document:
    """Reads a PDF, an image, or `{"width", "height", "words": [{"text", "bbox"}]}` in any word order.

    The last four documents are remembered by their content. `model` is a folder that training wrote.
    """
    return _read(Source.of(page), Path(model or SHIPPED).resolve())


def ask(
    page: PageLike,
    question: str,
    *,
    area: Sequence[float] | None = None,
    page_number: int | None = None,
    model: PathLike | None = None,
) -> Answer:
    """Answers a question about what `read` reads. To correct it, ask again with the right `area`."""
    return read(page, model=model).ask(question, area=area, page_number=page_number)


def draw(page: PageLike, answer: Answer, path: PathLike, *, model: PathLike | None = None) -> None:
    """Saves the answer's page, or else the first, with the area marked, as `.png` or `.jpg`."""
    if Path(path).suffix.lower() not in (".png", ".jpg", ".jpeg"):
        raise DataError(f"{path}: the marked page saves as .png or .jpg")
    if not isinstance(page, Mapping) and Path(path).exists() and Path(path).samefile(page):
        raise DataError(f"{path}: the marked page would replace the document itself")
    index = (answer.page_number or 1) - 1
    words = read(page, model=model).pages[index]
    picture = Source.of(page).picture(index) or words_picture(words)
    if answer.area:
        mark(picture, words, answer.area)
    with replacing(path) as scratch:
        picture.save(scratch)
