"""Pages whose boxes repeat an earlier page's.

Give the cells along an axis random ranks. Two spans then share their lowest rank with a probability equal to
their IoU (MinHash). A box's token joins its category and the lowest ranks of its two spans, and a page's key
joins a dozen or more tokens. Twins share a key in a quarter or more of the bands, other pages hardly ever.
"""

from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from odl_sdk.dataset.curation.buckets import NONE, Keys, earlier_twins
from odl_sdk.dataset.table import PageTable
from odl_sdk.evaluation.boxes import Floats, Integers, iou
from odl_sdk.evaluation.matching import pairing_score

MAX_IOU = 0.95
_BANDS = 32
_LEVELS = 12
_CELLS = 1 << _LEVELS
_TOKENS_OF_SHORT_PAGES = 20  # Few boxes tell little, so each is drawn several times.
_TOKENS_OF_LONG_PAGES = 12  # The lowest ones, so that a box moved or missing seldom changes the key.
_LIKELIEST = 128  # Only sets made from a few templates offer more candidates.
_PAIRS_A_STEP = 1 << 20


def layout_twins(table: PageTable, pages: Integers) -> Integers:
    """For each of `pages`, the place in it of a kept page with a matched IoU above MAX_IOU, or NONE."""
    salts = np.random.default_rng(0).integers(1 << 32, size=(len(table.categories), _BANDS), dtype=np.uint32)
    keys = np.zeros((len(pages), _BANDS), np.uint32)
    for places, rows in table.batches(pages):
        keys[places] = _keys(table.on_page(rows), salts[table.labels[rows]])
    return earlier_twins(keys, partial(_find_twin, table, pages), "layouts")


def _keys(edges: Floats, salts: Keys) -> Keys:
    cells = np.rint(edges * _CELLS).astype(np.int64)
    first = cells[..., :2].clip(max=_CELLS - 1)
    length = (cells[..., 2:] - first).clip(min=1)
    level = np.log2(length).astype(np.int64)
    # Two runs of a power of two cover any span.
    left = (np.arange(2) * (_LEVELS + 1) + level) * _CELLS + first
    right = left + length - (1 << level)
    count = edges.shape[1]
    keys = np.zeros((len(edges), _BANDS), np.uint32)
    for draw in range(max(1, _TOKENS_OF_SHORT_PAGES // count)):
        runs = _lowest_ranks(draw)
        ranks = np.minimum(runs.take(left, axis=0), runs.take(right, axis=0))
        tokens = _scrambled(
            (ranks[:, :, 0].astype(np.uint32) << _LEVELS | ranks[:, :, 1] | draw << 24) ^ salts
        )
        if count > _TOKENS_OF_LONG_PAGES:
            tokens = np.sort(tokens, axis=1)[:, :_TOKENS_OF_LONG_PAGES]
        keys += tokens.sum(axis=1, dtype=np.uint32)
    return keys


@cache
def _lowest_ranks(draw: int) -> NDArray[np.uint16]:
    """A row for each axis, level and cell: every band's lowest rank in the 2^level cells from there."""
    ranks = np.broadcast_to(np.arange(_CELLS, dtype=np.uint16)[:, None], (2, _CELLS, _BANDS))
    levels = [np.random.default_rng([1, draw]).permuted(ranks, axis=1)]
    for level in range(_LEVELS):
        levels.append(np.minimum(levels[-1], np.roll(levels[-1], -(1 << level), axis=1)))
    return np.stack(levels, axis=1).reshape(-1, _BANDS)


def _scrambled(tokens: Keys) -> Keys:
    """The last step of MurmurHash3, in place."""
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35)):
        tokens ^= tokens >> shift
        tokens *= np.uint32(factor)
    tokens ^= tokens >> 16
    return tokens


def _find_twin(table: PageTable, pages: Integers, place: int, candidates: Integers) -> int:
    page, candidates = pages[place], candidates[:_LIKELIEST]
    if len(candidates) > 1:
        step = max(1, _PAIRS_A_STEP // table.counts[page] ** 2)
        parts = [candidates[start : start + step] for start in range(0, len(candidates), step)]
        bounds = np.concatenate([_upper_bounds(table, page, pages[part]) for part in parts])
        candidates = candidates[bounds > MAX_IOU - 1e-4]
    for candidate in candidates.tolist():
        if pairing_score(table.boxes(page), table.boxes(pages[candidate])) > MAX_IOU:
            return int(candidate)
    return NONE


def _upper_bounds(table: PageTable, page: int, others: Integers) -> Floats:
    """The matched IoU if boxes could share a partner, for many pages at once."""
    counts = table.counts[others]
    firsts = counts.cumsum() - counts
    rows = (table.starts[others] - firsts).repeat(counts) + np.arange(counts.sum())
    own = table.rows(page)
    scores = iou(table.edges[own, None].astype(float), table.edges[rows].astype(float))
    scores *= table.labels[own, None] == table.labels[rows]
    bounds: Floats = np.add.reduceat(scores.max(axis=0), firsts) / np.maximum(counts, table.counts[page])
    return bounds
