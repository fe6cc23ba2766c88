"""The types and categories that a set of pages calls for."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby

from odl_sdk.model_folder import DocType
from odl_sdk.pages import Page

USUAL_SHARE = 0.03  # of a type's pages must hold a category for the model to offer it unasked


def by_type(pages: Iterable[Page]) -> dict[str, list[Page]]:
    ordered = sorted(pages, key=lambda page: page.doc_type)
    return {name: list(group) for name, group in groupby(ordered, key=lambda page: page.doc_type)}


def usual_for(pages: Sequence[Page]) -> DocType:
    sizes = Counter((page.width, page.height) for page in pages)
    size, count = sizes.most_common(1)[0]
    if count < len(pages) / 10:  # scans, each of its own size
        size = sorted(sizes, key=lambda size: size[0] / size[1])[len(sizes) // 2]
    holding = Counter(name for page in pages for name in sorted({e.category for e in page.elements}))
    usual = [name for name, count in holding.most_common() if count >= USUAL_SHARE * len(pages)]
    return DocType(size, usual or list(holding))
