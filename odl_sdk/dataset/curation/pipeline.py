"""Curation in two passes over the input: one decides each page's fate, the next writes it."""

import csv
import math
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import numpy as np
from tqdm import tqdm

from odl_sdk.dataset.curation.buckets import NONE
from odl_sdk.dataset.curation.same_image import image_twins
from odl_sdk.dataset.curation.same_layout import layout_twins
from odl_sdk.dataset.curation.splits import SPLITS, split_by_document
from odl_sdk.dataset.sets import read_set, rereadable_files
from odl_sdk.dataset.table import Numbering, PageTable, is_pages_file
from odl_sdk.errors import DataError
from odl_sdk.evaluation.boxes import Floats, Integers
from odl_sdk.files import PathLike, replacing
from odl_sdk.pages import Page, write_pages

_MIN_ELEMENTS = {"newspaper": 10, "slide": 1}
_MIN_FILL = {"newspaper": 0.6}


class Fate(IntEnum):
    kept = 0
    broken_box = 1
    too_few_elements = 2
    too_empty = 3
    overlapping = 4
    same_image = 5
    same_layout = 6


@dataclass(frozen=True)
class Rules:
    """A limit that is None depends on the page's type."""

    min_elements: int | None = None
    min_fill: float | None = None
    max_overlap: float = 0.1
    keep_duplicates: bool = False
    shares: Sequence[float] = (80, 10, 10)
    seed: int = 0

    def __post_init__(self) -> None:
        if self.min_elements is not None and self.min_elements < 1:
            raise DataError(f"the least number of elements must be 1 or more, not {self.min_elements}")
        for name, share in (("least fill", self.min_fill or 0), ("greatest overlap", self.max_overlap)):
            if not 0 <= share <= 1:
                raise DataError(f"the {name} is a share from 0 to 1, not {share}")
        if (
            len(self.shares) != 3
            or not self.shares[0]
            or not all(0 <= share < math.inf for share in self.shares)
        ):
            raise DataError("the split needs three shares, none negative, and one above 0 for training")


@dataclass
class CurationReport:
    read: int
    kept: int
    dropped: dict[str, int]
    splits: dict[str, int]
    unreadable_images: list[str]


def curate(paths: Sequence[PathLike], output: PathLike, rules: Rules | None = None) -> CurationReport:
    """Writes the kept pages and a list of the dropped ones, whole or not at all.

    A folder as `output` gets the three splits; a `.jsonl` file gets all the kept pages.
    """
    files, output, rules = rereadable_files(*paths), Path(output), rules or Rules()
    one_file = is_pages_file(output)
    if output.exists() and any(output.samefile(file) for file in files):
        raise DataError(f"{output}: is also an input, and curation never changes its input")
    if not one_file and output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise DataError(f"{output}: already exists; remove it, or name a new or empty folder")
    verdicts = _Verdicts(files, rules)
    kept = verdicts.kept()
    splits = {}
    if one_file:
        with replacing(dropped_list(output)) as scratch:
            verdicts.write_dropped(scratch)
            write_pages(verdicts.kept_pages(), output)
    else:
        splits = _write_splits(verdicts, output.resolve())
    dropped = Counter(verdicts.fates.tolist())
    reasons = {fate.name: dropped[fate] for fate in Fate if fate}
    return CurationReport(len(verdicts.ids), len(kept), reasons, splits, verdicts.unreadable_images)


def dropped_list(output: Path) -> Path:
    """Where `curate` says what it dropped."""
    if is_pages_file(output):
        return output.with_name(output.name[: output.name.lower().rindex(".jsonl")] + ".dropped.csv")
    return output / "dropped.csv"


@dataclass
class _Verdicts:
    files: list[Path]
    rules: Rules
    ids: list[str] = field(default_factory=list)
    images: dict[int, str] = field(default_factory=dict)
    doc_names: Numbering = field(default_factory=Numbering)
    type_names: Numbering = field(default_factory=Numbering)
    unreadable_images: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.docs, self.types = array("q"), array("q")
        table = PageTable.of(self._noted_pages())
        if not len(table):
            raise DataError(f"{', '.join(map(str, self.files))}: no pages")
        self.fates = np.zeros(len(table), np.int64)
        self.measures: Floats = np.zeros(len(table))
        self.twins = np.full(len(table), NONE)
        # Filters go first, so that no page gives way to a twin that is then dropped too.
        self._filter(table)
        if not self.rules.keep_duplicates:
            pictured = np.array([page for page in self.images if self.fates[page] == Fate.kept], np.int64)
            twins, self.unreadable_images = image_twins([self.images[page] for page in pictured.tolist()])
            self._drop_twins(Fate.same_image, pictured, twins)
            self._drop_twins(Fate.same_layout, self.kept(), layout_twins(table, self.kept()))

    def kept(self) -> Integers:
        return np.flatnonzero(self.fates == Fate.kept)

    def kept_pages(self) -> Iterator[Page]:
        pages = iter(tqdm(read_set(*self.files), "writing", len(self.ids), unit="page", disable=None))
        for id, fate in zip(self.ids, self.fates.tolist(), strict=True):
            if (page := next(pages, None)) is None or page.id != id:
                raise DataError("the input changed while it was being curated")
            if fate == Fate.kept:
                yield page

    def write_dropped(self, path: Path) -> None:
        with path.open("w", encoding="utf-8", newline="") as file:
            rows = csv.writer(file)
            rows.writerow(["id", "reason", "measured", "twin"])
            for page in np.flatnonzero(self.fates).tolist():
                twin = self.twins[page]
                details = (f"{self.measures[page]:.4g}", "") if twin == NONE else ("", _cell(self.ids[twin]))
                rows.writerow([_cell(self.ids[page]), Fate(self.fates[page]).name, *details])

    def _noted_pages(self) -> Iterator[Page]:
        for index, page in enumerate(tqdm(read_set(*self.files), "reading", unit="page", disable=None)):
            self.ids.append(page.id)
            self.docs.append(self.doc_names[page.doc or page.id])
            self.types.append(self.type_names[page.doc_type])
            if page.image:
                self.images[index] = page.image
            yield page

    def _filter(self, table: PageTable) -> None:
        rules, types = self.rules, np.asarray(self.types)
        min_elements = (
            rules.min_elements or np.array([_MIN_ELEMENTS.get(name, 5) for name in self.type_names])[types]
        )
        usual_fill = np.array([_MIN_FILL.get(name, 0) for name in self.type_names])[types]
        fill, overlap = table.fill_and_overlap()
        slack = 1e-5  # Edges are kept in single precision.
        for fate, measure, fails in (
            (Fate.broken_box, np.full(len(table), np.nan), table.broken()),
            (Fate.too_few_elements, table.counts, table.counts < min_elements),
            (Fate.too_empty, fill, fill + slack < (usual_fill if rules.min_fill is None else rules.min_fill)),
            (Fate.overlapping, overlap, overlap - slack > rules.max_overlap),
        ):
            failed = fails & (self.fates == Fate.kept)
            self.fates[failed], self.measures[failed] = fate, measure[failed]

    def _drop_twins(self, fate: Fate, pages: Integers, twins: Integers) -> None:
        repeats = twins != NONE
        self.fates[pages[repeats]], self.twins[pages[repeats]] = fate, pages[twins[repeats]]


def _cell(text: str) -> str:
    """A spreadsheet would run text that starts like a formula."""
    return "'" + text if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text


def _write_splits(verdicts: _Verdicts, output: Path) -> dict[str, int]:
    kept, rules = verdicts.kept(), verdicts.rules
    docs, types = np.asarray(verdicts.docs)[kept], np.asarray(verdicts.types)[kept]
    splits = split_by_document(docs, types, list(verdicts.doc_names), rules.shares, rules.seed).tolist()
    output.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", suffix=".partial", dir=output.parent) as scratch:
        folder = Path(scratch, "corpus")
        with ExitStack() as stack:
            for name in SPLITS:
                (folder / name).mkdir(parents=True)
            files = [stack.enter_context((folder / name / "pages.jsonl").open("wb")) for name in SPLITS]
            for page, split in zip(verdicts.kept_pages(), splits, strict=True):
                files[split].write(msgspec.json.encode(page) + b"\n")
        verdicts.write_dropped(dropped_list(folder))
        if output.exists():
            output.rmdir()
        folder.rename(output)
    return {name: splits.count(index) for index, name in enumerate(SPLITS)}
