"""What one stage of `odl train` learns from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import msgspec

from odl_sdk.categories import FAMILIES
from odl_sdk.errors import DataError
from odl_sdk.model_folder import ModelConfig
from odl_sdk.pages import Page
from odl_sdk.training.batches import Source, validation_batches
from odl_sdk.training.holdout import ENOUGH
from odl_sdk.training.network import Tables
from odl_sdk.training.preparation import categories_of, coarsened, sheet_of
from odl_sdk.training.vocabulary import by_type, usual_for


@dataclass(frozen=True)
class Lesson:
    """The pages of one stage by type, and the coarse parent of every category on them."""

    pages: dict[str, list[Page]]
    held_out: dict[str, list[Page]]
    parents: Mapping[str, str]

    @classmethod
    def of(cls, pages: Sequence[Page], held_out: Sequence[Page], parents: Mapping[str, str]) -> "Lesson":
        lesson = cls(by_type(pages), by_type(held_out), parents)
        for name in sorted(lesson.pages.keys() ^ lesson.held_out.keys()):
            raise DataError(
                f"--val must hold the types of the training pages, and only one side has {name!r}"
            )
        return lesson

    def config(self, known: ModelConfig | None = None) -> ModelConfig:
        """These types and categories, after any `known`. What is usual for a type comes from these pages."""
        groups = {name: pages + self.held_out.get(name, []) for name, pages in self.pages.items()}
        doc_types = {name: usual_for(group) for name, group in groups.items()}
        if known is None:
            return ModelConfig(doc_types=doc_types, categories=self._categories())
        categories = list(dict.fromkeys(known.categories + self._categories()))
        return msgspec.structs.replace(known, doc_types=known.doc_types | doc_types, categories=categories)

    def _categories(self) -> list[str]:
        return categories_of(
            page for pages in (*self.pages.values(), *self.held_out.values()) for page in pages
        )

    def coarse(self, more: Sequence[Page]) -> "Lesson":
        pages, held_out = (
            by_type(coarsened(page, self.parents) for group in groups for page in group)
            for groups in ([*self.pages.values(), more], self.held_out.values())
        )
        return Lesson(pages, held_out, {name: name for name in FAMILIES})

    def sources(self, share: float, augment: float) -> list[Source]:
        """Scarce types are drawn more often than their number of pages alone would have it."""
        total = sum(len(pages) ** 0.5 for pages in self.pages.values())
        sheets = [[sheet_of(page, self.parents) for page in pages] for pages in self.pages.values()]
        return [replace(Source.of(own, share * len(own) ** 0.5 / total), augment=augment) for own in sheets]

    def validation(self, config: ModelConfig) -> dict[str, list[Tables]]:
        """Each page twice, with and without a list of its elements: new categories settle later without."""
        batches = {}
        for name, pages in self.held_out.items():
            sheets = [sheet_of(page, self.parents) for page in pages[:: -(-len(pages) // ENOUGH)]]
            batches[name] = validation_batches(sheets, config) + validation_batches(sheets, config, "u_cond")
        return batches
