"""Which real pages and which training pages each group of rows rests on."""

import zlib
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from odl_sdk.errors import DataError, unknown_name
from odl_sdk.evaluation.boxes import Boxes, positions
from odl_sdk.evaluation.layout_files import flaw
from odl_sdk.evaluation.methods import Job
from odl_sdk.evaluation.metrics.copies import CategoryCounts, CopyFinder
from odl_sdk.evaluation.settings import MOST_ELEMENTS, Settings
from odl_sdk.evaluation.tasks import request_for
from odl_sdk.geometry import trimmed
from odl_sdk.layout import Layout
from odl_sdk.pages import Page


def _trimmed(page: Page) -> Page:
    if len(page.elements) > MOST_ELEMENTS:
        raise DataError(
            f"page {page.id!r}: {len(page.elements)} elements are past the limit of {MOST_ELEMENTS}"
        )
    return trimmed(page)


class TrainingSet:
    """Training pages, trimmed a type at a time when first needed."""

    def __init__(self, pages: Sequence[Page]) -> None:
        self._pages = pages
        self._places = positions(page.doc_type.lower() for page in pages)
        self._ready: dict[str, list[tuple[Page, Boxes]]] = {}

    def of_type(self, doc_type: str) -> list[tuple[Page, Boxes]]:
        if doc_type not in self._ready:
            pages = (_trimmed(self._pages[index]) for index in self._places.get(doc_type, ()))
            self._ready[doc_type] = [(page, Boxes.of(page)) for page in pages if page.elements]
        return self._ready[doc_type]

    @cached_property
    def copy_finder(self) -> CopyFinder | None:
        everything = [boxes for doc_type in self._places for _, boxes in self.of_type(doc_type)]
        return CopyFinder(everything) if everything else None


class Group:
    """The real pages of one type, or of one source of it, in a seeded random order."""

    def __init__(self, name: str, pages: Sequence[Page], training: TrainingSet, settings: Settings) -> None:
        self.name, self.training, self.settings = name, training, settings
        types = sorted({page.doc_type.lower() for page in pages})
        doc_type, _, source = (name, "", "") if name.lower() in types else name.partition("/")
        self.doc_type = doc_type.lower()
        self._sources = [source] if source else settings.sources
        mine = [page for page in pages if page.doc_type.lower() == self.doc_type]
        if not mine:
            raise DataError(unknown_name("type", doc_type, types))
        if source and not any(page.source == source for page in mine):
            raise DataError(
                unknown_name(f"source of {doc_type}", source, sorted({page.source for page in mine}))
            )
        mine = [page for page in mine if not source or page.source == source]
        self.as_labelled: list[Page] = []
        self.pages: list[Page] = []
        for index in self.rng("order").permutation(len(mine)):
            if len(self.pages) != settings.limit and (page := _trimmed(mine[index])).elements:
                self.as_labelled.append(page if flaw(mine[index].to_layout()) else mine[index])
                self.pages.append(page)
        if not self.pages:
            raise DataError(f"no page of type {name!r} has an element")
        self.boxes = [Boxes.of(page) for page in self.pages]

    def rng(self, purpose: str) -> np.random.Generator:
        """A stream of its own, so that a figure does not change with what else is selected."""
        return np.random.default_rng([self.settings.seed, zlib.crc32(f"{self.name} {purpose}".encode())])

    def job(self, task: str) -> Job:
        rng = self.rng(task)
        seed = int(rng.integers(2**53))
        return Job(self.name, task, seed, [request_for(page, task, rng) for page in self.pages])

    @cached_property
    def pool(self) -> list[tuple[Page, Boxes]]:
        """The training pages that may stand for real ones: those of the chosen sources, if there are any."""
        pool = self.training.of_type(self.doc_type)
        pool = [(page, boxes) for page, boxes in pool if page.source not in self.settings.coarse_sources]
        return [(page, boxes) for page, boxes in pool if page.source in self._sources] or pool

    def strange_categories(self, layouts: Sequence[Layout]) -> list[str]:
        """The layouts' categories that neither the real pages nor the training pages have."""
        known = {
            label for boxes in [*self.boxes, *(boxes for _, boxes in self.pool)] for label in boxes.multiset
        }
        return sorted({box.category.lower() for layout in layouts for box in layout} - known)

    def sample(self, draw: int = 0) -> list[int]:
        """For each real page, the place in `pool` of a random page of its source, distinct if possible."""
        rng = self.rng(f"sample {draw}")
        offered = positions(page.source for page, _ in self.pool)
        chosen: dict[int, int] = {}
        for source, places in positions(page.source for page in self.pages).items():
            candidates = rng.permutation(offered.get(source) or len(self.pool))
            chosen.update(zip(places, np.resize(candidates, len(places)).tolist(), strict=True))
        return [chosen[place] for place in range(len(self.pages))]

    def closest(self) -> list[int]:
        """For each real page, the place in `pool` of one with the closest category counts, by lot."""
        rng = self.rng("reuse")
        counts = CategoryCounts([boxes for _, boxes in self.pool])
        chosen: dict[int, int] = {}
        for multiset, places in positions(boxes.multiset for boxes in self.boxes).items():
            distances = counts.lengths + len(multiset) - 2 * counts.in_common(multiset)
            ties = np.concatenate([counts.members[g] for g in np.flatnonzero(distances == distances.min())])
            chosen.update(zip(places, np.resize(rng.permutation(ties), len(places)).tolist(), strict=True))
        return [chosen[place] for place in range(len(self.pages))]


def groups_of(pages: Sequence[Page], training: TrainingSet, settings: Settings) -> list[Group]:
    sources = sorted({page.source for page in pages})
    for source in settings.sources:
        if source not in sources:
            raise DataError(unknown_name("source", source, sources))
    chosen = [page for page in pages if not settings.sources or page.source in settings.sources]
    if not chosen:
        raise DataError("there are no real pages to score against")
    names = dict.fromkeys(settings.types) or sorted({page.doc_type.lower() for page in chosen})
    return [Group(name, chosen, training, settings) for name in names]
