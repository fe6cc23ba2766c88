"""Similarity by the best one-to-one pairing of boxes that have the same category."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from odl_sdk.evaluation.boxes import Boxes, Floats, iou, positions
from odl_sdk.pages import Page


def matched_iou(a: Page, b: Page) -> float:
    """The mean IoU of the best pairing, from 0 to 1, with both pages scaled to a unit square.

    The mean is over the longer page, so a box without a partner counts 0. Two empty pages score 1.
    """
    return pairing_score(Boxes.of(a), Boxes.of(b))


def pairing_score(a: Boxes, b: Boxes) -> float:
    """`matched_iou` for pages that are arrays already."""
    if not len(a) and not len(b):
        return 1.0
    table = iou(a.edges[:, None], b.edges) * (a.labels[:, None] == b.labels)
    return float(_best_pairs(table).sum()) / max(len(a), len(b))


def maximum_iou(generated: Sequence[Boxes], real: Sequence[Boxes]) -> Floats:
    """The scores of the best pairing of pages with equal category counts; mIoU is their mean.

    Pages without a partner drop out, so the number of scores matters too.
    """
    real_groups = positions(page.multiset for page in real)
    scores: list[float] = []
    for multiset, indices in positions(page.multiset for page in generated).items():
        if multiset and multiset in real_groups:
            partners = np.array([real[index].edges for index in real_groups[multiset]])
            table = np.array([_scores_against(generated[index], partners) for index in indices])
            scores.extend(_best_pairs(table))
    return np.array(scores)


def _scores_against(page: Boxes, partners: Floats) -> Floats:
    """`pairing_score` with each of a stack of pages that have this page's labels."""
    tables = iou(page.edges[:, None], partners[:, None])
    totals = np.zeros(len(partners))
    for rows in positions(page.multiset).values():
        span = slice(rows[0], rows[-1] + 1)
        blocks = tables[:, span, span]
        totals += blocks.ravel() if len(rows) == 1 else [_best_pairs(block).sum() for block in blocks]
    return totals / len(page)


def _best_pairs(table: Floats) -> Floats:
    best: Floats = table[linear_sum_assignment(table, maximize=True)]
    return best
