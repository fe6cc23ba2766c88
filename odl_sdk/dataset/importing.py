"""Other formats to the corpus format."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace
from tqdm import tqdm

from odl_sdk.dataset.documents import document_pattern, documents
from odl_sdk.dataset.formats.draft import Draft, Size, scaled
from odl_sdk.dataset.sources import FAULTS, FORMATS, Reader, Source, find_sources
from odl_sdk.dataset.table import MAX_ELEMENTS, is_pages_file
from odl_sdk.errors import DataError, unknown_name
from odl_sdk.files import PathLike
from odl_sdk.geometry import in_reading_order
from odl_sdk.pages import Page, Region, read_pages, write_pages

A4 = (595.0, 842.0)
_FAULTS_SHOWN = 20


@dataclass
class ImportReport:
    pages: int = 0
    documents: int = 0
    categories: Counter[str] = field(default_factory=Counter)
    notes: Counter[str] = field(default_factory=Counter)
    """What was left out or assumed, and how often."""
    bad_files: list[str] = field(default_factory=list)


def import_pages(
    paths: Sequence[PathLike],
    output: PathLike,
    doc_type: str,
    *,
    source: str = "",
    page_size: Size | None = None,
    rename: Mapping[str, str] | None = None,
    drop: Collection[str] = (),
    doc_pattern: str | None = None,
    skip_bad: bool = False,
) -> ImportReport:
    """Writes the pages of all the files and folders, or raises a DataError and writes nothing.

    `page_size` serves for files that state none. `rename` and `drop` name categories as they are imported.
    """
    if not is_pages_file(output):
        raise DataError(f"{output}: the output must end in .jsonl or .jsonl.gz")
    if not doc_type.strip():
        raise DataError("the document type is empty")
    if page_size and not _is_size(page_size):
        raise DataError(f"the page size must be positive, not {page_size}")
    pattern = document_pattern(doc_pattern) if doc_pattern else None
    job = _Import(doc_type, source, page_size, {**(rename or {}), **dict.fromkeys(drop)})
    with TemporaryDirectory() as folder:
        # Documents are told from all the names at once, so pages wait on disk until the last is read.
        waiting = Path(folder, "pages.jsonl")
        job.report.pages = write_pages(job.pages(find_sources(paths)), waiting)
        job.check(paths, skip_bad)
        guesses = iter(guessed := documents(job.single_pages, pattern))
        write_pages((replace(page, doc=page.doc or next(guesses)) for page in read_pages(waiting)), output)
    job.report.documents = len(job.docs.union(guessed))
    return job.report


@dataclass
class _Import:
    doc_type: str
    source: str
    page_size: Size | None
    changes: dict[str, str | None]
    report: ImportReport = field(default_factory=ImportReport)
    single_pages: list[str] = field(default_factory=list)
    """The names of pages whose file does not say which document they are from."""
    docs: set[str] = field(default_factory=set)
    categories_found: set[str] = field(default_factory=set)
    ids: Counter[str] = field(default_factory=Counter)

    def pages(self, sources: Sequence[Source]) -> Iterator[Page]:
        reader = Reader()
        for source in tqdm(sources, unit="file", disable=None):
            try:
                drafts = self._checked_drafts(reader, source)
            except FAULTS as error:
                self.report.bad_files.append(f"{source.path}: {error}")
                continue
            for draft in drafts:
                yield self._page(draft, source)

    def check(self, paths: Sequence[PathLike], skip_bad: bool) -> None:
        bad = self.report.bad_files
        if bad and not (skip_bad and self.report.pages):
            advice = "; --skip-bad imports the others" if self.report.pages else ""
            more = [f"and {len(bad) - _FAULTS_SHOWN} more bad files"] if len(bad) > _FAULTS_SHOWN else []
            raise DataError("\n".join([*bad[:_FAULTS_SHOWN], *more]) + f" (nothing was written{advice})")
        if not self.report.pages:
            raise DataError(f"{', '.join(map(str, paths))}: found no pages in {FORMATS}")
        for name in sorted(self.changes.keys() - self.categories_found):
            raise DataError(unknown_name("category", name, sorted(self.categories_found)))

    def _checked_drafts(self, reader: Reader, source: Source) -> list[Draft]:
        found = reader.drafts(source)
        if found is None and source.asked_for:
            raise DataError(f"not {FORMATS}")
        if found is None:
            self.report.notes[f"{source.path.suffix} files passed over: in no format that is known"] += 1
        drafts = list(found or ())
        for draft in drafts:
            regions, page = draft.ordered + draft.loose, f"page {draft.name or draft.number or 1}"
            if draft.size and not _is_size(draft.size):
                raise DataError(f"{page} measures {draft.size[0]:g} x {draft.size[1]:g}")
            if len(regions) > MAX_ELEMENTS:
                raise DataError(f"{page} has {len(regions)} regions; the limit is {MAX_ELEMENTS}")
            if not all(math.isfinite(sum(region.bbox)) for region in regions):
                raise DataError(f"{page} has a box that is not finite")
        return drafts

    def _page(self, draft: Draft, source: Source) -> Page:
        name = draft.name or source.name
        doc = draft.doc if draft.number is None else name
        if doc:
            self.docs.add(doc)
        else:
            self.single_pages.append(name)
        width, height = draft.size or self.page_size or A4
        scale = (1, 1) if draft.size else (width, height)
        ordered, loose = (self._regions(regions, scale) for regions in (draft.ordered, draft.loose))
        page = Page(
            id=self._unique(name if draft.number is None else f"{name}-p{draft.number}"),
            source=self.source,
            doc=doc,
            doc_type=self.doc_type,
            width=width,
            height=height,
            ordered=True,
            size_known=bool(draft.size or self.page_size),
            image=str(draft.image) if draft.image else None,
            elements=ordered + loose,
        )
        self.report.notes.update(draft.notes)
        if not page.elements:
            self.report.notes["pages have no regions"] += 1
        if not page.size_known:
            self.report.notes["pages taken to be A4: their file states no size; --page gives one"] += 1
        return _with_loose_placed(page, len(ordered)) if loose else page

    def _regions(self, regions: list[Region], scale: Size) -> list[Region]:
        kept = []
        for region in regions:
            self.categories_found.add(region.category)
            if category := self.changes.get(region.category, region.category):
                # Six decimals keep what files state, and lose the noise of our own arithmetic.
                x, y, width, height = (round(value, 6) for value in scaled(region.bbox, *scale))
                kept.append(Region(category, (x, y, width, height)))
                self.report.categories[category] += 1
        return kept

    def _unique(self, id: str) -> str:
        self.ids[id] += 1
        return id if self.ids[id] == 1 else self._unique(f"{id}~{self.ids[id]}")


def _is_size(size: Size) -> bool:
    return all(0 < side < math.inf for side in size)


def _with_loose_placed(page: Page, ordered: int) -> Page:
    """Keeps the order of the first `ordered` regions; each other follows the one before it on the page."""
    # By identity, since two regions may be equal.
    runs = {id(region): [region] for region in page.elements[:ordered]}
    opening: list[Region] = []
    run = opening
    for region in in_reading_order(page).elements:
        if id(region) in runs:
            run = runs[id(region)]
        else:
            run.append(region)
    return replace(page, elements=opening + [region for run in runs.values() for region in run])
