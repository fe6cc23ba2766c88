"""Articles: a title, a byline, and sections whose sentences state facts."""

from string import Formatter

from odl_sdk.rendering.marks import Type
from odl_sdk.training.reading.synthetic.draft import Draft
from odl_sdk.training.reading.synthetic.values import FIELDS, LABELS
from odl_sdk.training.reading.wording import about_label, listed

_TITLE = """What is the title?|What is the headline?|What is this article called?|title
What is the document's title?"""
_AUTHOR = "Who wrote this?|Who is the author?|Who is the article by?|author"
_DATE = "When was this published?|What is the date?|When was it written?"


def _fact(draft: Draft, template: str, before: int) -> tuple[str, list[tuple[str, range]]]:
    """A sentence, and questions with the places of their answers among words that `before` others precede."""
    slots = {kind: draft.values.of(kind) for kind in FIELDS["facts"][template]}
    text, asked = "", []
    for literal, kind, _, _ in Formatter().parse(template):
        text += literal
        if kind:
            slots.setdefault(kind, draft.values.of(kind))
            start = before + len(text.split())
            text += slots[kind]
            if questions := FIELDS["facts"][template].get(kind):
                asked.append((draft.rng.choice(listed(questions)), range(start, before + len(text.split()))))
    return text, [(question.format(**slots), words) for question, words in asked]


def _section(draft: Draft, facts: list[str], x: float, y: float, room: float, type: Type) -> float:
    rng, heading = draft.rng, draft.rng.choice([*LABELS["passage"], draft.values.label()])
    key = draft.write(heading * draft.chance(0.6), x, y, room, type._replace(size=1.15), "title")
    text = draft.values.prose(rng.randint(0, 1))
    asked: list[tuple[str, range]] = []
    for template in facts:
        sentence, questions = _fact(draft, template, len(text.split()))
        text, asked = f"{text} {sentence} {draft.values.prose(rng.randint(0, 1))}".strip(), asked + questions
    body = draft.write(text, x, key.baseline + 1.8, room, type, "text")
    if len(body.words) == len(text.split()):  # else an address was broken over two lines
        for question, words in asked:
            draft.ask(question, [body.words[i] for i in words])
    if key.words:
        draft.ask(about_label(heading, rng), body.words, key.words)
    return body.baseline + rng.uniform(2, 3.5)


def article(draft: Draft) -> None:
    rng, values = draft.rng, draft.values
    type = draft.type()._replace(leading=rng.uniform(1.15, 1.5))
    top = type._replace(align=rng.choice(["left", "center"]))
    if draft.chance(0.3):
        draft.write(values.of("company"), 0, -5, draft.width, top._replace(size=0.8), "furniture")
    piece = draft.write(
        values.of("phrase"), 0, 0, draft.width, top._replace(size=rng.uniform(1.3, 2.6)), "title"
    )
    draft.ask(rng.choice(listed(_TITLE)), piece.words, [])
    for kind, lead, questions in (("person", rng.choice(["By ", ""]), _AUTHOR), ("date", "", _DATE)):
        if draft.chance(0.7):
            piece = draft.write(lead + values.of(kind), 0, piece.baseline + 2, draft.width, top, "text")
            draft.ask(rng.choice(listed(questions)), piece.words[bool(lead) :], [])
    absent, *facts = rng.sample(list(FIELDS["facts"]), 6)
    columns = rng.choice([1, 1, 2])
    step = draft.width / columns
    for column in range(columns):
        y = piece.baseline + 3.5
        for _ in range(rng.randint(1, 3 - columns)):
            y = _section(
                draft, [facts.pop() for _ in range(rng.randint(1, 2))], column * step, y, step - 2, type
            )
    draft.ask(rng.choice(_fact(draft, absent, 0)[1])[0], [])
