"""Tables, asked about by row and column."""

from odl_sdk.rendering.marks import Align, Type
from odl_sdk.training.reading.synthetic.draft import Draft
from odl_sdk.training.reading.synthetic.values import GOODS, LABELS
from odl_sdk.training.reading.wording import WORDING, about_label

_KINDS = (
    "number",
    "number",
    "measure",
    "measure",
    "amount",
    "amount",
    "date",
    "code",
    "person",
    "place",
    "phrase",
)


def table(
    draft: Draft, x: float, y: float, room: float, rows: int, head_type: Type, cell_type: Type
) -> float:
    """Sets a table and returns the baseline after it."""
    rng, values = draft.rng, draft.values
    count = rng.randint(2, max(2, min(6, int(room / 9))))
    named = rows > 1 and draft.chance(0.8)
    kinds = rng.choices(_KINDS, k=count)
    heads = [rng.choice(LABELS[kind]) if draft.chance(0.7) else values.term().title() for kind in kinds]
    heads = [head.upper() for head in heads] if draft.chance(0.4) else heads
    step, pitch = room / count * rng.uniform(0.8, 1), rng.uniform(1.25, 2.4)
    align: Align = rng.choice(["left", "left", "center", "right"])
    head_type = head_type._replace(leading=1.15, align=rng.choice([align, align, "center"]))
    cell_type = cell_type._replace(leading=1.1, size=min(cell_type.size, 1.1), align=align)
    columns = [draft.number() for _ in heads]

    def row(texts: list[str], type: Type, role: str) -> list[list[int]]:
        nonlocal y
        number = draft.number()
        pieces = [
            draft.write(text, x + i * step, y, step - 1.2, type, role, cell=(number, columns[i]))
            for i, text in enumerate(texts)
        ]
        y = max(y, *(piece.baseline for piece in pieces)) + pitch
        return [piece.words for piece in pieces]

    keys = row(heads, head_type, "column head")
    y += rng.choice([0, rng.random()])
    namer = rng.choice(
        [values.fake.last_name, values.fake.state, values.fake.name, values.term, lambda: rng.choice(GOODS)]
    )
    for number, name in enumerate(dict.fromkeys(namer().title() for _ in range(rows))):
        texts = ["" if draft.chance(0.05) else values.of(kind) for kind in kinds]
        cells = row([name, *texts[1:]] if named else texts, cell_type, "cell")
        for i, head in enumerate(heads):
            if heads.count(head) > 1:
                continue
            if number == 0 and cells[i] and draft.chance(1 if rows == 1 else 0.4):
                draft.ask(about_label(head, rng), cells[i], keys[i])
            if named and i and draft.chance(2 / count):
                question = rng.choice(WORDING["cell"]).format(column=head.lower(), row=name)
                draft.ask(question, cells[i], keys[i], cells[0])
        if named and cells[1] and draft.chance(0.6 if count <= 3 else 0.15):
            draft.ask(about_label(name, rng), cells[1], cells[0])
    return y + 1


def table_page(draft: Draft) -> None:
    rng, type = draft.rng, draft.type()
    title = draft.write(draft.values.label(), 0, 0, draft.width, type._replace(size=1.3), "title")
    y = table(
        draft, 0, title.baseline + 3, draft.width, rng.randint(3, 9), type, rng.choice([type, draft.type()])
    )
    if draft.chance(0.5):
        draft.write(draft.values.prose(1), 0, y, draft.width, type, "text")
    absent = rng.choice(WORDING["cell"]).format(column=draft.values.term(), row=draft.values.of("country"))
    draft.ask(absent, [])
