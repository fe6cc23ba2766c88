"""Train, validation and test splits that keep each document whole."""

from collections.abc import Sequence
from hashlib import blake2b

import numpy as np

from odl_sdk.evaluation.boxes import Integers

SPLITS = ("train", "val", "test")


def split_by_document(
    docs: Integers, types: Integers, names: Sequence[str], shares: Sequence[float], seed: int
) -> Integers:
    """Each page's index in SPLITS, given its document (an index into `names`) and its type.

    Each type comes as near the shares as its documents allow. A document counts for its first page's type.
    """
    present, firsts, doc_of_page, sizes = np.unique(
        docs, return_index=True, return_inverse=True, return_counts=True
    )
    # Drawn from the name, a document's lot does not depend on the order of the input.
    lots = [blake2b(f"{seed} {names[doc]}".encode(), digest_size=8).digest() for doc in present.tolist()]
    order = np.frombuffer(b"".join(lots), ">u8").argsort()
    splits = np.zeros(len(present), np.int64)
    for doc_type in np.unique(types[firsts]):
        own = order[types[firsts[order]] == doc_type]
        splits[own] = _dealt(sizes[own], shares)
    return splits[doc_of_page]


def _dealt(sizes: Integers, shares: Sequence[float]) -> Integers:
    splits = np.zeros(len(sizes), np.int64)
    for split in (2, 1):
        wanted = sizes.sum() * shares[split] / sum(shares)
        free = np.flatnonzero(splits == 0)
        if not wanted or len(free) < 2:
            continue
        taken: list[int] = []
        for doc, size in zip(free.tolist(), sizes[free].tolist(), strict=True):
            if size < 2 * wanted and len(taken) < len(free) - 1:
                taken.append(doc)
                wanted -= size
        splits[taken or free[sizes[free].argmin()]] = split
    return splits
