"""Detection: how often a tree ensemble can tell generated pages from real ones. 0.5 is perfect."""

from collections.abc import Sequence

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import GroupKFold
from threadpoolctl import ThreadpoolController

from odl_sdk.evaluation.boxes import Boxes, Floats
from odl_sdk.evaluation.metrics.traits import TRAIT_NAMES, traits

FOLDS = 5
# Without it the trees tell pages apart by how their coordinates were rounded, which no eye can see.
BLUR = 0.001

_THREAD_POOLS = ThreadpoolController()


def blurred_traits(pages: Sequence[Boxes], rng: np.random.Generator) -> Floats:
    return traits([Boxes(page.labels, page.edges + rng.normal(0, BLUR, page.edges.shape)) for page in pages])


def detection(generated: Floats, real: Floats, documents: Sequence[str]) -> float:
    """Cross-validated accuracy on rows of traits.

    Row i of both sides belongs to `documents[i]`, and no document is split between folds.
    """
    rows, is_real = np.vstack([generated, real]), np.repeat([False, True], len(real))
    folds = GroupKFold(min(FOLDS, len(set(documents))))
    trees = HistGradientBoostingClassifier(
        learning_rate=0.15,
        max_iter=60,
        max_leaf_nodes=8,
        max_bins=63,
        min_samples_leaf=5,
        early_stopping=False,
        random_state=0,
    )
    correct = 0
    # On so few rows, more threads only wait for each other.
    with _THREAD_POOLS.limit(limits=1, user_api="openmp"):
        for seen, unseen in folds.split(rows, groups=[*documents, *documents]):
            guesses = trees.fit(rows[seen], is_real[seen]).predict(rows[unseen])
            correct += int((guesses == is_real[unseen]).sum())
    return correct / len(rows)


def giveaways(generated: Floats, real: Floats, count: int = 5) -> list[str]:
    """The traits whose distributions differ most, by the Kolmogorov-Smirnov distance, in words."""
    ours, theirs = np.sort(generated, axis=0).T, np.sort(real, axis=0).T

    def distance(column: int) -> float:
        points = np.concatenate([ours[column], theirs[column]])
        a, b = (np.searchsorted(side[column], points, "right") / side.shape[1] for side in (ours, theirs))
        return float(np.abs(a - b).max())

    def quartiles(values: Floats) -> str:
        return " ".join(f"{value:.3f}" for value in np.quantile(values, [0.25, 0.5, 0.75]))

    return [
        f"{TRAIT_NAMES[column]}: distance {distance(column):.2f}, "
        f"quartiles {quartiles(ours[column])}, real {quartiles(theirs[column])}"
        for column in sorted(range(len(TRAIT_NAMES)), key=distance, reverse=True)[:count]
    ]
