"""Many pages as a few arrays: 20 bytes an element, so that millions fit in memory."""

from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from odl_sdk.errors import DataError
from odl_sdk.evaluation.boxes import Boxes, Floats, Integers, area, ratio
from odl_sdk.files import PathLike
from odl_sdk.pages import Page

MAX_ELEMENTS = 2000
_CELLS_A_BATCH = 1 << 18


def is_pages_file(path: PathLike) -> bool:
    return str(path).lower().endswith((".jsonl", ".jsonl.gz"))


class Numbering(dict[str, int]):
    """Gives each new name the next number."""

    def __missing__(self, name: str) -> int:
        self[name] = len(self)
        return self[name]


@dataclass(frozen=True, eq=False)
class PageTable:
    """Page `i` owns `counts[i]` rows of `edges` and `labels`, from `starts[i]` on."""

    sizes: Floats
    counts: Integers
    starts: Integers
    edges: NDArray[np.float32]
    """Left, top, right and bottom as shares of the page."""
    labels: NDArray[np.int32]
    categories: NDArray[np.str_]

    @classmethod
    def of(cls, pages: Iterable[Page]) -> "PageTable":
        sizes, counts, boxes, labels, numbering = array("d"), array("q"), array("f"), array("i"), Numbering()
        for page in pages:
            if len(page.elements) > MAX_ELEMENTS:
                raise DataError(
                    f"page {page.id!r} has {len(page.elements)} elements; the limit is {MAX_ELEMENTS}"
                )
            sizes.extend((page.width, page.height))
            counts.append(len(page.elements))
            boxes.extend(chain.from_iterable([region.bbox for region in page.elements]))
            labels.extend([numbering[region.category] for region in page.elements])
        size, count = np.asarray(sizes).reshape(-1, 2), np.asarray(counts)
        edges = np.asarray(boxes).reshape(-1, 4)
        with np.errstate(all="ignore"):  # `broken` reports what overflows.
            edges[:, 2:] += edges[:, :2]
            for side in range(4):
                edges[:, side] /= size[:, side % 2].astype(np.float32).repeat(count)
        return cls(
            size, count, count.cumsum() - count, edges, np.asarray(labels), np.array(list(numbering), np.str_)
        )

    def __len__(self) -> int:
        return len(self.counts)

    def rows(self, page: int) -> slice:
        return slice(self.starts[page], self.starts[page] + self.counts[page])

    def boxes(self, page: int) -> Boxes:
        rows = self.rows(page)
        return Boxes(self.categories[self.labels[rows]], self.edges[rows].astype(np.float64))

    def batches(self, pages: Integers) -> Iterator[tuple[Integers, Integers]]:
        """Groups of pages with one count of elements, above 0: their places in `pages`, and their rows."""
        counts = self.counts[pages]
        for count in np.unique(counts[counts > 0]):
            places = np.flatnonzero(counts == count)
            step = max(1, _CELLS_A_BATCH // (2 * count + 8) ** 2)
            for batch in np.split(places, range(step, len(places), step)):
                yield batch, self.starts[pages[batch], None] + np.arange(count)

    def on_page(self, rows: Integers | slice) -> Floats:
        """The edges of those rows, cut to the page. A broken box is empty."""
        edges: Floats = np.nan_to_num(self.edges[rows].astype(np.float64)).clip(0, 1)
        edges[..., 2:] = np.maximum(edges[..., 2:], edges[..., :2])
        return edges

    def broken(self) -> NDArray[np.bool_]:
        """For each page, whether a box has a negative size or one beyond all measure."""
        sound = (self.edges[:, 2:] >= self.edges[:, :2]).all(axis=1) & np.isfinite(self.edges).all(axis=1)
        pages = np.searchsorted(self.starts, np.flatnonzero(~sound), side="right") - 1
        return np.bincount(pages, minlength=len(self)) > 0

    def fill_and_overlap(self) -> tuple[Floats, Floats]:
        """For each page: the share that boxes cover, and the share of box area that lies on other boxes."""
        fill, total = np.zeros(len(self)), np.zeros(len(self))
        for pages, rows in self.batches(np.arange(len(self))):
            edges = self.on_page(rows)
            fill[pages], total[pages] = _union_areas(edges), area(edges).sum(axis=1)
        return fill, ratio(total - fill, total).clip(min=0)


def _union_areas(edges: Floats) -> Floats:
    """Exact: each page's own edges cut it into cells, and running sums count the boxes over each."""
    pages, count = edges.shape[:2]
    cuts = [edges[..., axis::2].reshape(pages, -1) for axis in (0, 1)]
    xs, ys = (cut.argsort(axis=1).argsort(axis=1).reshape(pages, count, 2) for cut in cuts)
    depth = np.zeros((pages, 2 * count, 2 * count), np.int16)
    depth[np.arange(pages)[:, None, None, None], xs[..., None], ys[..., None, :]] = [[1, -1], [-1, 1]]
    covered = depth.cumsum(axis=1, dtype=np.int16).cumsum(axis=2, dtype=np.int16)[:, :-1, :-1] != 0
    widths, heights = (np.diff(np.sort(cut, axis=1), axis=1) for cut in cuts)
    areas: Floats = (widths[:, None] @ covered @ heights[..., None]).ravel()
    return areas
