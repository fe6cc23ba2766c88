"""Finding pages that repeat a training page, without comparing every pair."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from odl_sdk.evaluation.boxes import Boxes, Floats, Integers, area, iou, positions
from odl_sdk.evaluation.matching import pairing_score

COPY_IOU = 0.9


class CategoryCounts:
    """Pages grouped by how many elements of each category they have."""

    def __init__(self, pages: Sequence[Boxes]) -> None:
        groups = positions(page.multiset for page in pages)
        self.members = list(groups.values())
        self.lengths = np.array([len(multiset) for multiset in groups])
        self._counts = {label: np.zeros(len(groups), np.intp) for label in set().union(*groups)}
        for group, multiset in enumerate(groups):
            for label, count in Counter(multiset).items():
                self._counts[label][group] = count

    def in_common(self, multiset: Sequence[str]) -> Integers:
        """For each group, how many of its elements have a partner in `multiset`."""
        total = np.zeros(len(self.members), np.intp)
        for label, count in Counter(multiset).items():
            total += np.minimum(self._counts.get(label, 0), count)
        return total


class CopyFinder:
    """Tells which pages have a matched IoU above `COPY_IOU` with some training page."""

    def __init__(self, training: Sequence[Boxes]) -> None:
        self._training = training
        self._counts = CategoryCounts(training)
        self._lengths = np.array([len(page) for page in training])
        self._starts = np.cumsum(self._lengths) - self._lengths
        self._edges = np.concatenate([page.edges for page in training])

    def __call__(self, pages: Sequence[Boxes]) -> list[bool]:
        copies = [False] * len(pages)
        for multiset, indices in positions(page.multiset for page in pages).items():
            longer = np.maximum(self._counts.lengths, len(multiset))
            groups = np.flatnonzero(self._counts.in_common(multiset) > COPY_IOU * longer)
            if not groups.size:
                continue
            suspects = np.concatenate([self._counts.members[group] for group in groups])
            edges = self._padded(suspects)
            for index in indices:
                left = self._not_ruled_out(pages[index], suspects, edges)
                copies[index] = any(pairing_score(pages[index], self._training[i]) > COPY_IOU for i in left)
        return copies

    def _padded(self, suspects: Integers) -> Floats:
        """Elements x suspects x 4, laid out for long inner loops. Short pages repeat their last box."""
        lengths = self._lengths[suspects]
        rows = self._starts[suspects] + np.minimum(np.arange(lengths.max())[:, None], lengths - 1)
        edges: Floats = self._edges[rows]
        return edges

    def _not_ruled_out(self, page: Boxes, suspects: Integers, edges: Floats) -> Integers:
        """No box can score more than with its best partner, and small ones miss soonest."""
        spare = len(page) - COPY_IOU * np.maximum(self._lengths[suspects], len(page))
        for box in page.edges[np.argsort(area(page.edges))]:
            spare -= 1 - iou(box, edges).max(axis=0)
            alive = spare > 0
            if not alive.all():
                suspects, edges, spare = suspects[alive], edges[:, alive], spare[alive]
            if len(suspects) <= 1:
                break
        return suspects
