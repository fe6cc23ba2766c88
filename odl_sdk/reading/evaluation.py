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

# Model-written, and kept out of training.
EVERYDAY = {
    "total price": [
        "How much did this set me back?",
        "What was the overall bill?",
        "How much did I have to pay in the end?",
    ],
    "subtotal price": ["What was the bill before any tax?", "Can I see the subtotal?"],
    "amount of price paid in cash": [
        "How much did I pay them using cash?",
        "What amount of cash went over the counter?",
    ],
    "amount of change in cash": ["How much change came back to me?", "What was left over from my money?"],
    "tax amount": ["How much went to tax?", "What tax was I charged on this?"],
    "service charge": ["What did they bill me for the service?", "How much extra was the service?"],
    "discounted price in total": ["How much of a discount was there?", "What did I get off the price?"],
    "amount of price paid in credit/debit card": [
        "How much was taken from my card?",
        "What did I spend on the credit card?",
    ],
    "name of menu": ["What did I have there?", "What's the thing I bought?"],
    "total price of menu": ["What was I charged for that item?", "How much was the dish I had?"],
    "unit price of menu": ["What does a single one go for?", "How much were they each?"],
    "quantity of menu": ["How many of those did I have?", "What number of them did I take?"],
    "total count of quantity": [
        "How many items are on the bill altogether?",
        "How many pieces did I buy overall?",
    ],
    "company": [
        "What place gave me this receipt?",
        "Which store did I go to?",
        "What's the name of the seller?",
    ],
    "date": ["When did this happen?", "What day did I buy these things?", "When is the receipt from?"],
    "address": [
        "Where's the shop situated?",
        "At what address did I buy this?",
        "How do I get to the store?",
    ],
}
EVERYDAY["total"] = EVERYDAY["total price"]
# What shop and restaurant receipts do not say, though half of it sounds as if they might.
UNANSWERABLE = [
    "What is the shipping cost?",
    "How much is the late fee?",
    "How much was the deposit?",
    "When does the lease end?",
    'What is the "customs duty" in the given receipt?',
    "Who is the landlord?",
    "What is the patient's height?",
    "Which platform does the train leave from?",
    "What is the student's grade?",
    'What is the "hull number"?',
]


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
        if page.questions[0].question.endswith("receipt?"):
            unsaid = [document.ask(question).text for question in UNANSWERABLE]
            rows[-1]["declined"] = unsaid.count("") / len(unsaid)
    names = dict.fromkeys(name for row in rows for name in row)
    means = {name: 100 * np.mean([row[name] for row in rows if name in row]) for name in names}
    return {"questions": len(rows)} | {name: round(float(mean), 2) for name, mean in means.items()}
