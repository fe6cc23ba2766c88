"""ANLS on pages with known answers, beside a plain rule."""

from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random

import numpy as np
from rapidfuzz.distance import Levenshtein
from tqdm import tqdm

from odl_sdk.reading.arrangement import NONE, Arrangement
from odl_sdk.reading.document import Document
from odl_sdk.reading.matching import Matcher, Wording
from odl_sdk.reading.model import SHIPPED, load
from odl_sdk.reading.questions import KnownQuestion, QuestionedPage
from odl_sdk.reading.words import WordPage, single_words

# Model-written, before any training, and never trained on.
EVERYDAY = {
    "total price": ["How much did the whole thing come to?", "What did I end up paying?", "What's my total?"],
    "subtotal price": ["What did it come to before taxes?", "How much is the subtotal?"],
    "amount of price paid in cash": ["How much cash did I hand over?", "What did I give them in cash?"],
    "amount of change in cash": ["How much did I get back?", "What was my change?"],
    "tax amount": ["How much tax was added?", "What did the tax come to?"],
    "service charge": ["How much did they add for service?", "What's the fee for service?"],
    "discounted price in total": ["How big was my discount?", "How much money was taken off?"],
    "amount of price paid in credit/debit card": [
        "How much went on my card?",
        "What did my card get charged?",
    ],
    "name of menu": ["What was it that I ordered?", "Which item did I purchase?"],
    "total price of menu": ["How much did that dish come to?", "What did the item cost?"],
    "unit price of menu": ["How much does one cost?", "What was the price of each?"],
    "quantity of menu": ["How many did I order?", "How many of them did I get?"],
    "total count of quantity": ["How many items did I get in all?", "What's the total number of items?"],
    "company": ["What's the shop called?", "Which business is this receipt from?", "Who sold me this?"],
    "date": ["When did I shop there?", "What date is on the receipt?", "Which day did I make this purchase?"],
    "address": ["Where is this place?", "What's the shop's address?", "Whereabouts is the store?"],
}
EVERYDAY["total"] = EVERYDAY["total price"]


def similarity(answer: str, right: Sequence[str]) -> float:
    """One question's part of ANLS, from 0 to 1. With no right answers, the right answer is the empty one."""
    best = max(Levenshtein.normalized_similarity(answer.lower(), text.lower()) for text in right or [""])
    return best if best > 0.5 else 0.0


def key_rule(page: WordPage) -> Callable[[str], str]:
    """The baseline: find the key as the model does, and take the phrase right of it or else under it."""
    words = list(single_words(page))
    if not words:
        return lambda key: ""
    arranged = Arrangement(words)
    matcher = Matcher(arranged)

    def answer(key: str) -> str:
        features = matcher.features(Wording.of(f'"{key}"'))
        last = int((features[:, 5] + 0.1 * features[:, 7]).argmax())
        after, below = arranged.after[last], arranged.below[arranged.phrase_of[last]]
        if after != NONE:
            phrase = arranged.phrases[arranged.phrase_of[after]]
            if not words[phrase[-1]].text.endswith(":"):
                return arranged.text(phrase[phrase.index(after) :])
        return "" if below == NONE else arranged.text(arranged.phrases[below])

    return answer


def _without_area(document: Document, question: str) -> str:
    """The answer of a head that tags words straight from the question, with the same leave to say nothing."""
    found = document.locate(question)
    if found is None or found[1].odds < 0:
        return ""
    direct = found[1].direct
    return found[1].window.page.text(np.flatnonzero(direct >= min(direct.max(), 0)))


def _scores(
    document: Document, rule: Callable[[str], str], known: KnownQuestion, rng: Random
) -> dict[str, float]:
    answers = {
        "anls": document.ask(known.question).text,
        "without_area": _without_area(document, known.question),
    }
    if known.key:
        answers["key_rule"] = rule(known.key)
    if known.key in EVERYDAY and known.question.endswith("receipt?"):
        answers["everyday"] = document.ask(rng.choice(EVERYDAY[known.key])).text
        answers["same_as_templates"] = answers["anls"]
    return {name: similarity(text, known.answers) for name, text in answers.items()} | {
        "empty": not answers["anls"]
    }


def evaluate(pages: Sequence[QuestionedPage], model: Path = SHIPPED) -> dict[str, float]:
    """Means times 100, with each page's words shuffled, and the number of `questions`."""
    rng, rows = Random(0), []
    for page in tqdm([page for page in pages if page.questions], unit="page", disable=None, leave=False):
        shuffled = WordPage(page.width, page.height, rng.sample(page.words, len(page.words)))
        document, rule = Document([shuffled], load(model)), key_rule(shuffled)
        rows += [_scores(document, rule, known, rng) for known in page.questions]
    names = dict.fromkeys(name for row in rows for name in row)
    means = {name: 100 * np.mean([row[name] for row in rows if name in row]) for name in names}
    return {"questions": len(rows)} | {name: round(float(mean), 2) for name, mean in means.items()}
