"""ALTO 2, 3 and 4. Boxes and page share the file's `MeasurementUnit`, so nothing is converted."""

from collections.abc import Iterator
from pathlib import Path

from odl_sdk.categories import parent_of
from odl_sdk.dataset.formats.draft import Bbox, Draft, Size, union
from odl_sdk.dataset.formats.images import named_image
from odl_sdk.dataset.formats.parsing import Element, by_reference, inside, numbers, outline, tag
from odl_sdk.dataset.formats.vocabulary import category_of
from odl_sdk.errors import DataError
from odl_sdk.pages import Region

_KINDS = {
    "TextBlock": "text",
    "Illustration": "image",
    "GraphicalElement": "separator",
    "ComposedBlock": "text",
}
_MARGINS = {"TopMargin": "header", "BottomMargin": "footer"}
_BOX = ("HPOS", "VPOS", "WIDTH", "HEIGHT")


def read(path: Path, root: Element) -> Iterator[Draft]:
    pages = root.findall("{*}Layout/{*}Page")
    if not pages:
        raise DataError("alto holds no Layout with a Page")
    labels = {label.get("ID", ""): label.get("LABEL", "") for label in root.iterfind("{*}Tags/*")}
    listed = root.iterfind("{*}ReadingOrder//{*}OrderedGroup/{*}ElementRef")
    references = [name for member in listed for name in member.get("REF", "").split()]
    image = named_image(path, root.findtext("{*}Description/{*}sourceImageInformation/{*}fileName"))
    for number, page in enumerate(pages, 1):
        blocks = [found for space in page for found in _blocks(space, labels)]
        regions = {block: Region(category, box) for block, category in blocks if (box := _box(block))}
        ordered, loose = by_reference(regions, references or _chain(list(regions)), "ID")
        notes = ["blocks left out: neither they nor their lines have a position"] * (
            len(blocks) - len(regions)
        )
        alone = len(pages) == 1
        yield Draft(
            _size(page),
            ordered,
            loose,
            number=None if alone else number,
            image=image if alone else None,
            notes=notes,
        )


def _blocks(parent: Element, labels: dict[str, str]) -> Iterator[tuple[Element, str]]:
    for block in parent:
        if default := _KINDS.get(tag(block)):
            names = [labels.get(reference, "") for reference in block.get("TAGREFS", "").split()]
            default = _MARGINS.get(tag(parent), default) if default == "text" else default
            category = category_of(*names, block.get("TYPE", ""), default=default)
            # A composed block is one region if it is a table or a picture; else it only groups others.
            whole = tag(block) != "ComposedBlock" or parent_of(category) in ("table", "image")
            yield from ([] if whole else list(_blocks(block, labels))) or [(block, category)]


def _box(element: Element) -> Bbox | None:
    """Position is optional on a block: its outline or its content then gives it."""
    with inside(element):
        if all(name in element.attrib for name in _BOX):
            x, y, width, height = numbers(element, *_BOX)
            if min(width, height) < 0:
                raise DataError("WIDTH or HEIGHT is negative")
            return x, y, width, height
        polygon = element.find("{*}Shape/{*}Polygon")
        if polygon is not None:
            return outline(polygon.get("POINTS", ""))
    parts = [box for part in element if (box := _box(part))]
    return union(parts) if parts else None


def _size(page: Element) -> Size:
    """Size is optional on a page: its margins and print space then span it."""
    spaces = [] if "WIDTH" in page.attrib else [box for space in page if (box := _box(space))]
    with inside(page):
        width, height = union([(0, 0, 0, 0), *spaces])[2:] if spaces else numbers(page, "WIDTH", "HEIGHT")
    return width, height


def _chain(blocks: list[Element]) -> list[str]:
    """The order that `IDNEXT` links give."""
    following = {block.get("ID", ""): block.get("IDNEXT", "") for block in blocks if block.get("IDNEXT")}
    followers = set(following.values())
    order = []
    for name in [name for name in following if name not in followers]:
        while name:
            order.append(name)
            name = following.pop(name, "")
    return order
