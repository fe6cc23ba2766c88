"""A user's pages, made fit to train on: names in one spelling, and nothing that a model cannot learn."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace as replace_fields

import numpy as np
from msgspec.structs import replace

from odl_sdk import _core
from odl_sdk.categories import FAMILIES, PARENTS, parent_of
from odl_sdk.errors import DataError, unknown_name
from odl_sdk.geometry import edges, in_reading_order, trimmed
from odl_sdk.pages import Page, Region
from odl_sdk.training.sheet import Sheet

MOST_NAMES = 200  # of types, and of categories
LONGEST_PAGE = 50  # times its shorter side
LEAST_SPAN = 0.01  # of the page, for all its boxes together

Say = Callable[[str], None]


def spelt(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip().lower())


def usable(pages: Iterable[Page], say: Say) -> list[Page]:
    """The pages that can be learnt, with their names in lower case. `say` hears of all that is left out."""
    kept: list[Page] = []
    flawed: dict[str, list[str]] = {}
    boxes = lost = 0
    for page in pages:
        corners = edges(page) / ([page.width, page.height] * 2)
        solid = (corners[:, 2] > corners[:, 0]) & (corners[:, 3] > corners[:, 1])
        if flaw := _flaw(page, corners[solid]):
            flawed.setdefault(flaw, []).append(page.id)
            continue
        regions = [
            Region(spelt(r.category), r.bbox) for r, ok in zip(page.elements, solid, strict=True) if ok
        ]
        kept.append(replace(page, doc_type=spelt(page.doc_type), elements=regions))
        if not all([kept[-1].doc_type, *(region.category for region in regions)]):
            raise DataError(f"page {page.id!r} has a blank type or category")
        boxes, lost = boxes + len(solid), lost + len(solid) - len(regions)

    reasons = [f"{len(ids)} with {flaw}, such as {ids[0]!r}" for flaw, ids in flawed.items()]
    if not kept:
        raise DataError("; ".join(["there are no pages to train on", *reasons]))
    for reason in reasons:
        say(f"pages left out: {reason}")
    if lost:
        say(f"boxes left out: {lost} of {boxes} with no area on their page")
    for kind, names in (("types", {page.doc_type for page in kept}), ("categories", categories_of(kept))):
        if len(names) > MOST_NAMES:
            raise DataError(f"the pages have {len(names)} {kind}, and a model learns at most {MOST_NAMES}")
    _warn_of_nesting(kept[:: 1 + len(kept) // 500], say)
    return kept


def _flaw(page: Page, corners: np.typing.NDArray[np.float64]) -> str | None:
    if not len(corners):
        return "no box on the page"
    if len(corners) > _core.MAX_ELEMENTS:
        return f"more than {_core.MAX_ELEMENTS} boxes"
    if max(page.width, page.height) > LONGEST_PAGE * min(page.width, page.height):
        return f"one side over {LONGEST_PAGE} times the other"
    if (corners[:, 2:].max(0) - corners[:, :2].min(0) < LEAST_SPAN).all():
        return "all boxes in one speck (is bbox in the unit of width and height?)"
    return None


def _warn_of_nesting(pages: Sequence[Page], say: Say) -> None:
    hidden = 1 - sum(len(trimmed(page).elements) for page in pages) / sum(len(p.elements) for p in pages)
    if hidden > 0.1:
        say(
            f"{hidden:.0%} of the boxes lie inside larger ones, and are learnt only for overlap=True; "
            "odl dataset import --drop CATEGORY leaves out a category that only wraps others"
        )


def categories_of(pages: Iterable[Page]) -> list[str]:
    """The commonest first."""
    return [name for name, _ in Counter(r.category for page in pages for r in page.elements).most_common()]


def parents_for(categories: Sequence[str], named: Mapping[str, str]) -> dict[str, str]:
    """Each category's coarse parent: as the user `named` it, or else as its name suggests."""
    chosen = {spelt(name): spelt(parent) for name, parent in named.items()}
    for name, parent in chosen.items():
        if name not in categories:
            raise DataError(f"--parent: {unknown_name('category', name, categories)}")
        if parent not in FAMILIES and parent not in PARENTS:
            raise DataError(f"--parent: {unknown_name('parent', parent, FAMILIES)}")
    guides = {name: chosen.get(name, name) for name in categories}
    return {name: guide if guide in FAMILIES else parent_of(guide) for name, guide in guides.items()}


def coarsened(page: Page, parents: Mapping[str, str]) -> Page:
    return replace(page, elements=[Region(parents[r.category], r.bbox) for r in page.elements])


def telling_names(page: Page, parents: Mapping[str, str]) -> Page:
    """The page for code that takes a category's parent from its name, as reading order and colours do."""
    return coarsened(page, {name: FAMILIES[parent][0] for name, parent in parents.items()})


def sheet_of(page: Page, parents: Mapping[str, str]) -> Sheet:
    if not page.ordered:
        stand_in = telling_names(page, parents)
        originals = dict(zip(map(id, stand_in.elements), page.elements, strict=True))
        order = in_reading_order(stand_in).elements
        page = replace(page, ordered=True, elements=[originals[id(region)] for region in order])
    return replace_fields(Sheet.of(page), parents=parents)
