"""Small pages for the evaluation's tests."""

import numpy as np

from odl_sdk.pages import Page, Region


def page(*elements, id="p", size=(100, 100), doc_type="report", **fields):
    """A page of (category, x, y, width, height) tuples."""
    regions = [Region(category, tuple(map(float, bbox))) for category, *bbox in elements]
    return Page(id=id, doc_type=doc_type, width=size[0], height=size[1], elements=regions, **fields)


def column_pages(count, seed, doc_type="report", source="drawn"):
    """Tidy pages of a title over one or two columns, two pages a document."""
    rng = np.random.default_rng(seed)
    pages = []
    for index in range(count):
        margin, columns = rng.uniform(40, 70), rng.integers(1, 3)
        width = (600 - 2 * margin - 12 * (columns - 1)) / columns
        elements = [("title", margin, 50, rng.uniform(150, 400), 30)]
        for column in range(columns):
            top = 92
            for height in 30 + rng.dirichlet([2, 2, 2]) * 540:
                category = "image" if rng.random() < 0.2 else "text"
                elements.append((category, margin + column * (width + 12), top, width, height))
                top += height + 12
        names = {"id": f"{seed}-{index}", "doc": f"{seed}-{index // 2}", "source": source}
        pages.append(page(*elements, size=(600, 800), doc_type=doc_type, **names))
    return pages
