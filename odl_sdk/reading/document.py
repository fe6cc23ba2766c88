"""A document that has been read once and can be asked many times."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec
import numpy as np
from tqdm import tqdm

from odl_sdk.errors import DataError
from odl_sdk.reading.arrangement import Mask
from odl_sdk.reading.matching import Wording
from odl_sdk.reading.model import Model, Sighting, Window
from odl_sdk.reading.words import Area, WordPage, checked_area, single_words

LONGEST_QUESTION = 1000
# A long page is read in overlapping bands. Each answers only for its core, so no key or answer is cut in two.
_BEFORE, _CORE, _AFTER = 50, 250, 100


class Answer(msgspec.Struct, frozen=True):
    """LayoutCoT's three steps: the question's `analysis`, the relevant `area`, and the `text` drawn from it.

    `area` is x, y, width and height on page `page_number`, counted from 1. When the document does not say,
    `text` is empty and both are None. `confidence` is the model's own belief in the outcome, from 0 to 1.
    """

    text: str
    analysis: str
    area: list[float] | None
    confidence: float
    page_number: int | None


class _Band(NamedTuple):
    page_number: int
    window: Window
    core: Mask


def _bands(page: WordPage, number: int, model: Model) -> Iterator[_Band]:
    words = list(single_words(page))
    step = _CORE if len(words) > _BEFORE + _CORE + _AFTER else max(len(words), 1)
    for start in range(0, len(words), step):
        indices = np.arange(max(start - _BEFORE, 0), min(start + step + _AFTER, len(words)))
        yield _Band(
            number, model.read([words[i] for i in indices]), (indices >= start) & (indices < start + step)
        )


def _chance(odds: float) -> float:
    return (1 + math.tanh(odds / 2)) / 2


class Document:
    """What `read` returns. `pages` holds the words that were found."""

    def __init__(self, pages: Sequence[WordPage], model: Model) -> None:
        self.pages, self._model = pages, model
        shown = tqdm(pages, "reading", unit="page", disable=None, delay=1, leave=False)
        self._bands = [band for number, page in enumerate(shown, 1) for band in _bands(page, number, model)]

    def ask(
        self, question: str, *, area: Sequence[float] | None = None, page_number: int | None = None
    ) -> Answer:
        """Answers from the whole document, or only from page `page_number` or a corrected `area`."""
        corrected = None if area is None else checked_area(area, "area")
        found = self.locate(question, corrected, page_number)
        if found is None:
            return Answer("", "There are no words to draw an answer from.", None, 1.0, None)
        number, sighting = found
        asks = f"The question asks for {sighting.kind}"
        if sighting.odds < 0 and corrected is None:
            return Answer(
                "", f"{asks}, which the document does not give.", None, _chance(-sighting.odds), None
            )
        page, label = sighting.window.page, sighting.label()
        chosen = corrected or sighting.area()
        chances = self._model.answer(sighting, page.inside(chosen))
        where = f'by the words "{label}"' if label else "by its look and its place"
        analysis = f"{asks}, drawn from the given area." if corrected else f"{asks}, found {where}."
        # A total that is printed twice is no less sure for that.
        same = [word.text == page.words[sighting.anchor].text for word in page.words]
        confidence = (
            _chance(sighting.odds) * sighting.chances[same].sum() * np.maximum(chances, 1 - chances).min()
        )
        text = page.text(np.flatnonzero(chances > 0.5))
        return Answer(text, analysis, list(chosen), min(float(confidence), 1.0), number)

    def locate(
        self, question: str, area: Area | None = None, page_number: int | None = None
    ) -> tuple[int, Sighting] | None:
        """The first two steps: the page and place most likely to answer, if there are any words."""
        if not isinstance(question, str) or not question.strip():
            raise DataError(f"the question must be some text, not {question!r:.80}")
        if len(question) > LONGEST_QUESTION:
            raise DataError(f"the question has {len(question)} characters; the limit is {LONGEST_QUESTION}")
        if page_number is not None and page_number not in range(1, len(self.pages) + 1):
            raise DataError(f"there is no page {page_number!r}: the pages are 1 to {len(self.pages)}")
        wording = Wording.of(question)
        meaning = self._model.understand(wording)
        sightings = (
            (number, self._model.locate(window, wording, meaning, allowed))
            for number, window, core in self._bands
            if page_number in (None, number)
            and (allowed := core & window.page.inside(area) if area else core).any()
        )
        return max(sightings, key=lambda found: found[1].odds, default=None)
