"""Where a question's own words stand on a page."""

import re
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz, process

from odl_sdk.reading.arrangement import NONE, Arrangement, Floats
from odl_sdk.reading.words import Segment, WordPage, single_words

MATCH_FEATURES = 12
_QUOTED = re.compile(r"[\"“](.*\S.*)[\"”]|(?<!\w)['\u2018](.*\S.*)['\u2019](?!\w)")
_FILLER = re.compile(
    r"what|whats|which|who|when|where|how|is|are|was|were|the|a|an|of|in|on|for|to|this|that|it|do|does|did|"
    r"me|i|my|there|please|tell|give|find|field|say|says"
)
_LEAST_LIKENESS = 72


def _bare(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold()) or text


class Wording(NamedTuple):
    """A question's `focus` in quotes and the `frame` around it. Without quotes, each is the whole."""

    focus: tuple[str, ...]
    frame: tuple[str, ...]
    quoted: bool

    @classmethod
    def of(cls, question: str) -> "Wording":
        question = " ".join(question.encode(errors="replace").decode().split())
        quote = _QUOTED.search(question)
        focus = (quote[1] or quote[2]) if quote else question
        frame = question.replace(quote[0], '"it"') if quote else question
        words = single_words(WordPage(1, 1, [Segment(focus, (0, 0, 1, 1))]))
        return cls(tuple(word.text for word in words) or (focus,), tuple(frame.split()), quote is not None)


class Matcher:
    """Compares questions with the spelling of one arrangement's words."""

    def __init__(self, page: Arrangement) -> None:
        self._page = page
        self._texts = np.array([word.text[:80] for word in page.words])
        self._bare = [_bare(word.text[:80]) for word in page.words]
        self._letters = np.bincount(page.phrase_of, page.letters)
        self._boxes = page.boxes.tolist()
        self._phrase_boxes = page.phrase_boxes[page.phrase_of].tolist()

    def _continues(self, i: int, j: int) -> bool:
        """Whether word `j` can be read straight after word `i`, on its line or at the start of the next."""
        if self._page.after[i] == j:
            return True
        (left, top, right, bottom), below = self._phrase_boxes[i], self._boxes[j]
        wraps = top + bottom + 1 < below[1] + below[3] and below[1] - bottom < 1.8
        return bool(wraps and below[0] < right and self._phrase_boxes[j][2] > left - 1)

    def _runs(self, gains: Floats, backwards: bool) -> Floats:
        """For each token and word that match, the weight of the best unbroken match that ends there."""
        runs = gains.copy()
        tokens = range(len(gains))[:: -1 if backwards else 1]
        earlier: list[tuple[int, float]] = []
        for token in tokens:
            found = np.flatnonzero(gains[token]).tolist()
            for j in found:
                pairs = (((j, i) if backwards else (i, j), run) for i, run in earlier)
                runs[token, j] += max((run for pair, run in pairs if self._continues(*pair)), default=0)
            if found:
                earlier = sorted(((j, runs[token, j]) for j in found), key=lambda item: -item[1])[:16]
        return runs

    def features(self, wording: Wording) -> Floats:
        """One row a word. The first column is the share of the focus that a run through it matches."""
        page, tokens = self._page, [_bare(token) for token in wording.focus]
        likeness = process.cdist(tokens, self._bare, scorer=fuzz.ratio, score_cutoff=_LEAST_LIKENESS) / 100
        weights = np.array([min(len(token), 6) + 1.0 for token in tokens], dtype=np.float32)
        if not wording.quoted:
            weights[[bool(_FILLER.fullmatch(token)) for token in tokens]] = 0.3
        gains = likeness * (weights / weights.sum())[:, None]
        forward, backward = self._runs(gains, backwards=False), self._runs(gains, backwards=True)
        through = forward + backward - gains
        best = through.argmax(0), np.arange(len(self._bare))
        share, matched = through[best], likeness.max(0)
        nearly = share * (share > 0.6 * share.max())
        columns = [
            share,
            (share > 0) & (share >= share.max() - 1e-4),
            np.full_like(share, share.max()),
            matched,
            share * (forward[best] == gains[best]),
            share * (backward[best] == gains[best]),
            np.isin(self._texts, wording.focus) * share,
            (np.bincount(page.phrase_of, page.letters * matched) / self._letters)[page.phrase_of],
            np.minimum(np.bincount(page.phrase_of, gains.max(0)), 1)[page.phrase_of],
            np.where(page.before == NONE, 0, nearly[page.before]),
            np.where(page.after == NONE, 0, nearly[page.after]),
            np.full_like(share, wording.quoted),
        ]
        return np.stack(columns, axis=1).astype(np.float32)
