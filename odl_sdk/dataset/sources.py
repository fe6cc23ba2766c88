"""Finding the files to import, and choosing each one's reader by its content."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from odl_sdk.dataset.formats import alto, coco, docling, mineru, page_xml, pdf, pptx, yolo
from odl_sdk.dataset.formats.draft import Draft
from odl_sdk.dataset.formats.parsing import parse_json, parse_xml, tag
from odl_sdk.errors import DataError
from odl_sdk.files import PathLike

FORMATS = "COCO, YOLO, PAGE-XML, ALTO, MinerU, docling JSON, PPTX or PDF"
# What reading a user's file may raise; a DataError and a UnicodeError are ValueErrors.
FAULTS = (ValueError, OSError, RecursionError)
_SUFFIXES = (".json", ".xml", ".alto", ".pdf", ".pptx", ".txt")
_JSON_TOP: Any = dict[str, msgspec.Raw] | list[msgspec.Raw]


@dataclass(frozen=True)
class Source:
    """A file to import."""

    path: Path
    name: str
    """Its path within the folder that the user gave, without the suffix."""
    asked_for: bool
    """Named by the user, so it may not be passed over."""
    class_names: yolo.Names | None = None


def find_sources(paths: Sequence[PathLike]) -> list[Source]:
    """Each file once. MinerU's by-products repeat the pages of its middle file, and give way to it."""
    sources: dict[Path, Source] = {}
    for given in paths:
        try:
            for source in _sources_at(Path(os.path.abspath(given))):  # noqa: PTH100 - labels may be links
                sources.setdefault(source.path, source)
        except FAULTS as error:
            raise DataError(f"{given}: {error}") from error
    return [
        source
        for path, source in sources.items()
        if source.asked_for or mineru.middle_file_of(path) not in sources
    ]


def _sources_at(path: Path) -> list[Source]:
    if path.is_dir():
        return list(_walk(path))
    if not path.is_file():
        raise DataError("no such file or folder")
    if path.suffix.lower() not in yolo.YAML_SUFFIXES:
        return [Source(path, path.stem, asked_for=True)]
    if not (names := yolo.names_in(path)):
        raise DataError("a YOLO data set's YAML needs `names`")
    labels = (source for source in _walk(yolo.root_of(path)) if source.path.suffix.lower() == ".txt")
    return [replace(source, class_names=names) for source in labels]


def _walk(root: Path) -> Iterator[Source]:
    def fail(error: OSError) -> None:
        raise error

    visited = set()
    for folder, folders, files in os.walk(root, onerror=fail, followlinks=True):
        if (real := Path(folder).resolve()) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(filter(_is_visible, folders))
        for path in (Path(folder, name) for name in sorted(filter(_is_visible, files))):
            suffix = path.suffix.lower()
            if suffix in _SUFFIXES and (suffix != ".txt" or yolo.is_label_file(path)):
                yield Source(path, path.relative_to(root).with_suffix("").as_posix(), asked_for=False)


def _is_visible(name: str) -> bool:
    """Leaves out hidden files, Office's lock files and the shadows in archives made on a Mac."""
    return not name.startswith((".", "~$", "__MACOSX"))


class Reader:
    """Reads sources, looking up YOLO's class names once a folder."""

    def __init__(self) -> None:
        self._names_near = cache(yolo.names_near)

    def drafts(self, source: Source) -> Iterator[Draft] | None:
        """The file's pages, or None if it is in none of our formats."""
        path = source.path
        match path.suffix.lower():
            case ".json":
                return _json_drafts(path)
            case ".xml" | ".alto":
                root = parse_xml(path.read_bytes())
                read = {"PcGts": page_xml.read, "alto": alto.read}.get(tag(root))
                return read(path, root) if read else None
            case ".txt":
                return yolo.read(path, source.class_names or self._names_near(path.parent))
            case ".pptx":
                return pptx.read(path)
            case ".pdf":
                return pdf.read(path)
        return None


def _json_drafts(path: Path) -> Iterator[Draft] | None:
    text = path.read_text(encoding="utf-8-sig")
    top = parse_json(text, _JSON_TOP)
    if isinstance(top, list):
        first = msgspec.json.decode(top[0]) if top else None
        return (
            mineru.read_content_list(path, text) if isinstance(first, dict) and "page_idx" in first else None
        )
    if "pdf_info" in top:
        return mineru.read_middle(path, text)
    if "schema_name" in top and "body" in top:
        return docling.read(path, text)
    return coco.read(path, text) if len(top.keys() & {"images", "annotations", "categories"}) > 1 else None
