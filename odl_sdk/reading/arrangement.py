"""What geometry alone says about words: their neighbours, their phrases and their order."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from odl_sdk.reading.words import Area, Word

Floats = NDArray[np.float32]
Indices = NDArray[np.int64]
Mask = NDArray[np.bool_]

NONE = -1
_WIDEST_SPACE = 1.9  # in letters


def _nearest(distances: Floats, allowed: Mask) -> Indices:
    return np.where(allowed.any(1), np.where(allowed, distances, np.inf).argmin(1), NONE)


def _overlap(low: Floats, high: Floats) -> Floats:
    """The shared length of each pair of intervals, as a part of the shorter."""
    shared = np.minimum(high[:, None], high) - np.maximum(low[:, None], low)
    return np.asarray(shared / np.maximum(np.minimum((high - low)[:, None], high - low), 1e-3))


class Arrangement:
    """A few hundred words at most, since every pair is compared.

    A phrase is a run of words on one line that no wide gap or colon parts. `boxes` and `phrase_boxes` hold
    left, top, right and bottom, with x in pairs of typical letters and y in typical word heights.
    """

    def __init__(self, words: Sequence[Word]) -> None:
        self.words = words
        self._corners = np.array([word[1:5] for word in words], dtype=np.float64)
        self.letters = np.array([len(word.text) for word in words], dtype=np.float32)
        sizes = self._corners[:, 2:] - self._corners[:, :2]
        unit = np.array([2 * np.median(sizes[:, 0] / self.letters), np.median(sizes[:, 1])])
        unit = np.where(unit > 1e-9, unit, 1)
        self.boxes: Floats = (
            (self._corners - np.tile(self._corners[:, :2].min(0), 2)) / np.tile(unit, 2)
        ).astype(np.float32)
        self.after, self.before = self._line_neighbours()
        self.phrases = self._phrases()
        self.phrase_of = np.empty(len(words), dtype=np.int64)
        for number, members in enumerate(self.phrases):
            self.phrase_of[members] = number
        flat = self.boxes[np.concatenate(self.phrases)]
        starts = np.cumsum([0, *map(len, self.phrases[:-1])])
        self.phrase_boxes: Floats = np.hstack(
            [np.minimum.reduceat(flat[:, :2], starts), np.maximum.reduceat(flat[:, 2:], starts)]
        )
        self.below, self.above = self._phrase_neighbours()

    def _line_neighbours(self) -> tuple[Indices, Indices]:
        left, top, right, bottom = self.boxes.T
        level = _overlap(top, bottom)
        follows = (level > 0.4) & ((left + right) > (left + right)[:, None])
        # Of two words about as near, the one more level with this one is its neighbour.
        distances = np.maximum(left - right[:, None], 0) + 2 * (1 - level) + 0.01 * (left - left[:, None])
        after, before = _nearest(distances, follows), _nearest(distances.T, follows.T)
        segments = np.array([word.segment for word in self.words])
        continued = np.flatnonzero(segments[1:] == segments[:-1])
        after[continued], before[continued + 1] = continued + 1, continued
        return after, before

    def _phrases(self) -> list[list[int]]:
        left, _, right, _ = self.boxes.T.tolist()
        letters, after, before = self.letters.tolist(), self.after.tolist(), self.before.tolist()
        joins = {}
        for i, j in enumerate(after):
            if j == NONE or before[j] != i or self.words[i].text.endswith(":"):
                continue
            letter = (right[i] - left[i] + right[j] - left[j]) / (letters[i] + letters[j])
            if left[j] - right[i] < _WIDEST_SPACE * letter:
                joins[i] = j
        phrases = [[i] for i in sorted(set(range(len(after))).difference(joins.values()))]
        for phrase in phrases:
            while phrase[-1] in joins:
                phrase.append(joins[phrase[-1]])
        return phrases

    def _phrase_neighbours(self) -> tuple[Indices, Indices]:
        left, top, right, bottom = self.phrase_boxes.T
        drop = (top + bottom - (top + bottom)[:, None]) / 2
        under = (drop > 0.5) & (_overlap(left, right) > 0.05) & (_overlap(top, bottom) < 0.6)
        distances = drop + 0.02 * np.abs(left - left[:, None])
        return _nearest(distances, under), _nearest(distances.T, under.T)

    def phrase_texts(self) -> list[tuple[str, ...]]:
        return [tuple(self.words[i].text for i in phrase) for phrase in self.phrases]

    def inside(self, area: Area) -> Mask:
        """Which words have their centre in an area of the page."""
        centres = (self._corners[:, :2] + self._corners[:, 2:]) / 2
        return np.asarray(((centres >= area[:2]) & (centres <= np.add(area[:2], area[2:]))).all(1))

    def text(self, chosen: Iterable[int]) -> str:
        """Some of the words, line by line and from left to right."""
        middles = self.phrase_boxes[self.phrase_of][:, 1::2].mean(1)
        lines: list[list[int]] = []
        for i in sorted(chosen, key=lambda i: middles[i]):
            if lines and middles[i] - middles[lines[-1][0]] < 0.55 * (self.boxes[i, 3] - self.boxes[i, 1]):
                lines[-1].append(i)
            else:
                lines.append([i])
        ordered = (self.words[i] for line in lines for i in sorted(line, key=lambda i: self.words[i].left))
        return "".join(word.text if word.glued else f" {word.text}" for word in ordered).strip()
