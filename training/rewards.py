"""What makes one drawn page better than another: it passes for real, and it is typical of its request."""

from collections.abc import Sequence

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from odl_sdk.evaluation.boxes import Boxes, Floats, iou
from odl_sdk.evaluation.metrics.detection import blurred_traits
from odl_sdk.training.sheet import Rng


class Critic:
    """Trees that tell a model's pages from the training pages whose requests they answer."""

    def __init__(self, generated: Sequence[Boxes], real: Sequence[Boxes], rng: Rng) -> None:
        self._trees = HistGradientBoostingClassifier(
            learning_rate=0.15,
            max_iter=40,
            max_leaf_nodes=12,
            max_bins=63,
            min_samples_leaf=40,
            early_stopping=False,
            random_state=0,
        ).fit(blurred_traits([*generated, *real], rng), np.repeat([False, True], [len(generated), len(real)]))

    def realism(self, pages: Sequence[Boxes], rng: Rng) -> Floats:
        """The log odds that each page is real."""
        odds: Floats = self._trees.decision_function(blurred_traits(pages, rng))
        return odds


def typicality(answers: Floats, references: Floats, labels: Sequence[str]) -> Floats:
    """About the IoU that each answer to a request may expect with a real page that meets it.

    Both are stacks of edges in the order of the sorted `labels`. Each box counts with its best partner.
    """
    kinds = np.unique(labels, return_inverse=True)[1]
    own, partners = np.nonzero(kinds[:, None] == kinds)
    table = iou(answers[:, None, own], references[None, :, partners])
    starts = np.flatnonzero(np.diff(own, prepend=-1))
    both_ways = table, table[..., np.lexsort((own, partners))]
    best: Floats = np.mean([np.maximum.reduceat(way, starts, -1).mean((1, 2)) for way in both_ways], 0)
    return best
