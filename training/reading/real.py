"""Real pages, whose answers are given as text, turned into pages whose answers are known word by word."""

from collections.abc import Iterator
from random import Random

import numpy as np
from rapidfuzz.distance import Levenshtein

from odl_sdk.reading.arrangement import Arrangement
from odl_sdk.reading.questions import KnownQuestion, QuestionedPage
from odl_sdk.reading.words import Word, single_words
from odl_sdk.training.reading.labelled import LabelledPage, Question
from odl_sdk.training.reading.wording import RECEIPT, WORDING, about_label, about_receipt, listed

# CORD asks for these whenever a receipt has them, so a receipt that is not asked lacks them.
_ALWAYS_ASKED = ("tax amount", "service charge", "discounted price in total", "amount of change in cash")
_EXCERPT_WORDS = 130


def _places(words: list[Word], order: list[int], question: KnownQuestion) -> list[list[int]]:
    """The runs of words that spell the answer best, within its own segments if those are known."""
    if question.answer_words:
        order = [i for segment in question.answer_words for i in order if words[i].segment == segment]
    answer = "".join(question.answers[0].lower().split())
    scored = []
    for start in range(len(order)):
        text = ""
        for end in range(start, len(order)):
            text += words[order[end]].text.lower()
            scored.append((Levenshtein.normalized_similarity(text, answer), order[start : end + 1]))
            if len(text) > len(answer):
                break
    best = max((score for score, _ in scored), default=0)
    return [run for score, run in scored if score == best > 0.5]


def receipt(page: QuestionedPage, rng: Random) -> Iterator[LabelledPage]:
    """Each question once as a template and twice in everyday words, and a few that have no answer."""
    words = list(single_words(page))
    order = [i for phrase in Arrangement(words).phrases for i in phrase]
    questions = [
        Question(about_receipt(known.key, rng, everyday), places)
        for known in page.questions
        if (places := _places(words, order, known))
        for everyday in (False, True, True)
    ]
    unsaid = [rng.choice(listed(WORDING["not_on_receipts"]))]
    lacking = [key for key in _ALWAYS_ASKED if key not in {known.key for known in page.questions}]
    if page.source == "cord" and lacking:
        unsaid.append(rng.choice(RECEIPT[rng.choice(lacking)]))
    if questions:
        yield LabelledPage(words, questions + [Question(text, []) for text in unsaid])


def form(page: QuestionedPage, rng: Random) -> Iterator[LabelledPage]:
    """Excerpts around the fields: most of a large form is print that teaches nothing."""
    words = list(single_words(page))
    middles = np.array([(word.top + word.bottom) / 2 for word in words])
    waiting = [known for known in page.questions if known.answer_words]
    while waiting:
        _, y, _, height = page.words[waiting[0].answer_words[0]].bbox
        near = {words[i].segment for i in np.argsort(abs(middles - y - height / 2))[:_EXCERPT_WORDS]}
        here = [known for known in waiting if near.issuperset(known.answer_words)]
        waiting = [known for known in waiting[1:] if known not in here]
        excerpt, questions = [word for word in words if word.segment in near], []
        for known in here:
            keys = [segment for segment in near if page.words[segment].text.strip() == known.key.strip()]
            places = _places(excerpt, list(range(len(excerpt))), known)
            if len(keys) == 1 and places:
                key = [i for i, word in enumerate(excerpt) if word.segment == keys[0]]
                questions.append(Question(about_label(known.key, rng), places, key, []))
        if questions:
            yield LabelledPage(excerpt, questions)
