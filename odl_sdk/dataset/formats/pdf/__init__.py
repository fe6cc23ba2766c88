"""Born-digital PDFs, in points. Regions come from the page's own letters, paths and images."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import pypdfium2 as pdfium

from odl_sdk.dataset.formats.draft import Draft
from odl_sdk.dataset.formats.pdf.figures import find_figures
from odl_sdk.dataset.formats.pdf.objects import objects_of
from odl_sdk.dataset.formats.pdf.paragraphs import text_regions
from odl_sdk.errors import DataError

_SCAN_SHARE = 0.9


def read(path: Path) -> Iterator[Draft]:
    drafts, scans = [], []
    try:
        with closing(pdfium.PdfDocument(path)) as document:
            for number in range(1, len(document) + 1):
                with closing(document[number - 1]) as page:
                    found = objects_of(page)
                figures, lines = find_figures(found)
                regions = figures + text_regions(lines, figures, found.size)
                drafts.append(Draft(found.size, loose=regions, number=number))
                largest = max((box.area for box in found.images), default=0)
                if not found.lines and largest > _SCAN_SHARE * found.size[0] * found.size[1]:
                    scans.append(drafts[-1])
    except pdfium.PdfiumError as error:
        raise DataError(f"not a readable PDF: {error}") from error
    if scans and len(scans) == sum(bool(draft.loose) for draft in drafts):
        raise DataError("every page is one picture, as in a scan; import a detector's labels for it instead")
    for draft in scans:
        draft.notes.append("PDF pages are one picture without text, perhaps a scan")
    return iter(drafts)
