"""PowerPoint decks, in points."""

import cmath
import io
import math
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pptx
from pptx.exc import PythonPptxError

from odl_sdk.dataset.formats.draft import Bbox, Draft, scaled
from odl_sdk.dataset.formats.parsing import parse_xml, tag
from odl_sdk.errors import DataError
from odl_sdk.pages import Region

MAX_XML_BYTES = 64 << 20
MAX_EXPANSION = 50
_POINTS_PER_EMU = 1 / 12700
_PLACEHOLDERS = {
    "title": "title",
    "ctrTitle": "title",
    "subTitle": "heading",
    "hdr": "header",
    "ftr": "footer",
    "dt": "footer",
    "sldNum": "page_number",
}
_FRAMES = {"table": "table", "chart": "chart", "chartex": "chart", "diagram": "diagram"}

# Takes a point in a group's own coordinates, as x + yj, to the slide.
Frame = tuple[complex, complex, complex]
_SLIDE: Frame = (0, 1, 1j)


def read(path: Path) -> Iterator[Draft]:
    try:
        deck: Any = pptx.Presentation(_without_media(path))
        if not deck.slide_width or not deck.slide_height:
            raise DataError("the deck states no slide size")
        for number, slide in enumerate(deck.slides, 1):
            yield _slide(
                slide, deck.slide_width * _POINTS_PER_EMU, deck.slide_height * _POINTS_PER_EMU, number
            )
    except DataError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise DataError(f"not a readable PPTX (damaged, or locked by a password): {error}") from error
    except (PythonPptxError, LookupError, ValueError, AttributeError, TypeError, SyntaxError) as error:
        # python-pptx does not validate: a missing part or attribute surfaces as any of these.
        raise DataError(f"not a valid PPTX: {error}") from error


def _without_media(path: Path) -> io.BytesIO:
    """A checked copy of the archive's XML. Pictures and films are emptied, so they are never unpacked."""
    copy = io.BytesIO()
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(copy, "w") as target:
        members = {member.filename: member for member in source.infolist()}
        xml = {name: member for name, member in members.items() if name.lower().endswith((".xml", ".rels"))}
        total = sum(member.file_size for member in members.values())
        if total > max(MAX_XML_BYTES, MAX_EXPANSION * path.stat().st_size):
            raise DataError(f"refused as a zip bomb: it unpacks to {total >> 20} MiB")
        if sum(member.file_size for member in xml.values()) > MAX_XML_BYTES:
            raise DataError(f"refused as a zip bomb: it holds over {MAX_XML_BYTES >> 20} MiB of XML")
        for name in members:
            target.writestr(name, _xml_part(source, xml[name]) if name in xml else b"")
    return copy


def _xml_part(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise DataError(f"{member.filename} is compressed in a way that PPTX does not allow")
    with archive.open(member) as part:
        data = part.read(member.file_size)  # Without a size, a header that lies would be inflated past it.
    try:
        if data:
            parse_xml(data)
    except DataError as error:
        raise DataError(f"{member.filename}: {error}") from error
    return data


def _slide(slide: Any, width: float, height: float, number: int) -> Draft:
    # Equations and newer charts come wrapped with a fallback, and python-pptx would pass over both.
    for wrapper in list(slide.element.iter("{*}AlternateContent")):
        for shape in wrapper.findall("{*}Choice[1]/*"):
            wrapper.addprevious(shape)
        wrapper.getparent().remove(wrapper)
    draft = Draft((width, height), number=number)
    for category, box in _shapes(slide.shapes, _SLIDE):
        if category is None or box is None:
            draft.notes.append("shapes left out: empty placeholders, lines and other decoration")
        elif box[0] >= width or box[1] >= height or box[0] + box[2] <= 0 or box[1] + box[3] <= 0:
            draft.notes.append("shapes left out: parked beside their slide")
        else:
            draft.loose.append(Region(category, box))
    return draft


def _shapes(shapes: Any, frame: Frame) -> Iterator[tuple[str | None, Bbox | None]]:
    for shape in shapes:
        if tag(shape.element) == "contentPart" or None in (shape.left, shape.top, shape.width, shape.height):
            yield None, None
            continue
        own = _frame_of(shape, frame)
        if tag(shape.element) != "grpSp":
            yield _category(shape), _box(own)
            continue
        parts = list(_shapes(shape.shapes, _inner_frame(shape.element.xfrm, own)))
        strokes = shape.element.xpath(".//p:cxnSp | .//a:custGeom")
        drawing = strokes or (parts and not any(category for category, _ in parts))
        yield from [("diagram", _box(own))] if drawing else parts


def _frame_of(shape: Any, parent: Frame) -> Frame:
    """The shape's corner and its two sides, after flips and rotation about its centre."""
    transform = shape.element.xfrm
    turn, across, down = complex(1), complex(shape.width), shape.height * 1j
    if transform is not None:
        turn = cmath.rect(1, math.radians(transform.rot))
        across, down = -across if transform.flipH else across, -down if transform.flipV else down
    centre = complex(shape.left + shape.width / 2, shape.top + shape.height / 2)
    corner = centre - turn * (across + down) / 2
    origin, x, y = parent
    corner, across, down = (v.real * x + v.imag * y for v in (corner, turn * across, turn * down))
    return origin + corner, across, down


def _inner_frame(transform: Any, group: Frame) -> Frame:
    offset = transform.off if transform.chOff is None else transform.chOff
    extent = transform.ext if transform.chExt is None else transform.chExt
    x, y = group[1] / (extent.cx or 1), group[2] / (extent.cy or 1)
    return group[0] - offset.x * x - offset.y * y, x, y


def _box(frame: Frame) -> Bbox:
    corner, across, down = frame
    centre = corner + (across + down) / 2
    width, height = abs(across.real) + abs(down.real), abs(across.imag) + abs(down.imag)
    box = centre.real - width / 2, centre.imag - height / 2, width, height
    return scaled(box, _POINTS_PER_EMU, _POINTS_PER_EMU)


def _category(shape: Any) -> str | None:
    element = shape.element
    if tag(element) == "graphicFrame":
        return _FRAMES.get(element.graphicData_uri.rpartition("/")[2], "image")
    paragraphs = element.xpath("./p:txBody/a:p[.//a:t[normalize-space()]]")
    if not paragraphs:
        if element.find(".//{*}oMath") is not None:
            return "formula"
        return "image" if tag(element) == "pic" or element.xpath("./p:spPr/a:blipFill") else None
    role = element.ph.get("type", "obj") if shape.is_placeholder else None
    if role in _PLACEHOLDERS:
        return _PLACEHOLDERS[role]
    marks = {tag(mark) for paragraph in paragraphs for mark in paragraph.iterfind("{*}pPr/*")}
    # A content placeholder inherits its bullets from the master.
    inherited = role in ("obj", "body") and len(paragraphs) > 1 and "buNone" not in marks
    return "list" if inherited or marks & {"buChar", "buAutoNum", "buBlip"} else "text"
