"""Setting pages aside to tell when training should stop."""

from collections.abc import Sequence

import numpy as np

from odl_sdk.dataset.curation.splits import split_by_document
from odl_sdk.errors import DataError
from odl_sdk.pages import Page
from odl_sdk.training.vocabulary import by_type

FEWEST_PAGES = 5  # of a type
SHARE, ENOUGH = 0.1, 200  # a tenth of a type's pages is held out, and no more than are enough


def hold_out(pages: Sequence[Page], seed: int = 0) -> tuple[list[Page], list[Page]]:
    """The pages to train on and the held-out ones. Both hold every type.

    Documents stay whole, unless that would take over a third of a type's pages: then single pages are drawn.
    """
    if not pages:
        raise DataError("there are no pages to train on")
    kept: list[Page] = []
    held: list[Page] = []
    for name, group in by_type(pages).items():
        if len(group) < FEWEST_PAGES:
            raise DataError(
                f"training needs at least {FEWEST_PAGES} pages of each type, and {name!r} has {len(group)}"
            )
        chosen = _drawn([f"{page.source} {page.doc or page.id}" for page in group], seed)
        if not 0 < sum(chosen) <= len(group) / 3:
            chosen = _drawn([str(place) for place in range(len(group))], seed)
        for page, aside in zip(group, chosen, strict=True):
            (held if aside else kept).append(page)
    return kept, held


def _drawn(documents: Sequence[str], seed: int) -> list[bool]:
    numbers: dict[str, int] = {}
    indices = np.array([numbers.setdefault(name, len(numbers)) for name in documents])
    share = min(SHARE, ENOUGH / len(documents))
    splits = split_by_document(indices, np.zeros_like(indices), list(numbers), (1 - share, share, 0), seed)
    return [split == 1 for split in splits.tolist()]
