"""Making up a form's fields, filling them in and asking for them."""

from typing import NamedTuple

from odl_sdk.rendering.marks import Type
from odl_sdk.training.reading.synthetic.draft import Draft, Piece
from odl_sdk.training.reading.synthetic.values import FIELDS, LABELS
from odl_sdk.training.reading.wording import about_label, listed

_ASKED = {
    name: (kind, listed(labels), listed(asks)) for name, (kind, labels, asks) in FIELDS["asked"].items()
}
_KINDS = [kind for kind in LABELS if kind != "passage"] + ["phrase"] * 3 + ["person", "date", "code"]


class Field(NamedTuple):
    """`value` is empty if the field was left blank. `others` ask for it without the label's words."""

    label: str
    value: str
    others: list[str]


class Filling:
    """One form's habits of print and of typing, and the fields that it has used up."""

    def __init__(self, draft: Draft) -> None:
        self.draft, self.rng = draft, draft.rng
        rng = draft.rng
        self.printed = draft.type()
        filled = [draft.type(rng.uniform(0.9, 1.25)), draft.type(rng.uniform(1, 1.2), "mono"), self.printed]
        self.filled = (
            draft.type(rng.uniform(1.3, 2), "hand")._replace(leading=1)
            if draft.chance(0.1)
            else rng.choice(filled)
        )
        self.capitals, self.colons = rng.choice([0, 0, 0.3, 1, 1]), rng.choice([0, 0.1, 0.6, 0.9, 1, 1])
        self.shouted, self.blanks = rng.choice([0, 0, 0.2, 1]), rng.choice([0, 0.05, 0.15, 0.3])
        self.lift, self.wobble = rng.choice([0, 0, rng.uniform(-0.35, 0.65)]), rng.choice([0, 0, 0.1, 0.25])
        self.unasked, self.used = list(_ASKED), set[str]()
        rng.shuffle(self.unasked)

    def field(self, kind: str | None = None) -> Field:
        draft, rng, others = self.draft, self.rng, []
        if kind is None and len(self.unasked) > 2 and draft.chance(0.3):
            kind, labels, asks = _ASKED[self.unasked.pop()]
            label = rng.choice(labels)
            others = [rng.choice(asks if draft.chance(0.75) else [about_label(rng.choice(labels), rng)])]
        else:
            kind = kind or rng.choice(_KINDS)
            label = rng.choice(LABELS[kind]) if draft.chance(0.6) else draft.values.label()
            kind = rng.choice([*_KINDS, "list", "list", "passage"]) if draft.chance(0.12) else kind
        if label.lower() in self.used:
            return self.field()
        self.used.add(label.lower())
        label = label.upper() if draft.chance(self.capitals) else label
        label = f"{len(self.used)}. {label}" if draft.chance(0.03) else label
        label += ":" if draft.chance(self.colons) and not label.endswith("?") else ""
        value = "" if draft.chance(self.blanks) else draft.values.of(kind)
        return Field(
            draft.spelt(label), draft.spelt(value.upper() if draft.chance(self.shouted) else value), others
        )

    def fill(
        self,
        field: Field,
        key: Piece,
        x: float,
        y: float,
        room: float,
        indent: float = 0,
        type: Type | None = None,
    ) -> Piece:
        """Writes a field's value, a little off its line as a typist leaves it, and asks for it."""
        lift = self.lift + self.rng.gauss(0, self.wobble)
        value = self.draft.write(field.value, x, y - lift, room, type or self.filled, "value", indent=indent)
        self.ask(field, key, value.words)
        return value._replace(baseline=max(value.baseline + lift, y))

    def ask(self, field: Field, key: Piece, answer: list[int]) -> None:
        if answer or self.draft.chance(0.5):
            for question in [about_label(field.label, self.rng), *field.others]:
                self.draft.ask(question, answer, key.words)

    def span(self, text: str, type: Type | None = None) -> float:
        type = type or self.printed
        return max(map(type.face.width, text.split("\n"))) * type.size

    def ask_for_absent(self) -> None:
        asks = [self.rng.choice(_ASKED[self.unasked[0]][2]), about_label(self.field().label, self.rng)]
        self.draft.ask(self.rng.choice(asks), [], [])
