"""Finding each item's earlier twin without comparing all pairs."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from odl_sdk.evaluation.boxes import Integers

Keys = NDArray[np.uint32]
NONE = -1
# A bucket offers only its latest members, which bounds an item's cost however alike all items are.
_LATEST = np.arange(128)


def earlier_twins(keys: Keys, find_twin: Callable[[int, Integers], int], what: str) -> Integers:
    """For each item, the kept item before it that it repeats, or NONE if it is kept itself.

    `keys` has a row an item and a column a band. Items are compared only if they share a key in some band:
    `find_twin(item, candidates)` gets those, the ones that share most bands first, and picks one or NONE.
    """
    buckets = _shared_buckets(keys)
    members, filled = np.empty(keys.size, np.int32), np.zeros(keys.size, np.int32)
    twins = np.full(len(keys), NONE)
    for item in tqdm(np.flatnonzero(buckets.max(axis=1) != NONE).tolist(), what, unit="page", disable=None):
        starts = buckets[item][buckets[item] != NONE]
        sizes = filled[starts]
        ends = starts + sizes
        if fullest := sizes.max():
            back = _LATEST[:fullest]
            slots = (ends[:, None] - 1 - back)[back < sizes[:, None]]
            candidates, bands = np.unique(members[slots], return_counts=True)
            twins[item] = find_twin(item, candidates[(-bands).argsort(kind="stable")].astype(np.int64))
        if twins[item] == NONE:
            members[ends] = item
            filled[starts] = sizes + 1
    return twins


def _shared_buckets(keys: Keys) -> Integers:
    """Where each key's bucket starts, in one array with room for all; NONE if no other item has the key."""
    buckets = np.empty(keys.shape, np.int64)
    for band in range(keys.shape[1]):
        _, bucket, sizes = np.unique(keys[:, band], return_inverse=True, return_counts=True)
        buckets[:, band] = np.where(sizes > 1, band * len(keys) + sizes.cumsum() - sizes, NONE)[bucket]
    return buckets
