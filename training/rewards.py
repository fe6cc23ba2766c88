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
            class_weight="balanced",
            random_state=0,
        ).fit(blurred_traits([*generated, *real], rng), np.repeat([False, True], [len(generated), len(real)]))

    def realism(self, pages: Sequence[Boxes], rng: Rng) -> Floats:
        """The log odds that each page is real."""
        odds: Floats = self._trees.decision_function(blurred_traits(pages, rng))
        return odds


def typicality(answers: Sequence[Boxes], truth: Boxes, truth_share: float) -> Floats:
    """About the IoU that each answer to a request may expect with a real page that meets it.

    One true page is a noisy guide, so it counts for `truth_share`, and the other answers for the rest.
    """
    pages = Boxes.stack([*answers, truth])
    _, kinds = np.unique(pages.labels, return_inverse=True)
    table = iou(pages.edges[:-1, None, :, None], pages.edges[None, :, None, :])
    table *= kinds[:-1, None, :, None] == kinds[None, :, None, :]
    scores = (table.max(2).mean(-1) + table.max(3).mean(-1)) / 2  # each box with its best partner
    among_answers = (scores[:, :-1].sum(1) - 1) / (len(answers) - 1)
    expected: Floats = (1 - truth_share) * among_answers + truth_share * scores[:, -1]
    return expected
