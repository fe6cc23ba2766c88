"""PAGE-XML, from the 2010 schema to that of 2019."""

import re
from collections.abc import Iterator
from pathlib import Path

from odl_sdk.dataset.formats.draft import Bbox, Draft, bounds, number
from odl_sdk.dataset.formats.images import named_image
from odl_sdk.dataset.formats.parsing import Element, by_reference, inside, numbers, outline, tag
from odl_sdk.dataset.formats.vocabulary import category_of
from odl_sdk.errors import DataError
from odl_sdk.pages import Region

_KINDS = {
    "ImageRegion": "image",
    "GraphicRegion": "image",
    "MapRegion": "image",
    "MusicRegion": "image",
    "LineDrawingRegion": "diagram",
    "ChartRegion": "chart",
    "AdvertRegion": "advertisement",
    "TableRegion": "table",
    "MathsRegion": "formula",
    "ChemRegion": "formula",
    "SeparatorRegion": "separator",
    "NoiseRegion": "noise",
}
_CUSTOM_TYPE = re.compile(
    r"structure\s*\{[^}]*?type:\s*([^;}]+)"
)  # As Transkribus and eScriptorium write it.


def read(path: Path, root: Element) -> Iterator[Draft]:
    page = root.find("{*}Page")
    if page is None:
        raise DataError("PcGts holds no Page")
    with inside(page):
        width, height = numbers(page, "imageWidth", "imageHeight")
    # Regions inside regions, such as a table's cells, are parts of their parent.
    regions = {element: _region(element) for element in page if tag(element).endswith("Region")}
    references = [name for order in page.iterfind("{*}ReadingOrder") for name in _references(order)]
    image = named_image(path, page.get("imageFilename"))
    yield Draft((width, height), *by_reference(regions, references, "id"), image=image)


def _region(element: Element) -> Region:
    custom = _CUSTOM_TYPE.search(element.get("custom", ""))
    category = _KINDS.get(tag(element)) or category_of(custom[1] if custom else "", element.get("type", ""))
    with inside(element):
        return Region(category, _box(element))


def _box(element: Element) -> Bbox:
    coords = element.find("{*}Coords")
    if coords is None:
        raise DataError("it has no Coords")
    if points := coords.get("points"):
        return outline(points)
    return bounds([value for point in coords for value in numbers(point, "x", "y")])


def _references(group: Element) -> Iterator[str]:
    """Region ids in order. Articles in an unordered group follow one another; single regions stay loose."""
    with inside(group):
        members = sorted(group, key=lambda member: number(member.get("index", "0"), "index"))
    for member in members:
        if tag(member) != "RegionRef" and (reference := member.get("regionRef")):
            yield reference
        yield from _references(member)
