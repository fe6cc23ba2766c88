"""Labelled pages as arrays. The frozen encoder runs here, once for each distinct phrase and question."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from random import Random
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from odl_sdk.reading.arrangement import Arrangement, Floats
from odl_sdk.reading.encoder import normalised, shared_encoder
from odl_sdk.reading.features import DATE, geometry, word_features
from odl_sdk.reading.matching import Matcher, Wording
from odl_sdk.training.reading.labelled import LabelledPage, Question
from odl_sdk.training.reading.wording import WORDING, listed

UNKNOWN, NOWHERE = -100, -1
MOST_QUESTIONS, QUESTIONS_A_STEP = 16, 8
_BATCH_WORDS = 1000
_BY_WORD = ("matches", "answers", "starts")
Arrays = dict[str, NDArray[Any]]
Batch = dict[str, Tensor]


class Example(NamedTuple):
    """Arrays with a row for each word, and arrays with a row for each question."""

    words: Arrays
    questions: Arrays


def _kind(question: Question, page: Arrangement, matches: Floats) -> int:
    """An index of `KINDS`."""
    if question.key and matches[question.key[-1], 0] > 0.65:
        return 4
    if not question.answers:
        return UNKNOWN
    answer = page.text(question.answers[0])
    if len(answer.split()) > 6:
        return 3
    return 0 if DATE.search(answer) else 1 if sum(map(str.isdigit, answer)) > 0.3 * len(answer) else 2


def _pointer(words: list[int] | None, end: int) -> int:
    return UNKNOWN if words is None else words[end] if words else NOWHERE


class Examples:
    """Examples by source, which refer to rows of one table of the encoder's vectors."""

    def __init__(self) -> None:
        self.sources: dict[str, list[Example]] = {}
        self._rows: dict[tuple[str, ...], int] = {}
        self._count = self._encoded = 0
        self._vectors = torch.empty(0, dtype=torch.bfloat16)

    def add(self, source: str, pages: Iterable[LabelledPage], rng: Random) -> None:
        self.sources.setdefault(source, []).extend(self._example(page, rng) for page in pages)
        new = list(self._rows)[self._encoded :]
        chunks = (shared_encoder().embed(new[start : start + 20_000]) for start in range(0, len(new), 20_000))
        self._vectors = torch.cat(
            [self._vectors, *(torch.from_numpy(np.vstack(c)).bfloat16() for c in chunks)]
        )
        self._encoded = len(self._rows)

    def _row(self, phrase: Sequence[str]) -> int:
        """Where a phrase's own vector will be. Its words' vectors follow."""
        key = normalised(phrase)
        if key not in self._rows:
            self._rows[key] = self._count
            self._count += 1 + len(key)
        return self._rows[key]

    def _example(self, page: LabelledPage, rng: Random) -> Example:
        arranged = Arrangement(page.words)
        rows = np.empty((len(page.words), 2), dtype=np.int64)
        for members, phrase in zip(arranged.phrases, arranged.phrase_texts(), strict=True):
            row = self._row(phrase)
            rows[members] = [(row, row + 1 + i) for i in range(len(members))]
        places = np.array(page.places or np.zeros((len(rows), 4)), dtype=np.int64)
        words: Arrays = {
            "rows": rows,
            "features": word_features(arranged),
            "geometry": geometry(arranged),
            "places": places,
        }
        stray = [Question(rng.choice(listed(WORDING["stray"])), [])] * (rng.random() < 0.3)
        questions, matcher = page.questions + stray, Matcher(arranged)
        asked = [
            self._asked(q, arranged, matcher)
            for q in rng.sample(questions, min(len(questions), MOST_QUESTIONS))
        ]
        return Example(words, {name: np.stack([arrays[name] for arrays in asked]) for name in asked[0]})

    def _asked(self, question: Question, page: Arrangement, matcher: Matcher) -> Arrays:
        wording = Wording.of(question.text)
        matches = matcher.features(wording)
        answers, starts = np.zeros((2, len(page.words)), dtype=np.int8)
        for number, place in enumerate(question.answers, 1):
            answers[place], starts[place[0]] = number, 1
        return {
            "question_rows": np.array([self._row(wording.focus), self._row(wording.frame)]),
            "matches": matches.astype(np.float16),
            "answers": answers,
            "starts": starts,
            "keys": np.array(
                [_pointer(question.key, 0), _pointer(question.key, -1), _pointer(question.row, 0)]
            ),
            "kind": np.array(_kind(question, page, matches)),
        }

    def batches(self, mix: Mapping[str, float], rng: Random) -> Iterator[Batch]:
        """Endless batches of pages of like length, drawn from the sources in the proportions of `mix`."""
        decks: dict[str, list[Example]] = {source: [] for source in mix if self.sources.get(source)}
        waiting = defaultdict[int, list[Example]](list)
        while True:
            (source,) = rng.choices(list(decks), [mix[source] for source in decks])
            decks[source] = decks[source] or rng.sample(self.sources[source], len(self.sources[source]))
            example = decks[source].pop()
            # Few distinct shapes: the CPU's bfloat16 kernels are compiled anew for each.
            length = -(-len(example.words["rows"]) // 16) * 16
            waiting[length].append(example)
            if (len(waiting[length]) + 1) * (length + 16) > _BATCH_WORDS:
                yield self._batch(waiting.pop(length), length, rng)

    def _batch(self, examples: list[Example], longest: int, rng: Random) -> Batch:
        arrays: Arrays = {}

        def room(name: str, like: NDArray[Any], *shape: int) -> NDArray[Any]:
            if name not in arrays:
                arrays[name] = np.zeros((len(examples), *shape, *like.shape[len(shape) :]), like.dtype)
            return arrays[name]

        for i, (words, questions) in enumerate(examples):
            length, known = len(words["rows"]), len(questions["kind"])
            chosen = rng.sample(range(known), min(known, QUESTIONS_A_STEP))
            for name, values in (words | {"present": np.ones(length, bool)}).items():
                room(name, values, longest)[i, :length] = values
            for name, values in (questions | {"asked": np.ones(known, bool)}).items():
                if name in _BY_WORD:
                    room(name, values, QUESTIONS_A_STEP, longest)[i, : len(chosen), :length] = values[chosen]
                else:
                    room(name, values, QUESTIONS_A_STEP)[i, : len(chosen)] = values[chosen]
        batch = {name: torch.from_numpy(values) for name, values in arrays.items()}
        return batch | {
            "meanings": self._vectors[batch["rows"]],
            "question": self._vectors[batch["question_rows"]],
        }
