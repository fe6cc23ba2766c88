"""Made-up English on the subject of a document type."""

import re
import tomllib
from functools import cache
from pathlib import Path
from random import Random

_TOPICS = {
    "academic": "science",
    "exam": "teaching",
    "legal": "legal",
    "magazine": "news",
    "manual": "manual",
    "newspaper": "news",
    "patent": "patent",
    "textbook": "teaching",
}
_SLOT = re.compile(r"\{(?:(\d+)-(\d+)|(\w+))\}")


@cache
def _grammar(topic: str) -> dict[str, list[str]]:
    topics = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {name: re.split(r"[|\n]", text) for name, text in (topics["common"] | topics[topic]).items()}


class Phrases:
    """`phrases("title")` is a new title. Alternatives are dealt like cards, so that few repeat on a page."""

    def __init__(self, doc_type: str, random: Random) -> None:
        self.random = random
        self.shown: set[str] = set()  # The page's headlines so far.
        self._grammar = _grammar(_TOPICS.get(doc_type.lower(), "business"))
        self._decks: dict[str, list[str]] = {}

    def __call__(self, kind: str) -> str:
        if not self._decks.get(kind):
            self._decks[kind] = self.random.sample(self._grammar[kind], len(self._grammar[kind]))
        return _SLOT.sub(self._expand, self._decks[kind].pop())

    def _expand(self, slot: re.Match[str]) -> str:
        low, high, kind = slot.groups()
        if not kind:
            return str(self.random.randint(int(low), int(high)))
        words = self(kind.lower())
        return words[0].upper() + words[1:] if kind[0].isupper() else words

    def some(self, kind: str, count: int) -> list[str]:
        """`count` phrases that differ, as far as the grammar allows."""
        self._decks.pop(kind, None)
        return [self(kind) for _ in range(count)]
