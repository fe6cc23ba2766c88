"""How two clouds of feature vectors differ."""

import numpy as np
from scipy.spatial.distance import cdist

from odl_sdk.evaluation.boxes import Floats

NEIGHBOURS = 5
_ROWS_AT_ONCE = 512


def frechet_distance(generated: Floats, real: Floats) -> float:
    """FID: the squared Fréchet distance between Gaussians fitted to two sets of at least two rows."""
    a, b = (np.atleast_2d(np.cov(rows, rowvar=False)) for rows in (generated, real))
    # The trace of a root is the sum of the eigenvalues' roots, which singular matrices have too.
    cross = np.sqrt(np.linalg.eigvals(a @ b).real.clip(min=0)).sum()
    shift = generated.mean(axis=0) - real.mean(axis=0)
    return max(0.0, float(shift @ shift + np.trace(a + b) - 2 * cross))


def density_and_coverage(
    generated: Floats, real: Floats, neighbours: int = NEIGHBOURS
) -> tuple[float, float]:
    """From a ball around each real row that reaches its k-th nearest real neighbour (Naeem et al. 2020)."""
    held: list[int] = []
    for start in range(0, len(real), _ROWS_AT_ONCE):
        centres = real[start : start + _ROWS_AT_ONCE]
        radii = np.partition(cdist(centres, real), neighbours, axis=1)[:, neighbours, None]
        held.extend((cdist(centres, generated) < radii).sum(axis=1).tolist())
    return sum(held) / (neighbours * len(generated)), float(np.count_nonzero(held)) / len(real)
