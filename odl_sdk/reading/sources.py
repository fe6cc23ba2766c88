"""What a caller may give as a document, as pages of words and as pictures."""

import itertools
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
from PIL import Image

from odl_sdk.errors import DataError
from odl_sdk.files import PathLike
from odl_sdk.reading.images import pictures, recognised
from odl_sdk.reading.pdf import pdf_pages, pdf_picture
from odl_sdk.reading.words import WordPage, checked_page

PageLike = PathLike | Mapping[str, Any]


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except DataError as error:
        raise DataError(f"{name}: {error}") from error


@dataclass(frozen=True)
class Source:
    """A document's bytes. Sources with the same bytes are equal, wherever they came from."""

    data: bytes = field(repr=False)
    format: str
    name: str = field(compare=False)

    @classmethod
    def of(cls, page: PageLike) -> "Source":
        if isinstance(page, Mapping):
            return cls(msgspec.json.encode(checked_page(dict(page))), "words", "the page")
        if not isinstance(page, str | os.PathLike):
            raise DataError(
                f"a page is the path of a PDF or an image, or a dict of words; not a {type(page).__name__}"
            )
        try:
            data = Path(page).read_bytes()
        except (OSError, ValueError) as error:
            raise DataError(f"cannot read the file: {error}") from error
        if not data:
            raise DataError(f"{page}: the file is empty")
        other = "words" if Path(page).suffix.lower() == ".json" else "image"
        return cls(data, "pdf" if b"%PDF-" in data[:1024] else other, str(page))

    def pages(self) -> list[WordPage]:
        with _naming(self.name):
            if self.format == "words":
                try:
                    return [checked_page(json.loads(self.data))]
                except (json.JSONDecodeError, UnicodeError, RecursionError) as error:
                    raise DataError(f"not valid JSON: {error}") from error
            if self.format == "pdf":
                pages = list(pdf_pages(self.data))
            else:
                pages = [recognised(picture, *picture.size) for picture in pictures(self.data)]
            if not any(page.words for page in pages):
                raise DataError("the document is empty: no text was found in it")
            return pages

    def picture(self, index: int) -> Image.Image | None:
        """How a page looks, unless only its words were given."""
        if self.format == "image":
            return next(itertools.islice(pictures(self.data), index, None))
        return pdf_picture(self.data, index) if self.format == "pdf" else None
