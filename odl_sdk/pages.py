"""The corpus format: labelled pages as JSON lines, plain or gzipped."""

import gzip
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import msgspec

from odl_sdk.errors import DataError
from odl_sdk.files import PathLike, replacing
from odl_sdk.layout import Box, Layout

Positive = Annotated[float, msgspec.Meta(gt=0)]


class Region(msgspec.Struct, gc=False):
    """One labelled element: `bbox` is x, y, width and height in the page's unit."""

    category: str
    bbox: tuple[float, float, float, float]


class Page(msgspec.Struct, kw_only=True, omit_defaults=True):
    """A labelled page. `doc` names the document it is from, which splits keep together."""

    id: str
    source: str = ""
    doc: str = ""
    doc_type: str
    width: Positive
    height: Positive
    ordered: bool = False
    size_known: bool = True
    image: str | None = None
    elements: list[Region]

    def to_layout(self) -> Layout:
        boxes = [Box(f"e{i}", region.category, *region.bbox) for i, region in enumerate(self.elements)]
        return Layout(self.doc_type, self.width, self.height, 0, boxes)

    @classmethod
    def from_layout(cls, layout: Layout, id: str) -> "Page":
        regions = [Region(box.category, (box.x, box.y, box.width, box.height)) for box in layout.elements]
        size = layout.width, layout.height
        return cls(
            id=id, doc_type=layout.doc_type, width=size[0], height=size[1], ordered=True, elements=regions
        )


def page_files(paths: Iterable[PathLike]) -> list[Path]:
    """The given files, and the `.jsonl` and `.jsonl.gz` files directly inside the given folders."""
    files: list[Path] = []
    for path in map(Path, paths):
        if not path.is_dir():
            files.append(path)
        elif inside := sorted(p for p in path.iterdir() if p.name.lower().endswith((".jsonl", ".jsonl.gz"))):
            files += inside
        else:
            raise DataError(f"{path}: holds no .jsonl or .jsonl.gz file")
    return files


def read_pages(*paths: PathLike) -> Iterator[Page]:
    """Streams the pages of files and folders. A bad line is a DataError that names it."""
    decoder = msgspec.json.Decoder(Page)
    for path in page_files(paths):
        opener = gzip.open if path.suffix.lower() == ".gz" else open
        number = 0
        try:
            with opener(path, "rt", encoding="utf-8-sig") as lines:
                for number, line in enumerate(lines, 1):  # noqa: B007
                    if line.strip():
                        yield decoder.decode(line)
        except msgspec.DecodeError as error:
            raise DataError(f"{path}, line {number}: not a page: {error}") from error
        except (OSError, EOFError, UnicodeError, zlib.error) as error:
            raise DataError(f"{path}: {error}") from error


def write_pages(pages: Iterable[Page], path: PathLike) -> int:
    """Writes all the pages or, on any failure, nothing. Returns how many there were."""
    encoder = msgspec.json.Encoder()
    count = 0
    with replacing(path) as scratch:
        opener = gzip.open if scratch.suffix.lower() == ".gz" else open
        with opener(scratch, "wb") as file:
            for page in pages:
                file.write(encoder.encode(page) + b"\n")
                count += 1
    return count
