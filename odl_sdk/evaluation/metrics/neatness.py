"""Alignment and overlap, as LayoutGAN++ defines them. Lower is neater, and neither is scaled by 100."""

from collections.abc import Sequence

import numpy as np

from odl_sdk.evaluation.boxes import Boxes, Floats, area, guides, intersection, nearest_other, per_page, ratio


def alignment(pages: Sequence[Boxes]) -> float:
    """The mean of -ln(1 - d), where d is how near an element comes to lining up with another."""

    def measure(stack: Boxes) -> Floats:
        misses = nearest_other(guides(stack.edges)).min(axis=2)
        # A lone element scores 0, as does one a whole page away, where the logarithm has no value.
        return _mean_of_elements(-np.log1p(-np.where(misses < 1, misses, 0)))

    return float(per_page(measure, pages).mean())


def overlap(pages: Sequence[Boxes]) -> float:
    """The mean share of an element that others cover, each of them counted."""

    def measure(stack: Boxes) -> Floats:
        shared = intersection(stack.edges[:, :, None], stack.edges[:, None])
        others = 1 - np.eye(shared.shape[1])
        return _mean_of_elements(ratio((shared * others).sum(axis=2), area(stack.edges)))

    return float(per_page(measure, pages).mean())


def _mean_of_elements(scores: Floats) -> Floats:
    means: Floats = scores.sum(axis=1) / max(scores.shape[1], 1)
    return means
