"""PAGE-XML (2019): a file a page in `page`, with regions, reading order and any lines and words."""

from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from odl_sdk.files import replacing
from odl_sdk.rendering.formats import xml_safe
from odl_sdk.rendering.theme import role_of
from odl_sdk.synthesis.labels import LineLabel, PageLabels, Pixels, RegionLabel

_NAMESPACE = "http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15"
_REGIONS = {
    "image": "ImageRegion",
    "chart": "ChartRegion",
    "diagram": "LineDrawingRegion",
    "advertisement": "AdvertRegion",
    "table": "TableRegion",
    "formula": "MathsRegion",
}
_TEXT_TYPES = {
    "title": "heading",
    "heading": "heading",
    "caption": "caption",
    "header": "header",
    "footer": "footer",
    "footnote": "footnote",
    "page_number": "page-number",
}


def _boxed(parent: Element, tag: str, id: str, bbox: Pixels) -> Element:
    x, y, width, height = bbox
    element = SubElement(parent, tag, id=id)
    right, bottom = x + width, y + height
    SubElement(element, "Coords", points=f"{x},{y} {right},{y} {right},{bottom} {x},{bottom}")
    return element


def _transcribe(element: Element, text: str) -> None:
    SubElement(SubElement(element, "TextEquiv"), "Unicode").text = text


def _add_line(parent: Element, id: str, line: LineLabel) -> None:
    element = _boxed(parent, "TextLine", id, line.bbox)
    x, _, width, _ = line.bbox
    SubElement(element, "Baseline", points=f"{x},{line.baseline} {x + width},{line.baseline}")
    for number, word in enumerate(line.words):
        _transcribe(_boxed(element, "Word", f"{id}w{number}", word.bbox), word.text)
    _transcribe(element, line.text)


def _add_region(page: Element, id: str, region: RegionLabel) -> None:
    role = role_of(region.category)
    element = _boxed(page, _REGIONS.get(role, "TextRegion"), id, region.bbox)
    element.set("custom", f"structure {{type:{xml_safe(region.category)};}}")
    if role not in _REGIONS:
        element.set("type", _TEXT_TYPES.get(role, "paragraph"))
    if region.lines:
        if role in _REGIONS:  # Only a text region may hold lines.
            element = _boxed(element, "TextRegion", f"{id}t", region.bbox)
        for number, line in enumerate(region.lines):
            _add_line(element, f"{id}l{number}", line)
        _transcribe(element, "\n".join(line.text for line in region.lines))


def write(pages: Iterable[PageLabels], folder: Path) -> None:
    now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    for labels in pages:
        root = Element("PcGts", xmlns=_NAMESPACE)
        metadata = SubElement(root, "Metadata")
        for tag, text in ("Creator", "odl synth"), ("Created", now), ("LastChange", now):
            SubElement(metadata, tag).text = text
        size = {"imageWidth": str(labels.width), "imageHeight": str(labels.height)}
        page = SubElement(root, "Page", {"imageFilename": f"images/{labels.image}", **size})
        if labels.regions:
            order = SubElement(SubElement(page, "ReadingOrder"), "OrderedGroup", id="order")
        for number, region in enumerate(labels.regions):
            SubElement(order, "RegionRefIndexed", index=str(number), regionRef=f"r{number}")
            _add_region(page, f"r{number}", region)
        indent(root, " ")
        with replacing(folder / "page" / f"{Path(labels.image).stem}.xml") as scratch:
            ElementTree(root).write(scratch, encoding="utf-8", xml_declaration=True)
