"""The trained part at work: a page is encoded once, and each question takes three steps over it."""

from collections.abc import Sequence
from functools import cache
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from odl_sdk.errors import ModelError
from odl_sdk.reading.arrangement import Arrangement, Floats, Mask
from odl_sdk.reading.encoder import session, shared_encoder
from odl_sdk.reading.features import geometry, word_features
from odl_sdk.reading.matching import Matcher, Wording
from odl_sdk.reading.words import Area, Word, bounds

SHIPPED = Path(__file__).with_name("weights")
GRAPHS = ("page", "area", "answer")
KINDS = (
    "a date",
    "a number or an amount",
    "a name or a short text",
    "a longer text",
    "the content of a named field",
)
_LABEL_WORDS = 6


class Window(NamedTuple):
    """Words that the network has read together, with all that questions need of them."""

    page: Arrangement
    matcher: Matcher
    inputs: dict[str, Floats]


class Sighting(NamedTuple):
    """The outcome of the first two steps in one window. `odds` are log odds against "it does not say"."""

    window: Window
    kind: str
    odds: float
    chances: Floats
    key: Floats
    growth: Floats
    clues: Floats
    direct: Floats

    @property
    def anchor(self) -> int:
        """The word at which the answer most likely starts."""
        return int(self.chances.argmax())

    def area(self) -> Area:
        """The box around the phrases that the area step chose."""
        page = self.window.page
        chosen = np.bincount(page.phrase_of, np.tanh(self.growth / 2)) > 0
        chosen[page.phrase_of[self.anchor]] = True
        return bounds(compress(page.words, chosen[page.phrase_of]))

    def label(self) -> str:
        """The printed words that led to the area, if any did."""
        page = self.window.page
        if self.key.max() < 0.5:
            return ""
        phrase = page.phrases[page.phrase_of[self.key.argmax()]]
        return page.text(
            (phrase[: phrase.index(self.anchor)] if self.anchor in phrase else phrase)[-_LABEL_WORDS:]
        )


class Model:
    def __init__(self, folder: Path) -> None:
        paths = [folder / f"{name}.onnx" for name in GRAPHS]
        for path in paths:
            if not path.is_file():
                raise ModelError(f"{folder} is not a reading model: it has no {path.name}")
        self._page, self._area, self._answer = map(session, paths)
        self._encoder = shared_encoder()

    def read(self, words: Sequence[Word]) -> Window:
        page = Arrangement(words)
        vectors = self._encoder.embed(page.phrase_texts())
        meanings = np.empty((len(words), 2, vectors[0].shape[1]), dtype=np.float32)
        for members, rows in zip(page.phrases, vectors, strict=True):
            meanings[members, 0], meanings[members, 1] = rows[0], rows[1:]
        inputs = {"meanings": meanings[None], "geometry": geometry(page)[None]}
        (states,) = self._page.run(None, {**inputs, "features": word_features(page)[None]})
        return Window(page, Matcher(page), {**inputs, "states": states})

    def understand(self, wording: Wording) -> Floats:
        return np.stack([rows[0] for rows in self._encoder.embed([wording.focus, wording.frame])])

    def locate(self, window: Window, wording: Wording, question: Floats, allowed: Mask) -> Sighting:
        """Steps one and two: the kind of question, and where among the `allowed` words its answer lies."""
        matches = window.matcher.features(wording)
        inputs = {"question": question[None, None], "matches": matches[None, None], "allowed": allowed[None]}
        kind, keys, anchors, *rest = (
            output[0, 0] for output in self._area.run(None, {**window.inputs, **inputs})
        )
        odds = np.logaddexp.reduce(anchors[:-1])
        chances = np.exp(anchors[:-1] - odds)
        return Sighting(window, KINDS[kind.argmax()], float(odds - anchors[-1]), chances, keys[1, :-1], *rest)

    def answer(self, sighting: Sighting, inside: Mask) -> Floats:
        """Step three: each word's chance of belonging to the answer drawn from the words `inside`."""
        (logits,) = self._answer.run(
            None, {"clues": sighting.clues[None, None], "inside": inside[None, None]}
        )
        chances: Floats = (1 + np.tanh(logits[0, 0] / 2)) / 2 * inside
        chances[sighting.anchor] = 1
        return chances


@cache
def load(folder: Path) -> Model:
    return Model(folder)
