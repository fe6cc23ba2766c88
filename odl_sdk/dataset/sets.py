"""Reading a set of pages to look at: labelled ones, or a model's."""

import re
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

from msgspec.structs import replace

from odl_sdk.errors import DataError
from odl_sdk.evaluation.layout_files import read_layouts
from odl_sdk.files import PathLike
from odl_sdk.pages import Page, page_files, read_pages


def rereadable_files(*paths: PathLike) -> list[Path]:
    """The files of a set that will be read twice, which a pipe cannot be."""
    files = page_files(paths)
    for file in files:
        if not file.is_file():
            raise DataError(f"{file}: {'not a regular file' if file.exists() else 'no such file or folder'}")
    return files


def read_set(*paths: PathLike) -> Iterator[Page]:
    """Pages whose images can be found from any folder. Generated layouts are numbered from 1."""
    numbers = map(str, count(1))
    for file in rereadable_files(*paths):
        if not _starts_with_page(file):
            yield from (Page.from_layout(layout, next(numbers)) for layout in read_layouts(file))
            continue
        folder = file.absolute().parent
        for page in read_pages(file):
            yield replace(page, image=str(folder / page.image)) if page.image else page


def set_names(paths: Sequence[PathLike]) -> list[str]:
    """Short names, or the paths as given where short ones would clash."""
    names = [re.sub(r"(?i)\.jsonl(\.gz)?$", "", Path(path).resolve().name) for path in paths]
    return names if len(set(names)) == len(names) else [str(path) for path in paths]


def _starts_with_page(file: Path) -> bool:
    try:
        next(read_pages(file), None)
    except DataError:
        return False
    return True
