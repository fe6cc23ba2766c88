"""Varied ways to ask for the same thing."""

import re
import tomllib
from pathlib import Path
from random import Random

WORDING = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def listed(text: str) -> list[str]:
    """The entries of a list that is written with bars and line ends between them."""
    return re.split(r"[|\n]", text)


RECEIPT = {key: listed(questions) for key, questions in WORDING["receipt"].items()}
RECEIPT["total"] = RECEIPT["total price"]


def about_label(label: str, rng: Random) -> str:
    """A question about a printed label: quoted as it stands, quoted loosely, or in a plain sentence."""
    loose = label.rstrip(":. ") or label
    if rng.random() < 0.8:
        quoted = label if rng.random() < 0.75 else rng.choice([loose, loose.lower()])
        return str(rng.choice(WORDING["quoted"]).format(quoted))
    return str(rng.choice(WORDING["plain"]).format(loose.lower()))


def about_receipt(key: str, rng: Random, everyday: bool) -> str:
    """A question about one of a receipt's usual fields, whatever the receipt calls it."""
    if everyday and key in RECEIPT:
        question = rng.choice(RECEIPT[key])
        opened = rng.choice(WORDING["openings"]) + question
        ended = question.rstrip("?") + rng.choice(WORDING["endings"])
        return str(rng.choice([question, question, question.rstrip("?"), opened, ended]))
    return f'What is the "{key}" in the given receipt?' if rng.random() < 0.75 else about_label(key, rng)
