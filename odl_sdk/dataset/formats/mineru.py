"""MinerU's middle file, and its content list."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import msgspec

from odl_sdk.dataset.formats.draft import Bbox, Draft, Size, bounds, header_or_footer, scaled
from odl_sdk.dataset.formats.parsing import parse_json
from odl_sdk.dataset.formats.vocabulary import category_of
from odl_sdk.errors import DataError
from odl_sdk.pages import Positive, Region

PageIndex = Annotated[int, msgspec.Meta(ge=0)]
_BY_PRODUCTS = ("_content_list.json", "_origin.pdf", "_layout.pdf", "_span.pdf", "_spans.pdf")
_LIST_SCALE = 1000


class _Block(msgspec.Struct):
    type: str
    bbox: Bbox
    level: int | None = None
    blocks: list["_Block"] = []


class _Page(msgspec.Struct):
    page_idx: PageIndex
    page_size: tuple[Positive, Positive]
    para_blocks: list[_Block] = []
    preproc_blocks: list[_Block] = []
    discarded_blocks: list[_Block] = []


class _Middle(msgspec.Struct):
    pdf_info: list[_Page]


class _Entry(msgspec.Struct):
    type: str
    bbox: Bbox
    page_idx: PageIndex
    text_level: int | None = None


def middle_file_of(path: Path) -> Path | None:
    """Where the middle file would lie, if `path` is named like another output of the same run."""
    ending = next((ending for ending in _BY_PRODUCTS if path.name.endswith(ending)), None)
    return path.with_name(path.name.removesuffix(ending) + "_middle.json") if ending else None


def read_middle(path: Path, text: str) -> Iterator[Draft]:
    for page in parse_json(text, _Middle).pdf_info:
        body = [region for block in page.para_blocks or page.preproc_blocks for region in _regions(block)]
        furniture = [_furniture(block, page.page_size[1]) for block in page.discarded_blocks]
        yield Draft(page.page_size, body, furniture, number=page.page_idx + 1)


def read_content_list(path: Path, text: str) -> Iterator[Draft]:
    sizes = _page_sizes(middle_file_of(path))
    drafts: dict[int, Draft] = {}
    for index, entry in enumerate(parse_json(text, list[_Entry])):
        if max(entry.bbox) > 1.05 * _LIST_SCALE:
            raise DataError(
                f"entry {index}: bbox is not on the 0 to {_LIST_SCALE} scale; import the middle file"
            )
        draft = drafts.setdefault(entry.page_idx, Draft(sizes.get(entry.page_idx), number=entry.page_idx + 1))
        width, height = draft.size or (1, 1)
        box = scaled(bounds(entry.bbox), width / _LIST_SCALE, height / _LIST_SCALE)
        category = _heading(entry.text_level) if entry.text_level else category_of(entry.type)
        category = header_or_footer(box, height) if entry.type == "discarded" else category
        # Furniture is listed after the body, wherever it lies.
        furniture = category in ("header", "footer", "page_number")
        (draft.loose if furniture else draft.ordered).append(Region(category, box))
    return (drafts[index] for index in sorted(drafts))


def _page_sizes(middle: Path | None) -> dict[int, Size]:
    if middle is None or not middle.is_file():
        return {}
    try:
        pages = parse_json(middle.read_text(encoding="utf-8-sig"), _Middle).pdf_info
    except DataError as error:
        raise DataError(f"its page sizes are in {middle.name}: {error}") from error
    return {page.page_idx: page.page_size for page in pages}


def _heading(level: int | None) -> str:
    return "title" if level == 1 else "heading"


def _regions(block: _Block) -> list[Region]:
    """A picture or table comes as its body, captions and footnotes; a list stays whole."""
    if block.blocks and block.type != "list":
        return [region for part in block.blocks for region in _regions(part)]
    category = _heading(block.level) if block.type == "title" else category_of(block.type)
    return [Region(category, bounds(block.bbox))]


def _furniture(block: _Block, page_height: float) -> Region:
    box = bounds(block.bbox)
    return Region(
        header_or_footer(box, page_height) if block.type == "discarded" else category_of(block.type), box
    )
