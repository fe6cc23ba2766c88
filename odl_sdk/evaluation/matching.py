"""Similarity by the best one-to-one pairing of boxes that have the same category."""

from scipy.optimize import linear_sum_assignment

from odl_sdk.evaluation.boxes import Boxes, Floats, iou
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
    return _best_total(table) / max(len(a), len(b))


def _best_total(table: Floats) -> float:
    return float(table[linear_sum_assignment(table, maximize=True)].sum())
