"""The numbers that describe each word to the network, besides its meaning."""

import re
from functools import lru_cache

import numpy as np

from odl_sdk.reading.arrangement import NONE, Arrangement, Floats

TICKS = frozenset(["x", "X", "☑", "☒", "✓", "✔", "[x]", "[X]", "(x)", "(X)"])
DATE = re.compile(
    r"\b\d{1,4}([/.-])\d{1,2}\1\d{2,4}\b|\b\d{0,2}[ /-]?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
    r"(uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b",
    re.IGNORECASE,
)
AMOUNT = re.compile(r"^\D{0,4}?(\d{1,3}(?:[.,]\d{3}){1,4}|\d{1,12})(?:[.,](\d{1,2}))?\W?$")
_PATTERNS = [
    DATE,
    AMOUNT,
    *map(
        re.compile, [r":$", r"\.$", r",$", r"\?$", r"^\(", r"\)$", r"^[-\u2013]", r"[-/]$", r"#", r"%", r"@"]
    ),
    *map(re.compile, [r"^([$€£]|R[MmPp])", r"\d:\d\d", r"\d[.,]\d\d$", r"\d[.,]\d{3}", r"^\d\d?[.)]$"]),
    *map(re.compile, [r"^[☐□]$", r"^[_.*=-]{2,}$", r"^0+([.,]0+)?$", r"\d[-/]\d", r"^[A-Z]\.$", r"^\W+$"]),
]
WORD_FEATURES = len(_PATTERNS) + 7 + 6 + 18
GEOMETRY = 14


@lru_cache(maxsize=1 << 16)
def _shape(text: str) -> Floats:
    shares = [sum(map(test, text)) / len(text) for test in (str.isdigit, str.isupper, str.islower)]
    found = [pattern.search(text) is not None for pattern in _PATTERNS]
    whole = [np.log(len(text)) / 2, text[0].isupper(), text[0].isdigit(), text in TICKS]
    return np.array([*shares, *whole, *found], dtype=np.float32)


def _sums(texts: list[str]) -> Floats:
    """How each amount stands to the others: a total is large, repeated, and the cash less the change."""
    matches = [AMOUNT.match(text) for text in texts]
    cents = np.array([int(re.sub(r"\D", "", m[1]) + (m[2] or "").ljust(2, "0")) if m else 0 for m in matches])
    priced = (cents > 0) & np.array([bool(re.search(r"\d[.,]\d", text)) for text in texts])
    features = np.zeros((len(texts), 6), dtype=np.float32)
    if priced.any():
        values, which, counts = np.unique(cents[priced], return_inverse=True, return_counts=True)
        rank = np.arange(len(values))[::-1]
        added = np.isin(values, values[:, None] + values)
        taken = np.isin(values, values[-2:, None] - values)
        columns = [rank == 0, rank == 1, values / values[-1], np.log(counts), added, taken]
        features[priced] = np.stack(columns, axis=1)[which]
    return features


def _squashed(lengths: Floats) -> Floats:
    return np.asarray(np.arcsinh(lengths) / 2)


def word_features(page: Arrangement) -> Floats:
    """One row a word: its spelling, its sums, its surroundings and, in the last two columns, its position."""
    texts = [word.text[:40] for word in page.words]
    left, top, right, bottom = page.boxes.T
    phrase = page.phrase_of
    _, phrase_top, _, phrase_bottom = page.phrase_boxes.T
    first, last = (np.array([members[end] for members in page.phrases])[phrase] for end in (0, -1))
    index = np.arange(len(texts))
    gaps = [
        (page.after, left[page.after] - right),
        (page.before, left - right[page.before]),
        (page.below[phrase], (phrase_top[page.below] - phrase_bottom)[phrase]),
        (page.above[phrase], (phrase_top - phrase_bottom[page.above])[phrase]),
    ]
    colon = np.array([text.endswith(":") for text in texts])
    surroundings = [
        *(np.where(other == NONE, 0, _squashed(gap)) for other, gap in gaps),
        *(other == NONE for other, _ in gaps),
        index == first,
        index == last,
        colon[last],
        colon[page.before[first]] & (page.before[first] != NONE),
        np.log(np.bincount(phrase)[phrase]) / 2,
        _squashed(left - left[first]),
        np.log(np.clip(bottom - top, 0.2, 5)),
        np.log(np.clip(2 * (right - left) / page.letters, 0.2, 5)),
        (left + right) / max(right.max(), 1) - 1,
        (top + bottom) / max(bottom.max(), 1) - 1,
    ]
    columns = [np.stack([_shape(text) for text in texts]), _sums(texts), np.stack(surroundings, axis=1)]
    return np.hstack(columns).astype(np.float32)


def geometry(page: Arrangement) -> Floats:
    """One row a word, from which the network works out how any two words lie.

    The columns: the word's box, its phrase's left and right, its index, the next word's, its phrase's index,
    the indices of the phrases after, before, below and above that one, and the previous word's.
    """
    phrase = page.phrase_of
    after = page.after[[members[-1] for members in page.phrases]]
    before = page.before[[members[0] for members in page.phrases]]
    beside = [np.where(other == NONE, NONE, phrase[other])[phrase] for other in (after, before)]
    links = [np.arange(len(phrase)), page.after, phrase, *beside, page.below[phrase], page.above[phrase]]
    columns = [page.boxes, page.phrase_boxes[phrase][:, ::2], np.stack([*links, page.before], axis=1)]
    return np.hstack(columns).astype(np.float32)
