"""Invented text: labels, the values that fill them in, and prose."""

import datetime
import tomllib
from collections.abc import Callable
from pathlib import Path
from random import Random

from faker import Faker

from odl_sdk.reading.encoder import shared_encoder
from odl_sdk.training.reading.wording import listed

FIELDS = tomllib.loads(Path(__file__).with_name("fields.toml").read_text(encoding="utf-8"))
LABELS = {kind: listed(labels) for kind, labels in FIELDS["labels"].items()}
OPTIONS, GOODS = listed(FIELDS["words"]["options"]), listed(FIELDS["words"]["goods"])
_MODIFIERS, _NOUNS, _VERBS = (FIELDS["words"][name].split() for name in ("modifiers", "nouns", "verbs"))
_DATES = (
    "%m/%d/%y",
    "%m/%d/%Y",
    "%B %d, %Y",
    "%d %b %Y",
    "%d.%m.%Y",
    "%Y-%m-%d",
    "%m-%d-%y",
    "%b. %d, %Y",
    "%d %B %Y",
)
_CODES = (
    "####",
    "#####",
    "??-####",
    "###-##",
    "?###",
    "##-###-?",
    "??? ###",
    "########",
    "####-?? ##",
    "?-#",
)
_PHONES = ("(###) ###-####", "###-###-####", "###/###-####", "###-####", "+## ### ### ####", "### ### ####")
_UNITS = (
    " mm",
    " mg",
    "%",
    " %",
    " kg",
    " lbs.",
    " ml",
    " days",
    " g",
    " in.",
    " m",
    "",
    "",
    " mg/kg",
    " weeks",
)
_CLAUSES = (
    "the {t} was {v} by the {t}",
    "please have the {t} {v} as soon as possible",
    "all {t}s must be {v} before the {t} is {v}",
    "we have {v} a {t} for each {t}",
    "this {t} is to be {v} with the {t} of {n}",
    "if you have not {v} the {t}, contact {p}",
    "no {t} will be {v} until {d}",
    "{t} {v} to {n} per {t}",
    "to be {v} in accordance with the {t} and any {t}",
    "it is expected that {n} of these {t}s are {v}",
    "see {v} {t}",
)


class Values:
    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self.fake = fake = Faker("en_US", use_weighting=False)
        fake.seed_instance(rng.random())
        self._rare = shared_encoder().vocabulary()
        pick = rng.choice
        self._makers: dict[str, Callable[[], object]] = {
            "person": self._person,
            "surname": fake.last_name,
            "given": fake.first_name,
            "company": fake.company,
            "date": self._date,
            "year": lambda: rng.randint(1900, 2030),
            "time": lambda: f"{rng.randint(1, 12)}:{rng.randint(10, 59)}{pick(['', ' PM', ' a.m.', ':07'])}",
            "code": lambda: fake.bothify(pick(_CODES)).upper(),
            "number": lambda: f"{int(10 ** rng.uniform(0, pick([1, 2, 5]))):,}",
            "age": lambda: rng.randint(2, 90),
            "measure": lambda: f"{10 ** rng.uniform(-1, 3):.{rng.randint(0, 2)}f}{pick(_UNITS)}",
            "amount": lambda: (
                f"{pick(['$', '$', '$ ', '', '€', '£'])}{10 ** rng.uniform(0, 6):,.{pick([0, 2])}f}"
            ),
            "sum": lambda: f"${rng.randint(2, 900)}{pick([' million', ' billion', ',000', '.50', ''])}",
            "phone": lambda: fake.numerify(pick(_PHONES)),
            "email": lambda: fake.email(safe=False),
            "place": lambda: pick([fake.city, fake.state, lambda: f"{fake.city()}, {fake.state_abbr()}"])(),
            "country": fake.country,
            "address": lambda: fake.address().replace("\n", pick(["\n", ", "])),
            "job": fake.job,
            "colour": fake.safe_color_name,
            "answer": lambda: pick(["Yes", "No", "X", "N/A", "None", "x", "yes", "TBD"]),
            "phrase": self._phrase,
            "passage": lambda: self.prose(pick([1, 1, 2, 3])),
            "list": lambda: "\n".join(
                self.of(kind) for kind in [pick(["person", "phrase"])] * rng.randint(2, 4)
            ),
        }

    def of(self, kind: str) -> str:
        return str(self._makers[kind]())

    def term(self) -> str:
        """A noun phrase of an office, or of any words at all."""
        pick = self._rng.choice
        noun = pick(_NOUNS if self._rng.random() < 0.55 else self._rare)
        return pick(
            [noun, f"{pick(_MODIFIERS)} {noun}", f"{pick(self._rare)} {noun}", f"{noun} {pick(_NOUNS)}"]
        )

    def label(self) -> str:
        """A label that no list holds, so that the model has to go by the layout."""
        pick, term = self._rng.choice, self.term()
        tail = pick(
            [f" of {self.term()}", f" {pick(_VERBS)}", f" ({pick(_NOUNS)})", f"/{pick(_NOUNS)}", "(s)", " #"]
        )
        if self._rng.random() < 0.08:
            return self._clause().capitalize() + pick(["?", ""])
        return pick([term, term, term + tail]).title().replace("(S)", "(s)").replace(" Of ", " of ")

    def prose(self, sentences: int) -> str:
        return " ".join(self._sentence() for _ in range(sentences))

    def _sentence(self) -> str:
        if self._rng.random() < 0.2:
            return str(self.fake.sentence(10))
        text = self._clause()
        if self._rng.random() < 0.3:
            text += self._rng.choice([", and ", " because ", "; ", " so that "]) + self._clause()
        return f"{text[0].upper()}{text[1:]}."

    def _clause(self) -> str:
        slots: dict[str, Callable[[], str]] = {
            "t": self.term,
            "v": lambda: self._rng.choice(_VERBS),
            "n": lambda: self.of("measure"),
            "p": self._person,
            "d": self._date,
        }
        first, *rest = self._rng.choice(_CLAUSES).split("{")
        return first + "".join(slots[part[0]]() + part[2:] for part in rest)

    def _person(self) -> str:
        given, surname, initial = (
            self.fake.first_name(),
            self.fake.last_name(),
            self.fake.random_uppercase_letter(),
        )
        plain = [f"{given} {surname}"] * 3 + [f"{given[0]}. {initial}. {surname}", f"{given[0]}. {surname}"]
        titled = [f"Dr. {given} {surname}", f"Mr. {given} {initial}. {surname}", f"{given} {surname}, Esq."]
        initials = f"{given[0]}{initial}{surname[0]}"
        return self._rng.choice(
            [*plain, *titled, f"{surname}, {given}", surname, initials, f"{plain[0]}, {plain[3]}"]
        )

    def _date(self) -> str:
        day = datetime.date(1960, 1, 1) + datetime.timedelta(self._rng.randrange(25_000))
        text = day.strftime(self._rng.choice(_DATES))
        return text.lstrip("0") if self._rng.random() < 0.5 else text

    def _phrase(self) -> str:
        makers = [
            self.term,
            self.term,
            self.fake.catch_phrase,
            self.fake.bs,
            self.fake.last_name,
            self._clause,
        ]
        text: str = self._rng.choice(makers)()
        if self._rng.random() < 0.25:
            text += self._rng.choice([" ", " - ", ", "]) + self.of(
                self._rng.choice(["code", "measure", "surname", "date"])
            )
        elif self._rng.random() < 0.15:
            text += self._rng.choice([" ({})", " & {}", ": {}", " / {}", ' "{}"']).format(self.term())
        return self._rng.choice([text.title(), text.title(), text.capitalize(), text.upper()])
