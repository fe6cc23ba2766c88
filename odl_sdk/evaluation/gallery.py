"""Contact sheets of the pages that were scored, unpicked."""

import re
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from odl_sdk.files import PathLike, replacing
from odl_sdk.pages import Page
from odl_sdk.wireframe import contact_sheet

SHEET_PAGES = 24


def save_sheet(folder: PathLike, name: str, pages: Sequence[Page | None], real: Sequence[Page]) -> None:
    """The first pages, each where its real page is on that one's sheet. A failure is a blank page."""
    shown = [
        page or replace(truth, elements=[]) for page, truth in zip(pages[:SHEET_PAGES], real, strict=False)
    ]
    stem = re.sub(r"[^\w.=]+", "-", name).strip(".-")
    with replacing(Path(folder) / f"{stem}.png") as scratch:
        contact_sheet([page.to_layout() for page in shown]).save(scratch)
