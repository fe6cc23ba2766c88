"""LTSim (Otani et al. 2024): optimal transport between two pages' elements, and an MMD built on it."""

from collections.abc import Sequence

import numpy as np
from ot.lp.emd_wrap import emd_c

from odl_sdk.evaluation.boxes import Boxes, Floats, area, intersection, ratio

_MOST_PIVOTS = 10_000_000


def transport_costs(page: Boxes, others: Sequence[Boxes]) -> Floats:
    """The earth mover's distance from one page to each of the others. LTSim is exp(-distance)."""
    if not others:
        return np.zeros(0)
    a, b = np.concatenate([other.edges for other in others])[:, None], page.edges
    shared = intersection(a, b)
    union = area(a) + area(b) - shared
    hull = area(np.concatenate([np.minimum(a, b)[..., :2], np.maximum(a, b)[..., 2:]], axis=-1))
    generalised_iou = ratio(shared, union) - ratio(hull - union, hull)
    differ = np.concatenate([other.labels for other in others])[:, None] != page.labels
    costs = (1 - generalised_iou) / 4 + differ / 2
    ends = np.cumsum([len(other) for other in others]).tolist()
    return np.array([_cheapest(costs[start:end]) for start, end in zip([0, *ends], ends, strict=False)])


def _cheapest(costs: Floats) -> float:
    rows, columns = costs.shape
    if not costs.size:
        return float(rows != columns)
    # The solver behind ot.emd2, whose checks take several times as long as a page's transport.
    return float(emd_c(np.full(rows, 1 / rows), np.full(columns, 1 / columns), costs, _MOST_PIVOTS, 1)[1])


def _distances_within(pages: Sequence[Boxes]) -> Floats:
    return np.concatenate([transport_costs(page, pages[:index]) for index, page in enumerate(pages)])


class LtsimMmd:
    """The squared maximum mean discrepancy from a set of at least two real pages."""

    def __init__(self, real: Sequence[Boxes]) -> None:
        self._real = list(real)
        distances = _distances_within(real)
        self._scale = max(float(np.median(distances)), 1e-9)
        self._within_real = self._mean_kernel(distances)

    def __call__(self, generated: Sequence[Boxes], origins: Sequence[int] | None = None) -> float:
        """Unbiased, so it can fall below 0. A page is not compared with the real one it was asked from."""
        across = [
            transport_costs(page, [real for index, real in enumerate(self._real) if index != origin])
            for page, origin in zip(generated, origins or [-1] * len(generated), strict=True)
        ]
        within = self._mean_kernel(_distances_within(generated))
        return within + self._within_real - 2 * self._mean_kernel(np.concatenate(across))

    def _mean_kernel(self, distances: Floats) -> float:
        return float(np.exp(-distances / self._scale).mean())
