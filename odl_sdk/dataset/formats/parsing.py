"""JSON and XML, parsed safely and with the line of any fault."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TypeVar

import msgspec
from lxml import etree

from odl_sdk.dataset.formats.draft import Bbox, bounds, number
from odl_sdk.errors import DataError
from odl_sdk.pages import Region

T = TypeVar("T")
Element = etree._Element


def parse_json(text: str, shape: type[T]) -> T:
    try:
        # Not strict: converters write 7 as 7.0 or "7".
        return msgspec.json.decode(text, type=shape, strict=False)
    except msgspec.ValidationError as error:
        raise DataError(str(error)) from error
    except msgspec.DecodeError as error:
        offset = re.search(r"\(byte (\d+)\)", str(error))
        line = text.encode()[: int(offset[1]) if offset else None].rstrip().count(b"\n") + 1
        raise DataError(f"line {line}: {error}") from error


def parse_xml(data: bytes) -> Element:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        raise DataError(f"line {error.lineno}: bad XML: {error.msg.split(', line ')[0]}") from error
    doctype = root.getroottree().docinfo.internalDTD
    if doctype is not None and (doctype.entities() or next(root.iter(etree.Entity), None) is not None):
        raise DataError("XML entities are refused: remove the DOCTYPE and write their text out")
    return root


def tag(element: Element) -> str:
    """The name without its namespace, which changes with a schema's version."""
    return str(element.tag).rpartition("}")[2]


@contextmanager
def inside(element: Element) -> Iterator[None]:
    """Says where a fault in the block lies."""
    try:
        yield
    except DataError as error:
        raise DataError(f"line {element.sourceline}: {tag(element)}: {error}") from error


def numbers(element: Element, *attributes: str) -> list[float]:
    return [number(element.get(name), name) for name in attributes]


def outline(points: str) -> Bbox:
    """The box round `x,y x,y` or `x y x y`."""
    return bounds([number(text, "a coordinate") for text in points.replace(",", " ").split()])


def by_reference(
    regions: Mapping[Element, Region], references: Sequence[str], id_attribute: str
) -> tuple[list[Region], list[Region]]:
    """The regions that the references name, in their order, and the rest. A part stands for its region."""
    owners = {part.get(id_attribute): element for element in regions for part in element.iter()}
    named = dict.fromkeys(owners[reference] for reference in references if reference in owners)
    rest = [region for element, region in regions.items() if element not in named]
    return [regions[element] for element in named], rest
