"""Docling's JSON documents."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import msgspec

from odl_sdk.dataset.formats.draft import Draft, bounds, header_or_footer
from odl_sdk.dataset.formats.parsing import parse_json
from odl_sdk.dataset.formats.vocabulary import category_of
from odl_sdk.errors import DataError
from odl_sdk.pages import Positive, Region


class _Reference(msgspec.Struct):
    target: str = msgspec.field(name="$ref")


class _Box(msgspec.Struct, rename={"left": "l", "top": "t", "right": "r", "bottom": "b"}):
    left: float
    top: float
    right: float
    bottom: float
    coord_origin: Literal["TOPLEFT", "BOTTOMLEFT"] = "TOPLEFT"


class _Place(msgspec.Struct):
    page_no: int
    bbox: _Box


class _Item(msgspec.Struct):
    self_ref: str
    label: str = ""
    content_layer: str = "body"
    children: list[_Reference] = []
    prov: list[_Place] = []


class _Size(msgspec.Struct):
    width: Positive
    height: Positive


class _Page(msgspec.Struct):
    size: _Size


class _Document(msgspec.Struct):
    body: _Item
    pages: dict[int, _Page] = {}
    groups: list[_Item] = []
    texts: list[_Item] = []
    pictures: list[_Item] = []
    tables: list[_Item] = []
    key_value_items: list[_Item] = []
    form_items: list[_Item] = []


def read(path: Path, text: str) -> Iterator[Draft]:
    document = parse_json(text, _Document)
    if not document.pages:
        raise DataError("this docling document has no pages, so no layout")
    sizes = {number: page.size for number, page in sorted(document.pages.items())}
    drafts = {number: Draft((size.width, size.height), number=number) for number, size in sizes.items()}
    for item, ordered in _items(document):
        # A paragraph that runs on into another column or page has a place in each.
        for place in item.prov:
            if place.page_no not in drafts:
                raise DataError(f"{item.self_ref} lies on page {place.page_no}, which is not in `pages`")
            draft = drafts[place.page_no]
            (draft.ordered if ordered else draft.loose).append(
                _region(item, place.bbox, sizes[place.page_no].height)
            )
    return iter(drafts.values())


def _items(document: _Document) -> Iterator[tuple[_Item, bool]]:
    """The body's tree in reading order, then the items outside it."""
    lists = (document.groups, document.texts, document.pictures, document.tables)
    others = (*document.key_value_items, *document.form_items)
    unseen = {item.self_ref: item for items in (*lists, others) for item in items}
    stack = [(document.body, False)]
    while stack:
        item, in_figure = stack.pop()
        # A picture's labels and a table's cells are parts of it, unlike its captions and footnotes.
        if not in_figure or item.label in ("caption", "footnote"):
            yield item, item.content_layer != "furniture"
        in_figure = in_figure or (bool(item.prov) and item.label in ("picture", "chart", "table"))
        children = [unseen.pop(child.target) for child in item.children if child.target in unseen]
        stack += [(child, in_figure) for child in reversed(children)]
    yield from ((item, False) for item in unseen.values())


def _region(item: _Item, edges: _Box, page_height: float) -> Region:
    top, bottom = edges.top, edges.bottom
    if edges.coord_origin == "BOTTOMLEFT":
        top, bottom = page_height - top, page_height - bottom
    box = bounds((edges.left, top, edges.right, bottom))
    category = category_of(item.label)
    furniture = category == "text" and item.content_layer == "furniture"
    return Region(header_or_footer(box, page_height) if furniture else category, box)
