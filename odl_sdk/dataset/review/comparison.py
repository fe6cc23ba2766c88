"""The pairs of a review, the side that each page is shown on, and the votes."""

import os
import random
import secrets
import threading
from collections import Counter, defaultdict
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path
from typing import Any, Literal, get_args

import msgspec
from scipy.stats import binomtest

from odl_sdk.dataset.sets import read_set, set_names
from odl_sdk.errors import DataError
from odl_sdk.files import PathLike
from odl_sdk.pages import Page

Side = Literal["left", "right", "both"]
Choice = Literal["a", "b", "both"]


class Vote(msgspec.Struct):
    reviewer: str
    page: str
    choice: Choice
    pair: str
    """A digest of both pages, so that a vote never counts for other boxes than it was cast on."""


@dataclass(frozen=True)
class Pair:
    a: Page
    b: Page

    @property
    def digest(self) -> str:
        content = [(page.id, page.width, page.height, page.elements) for page in (self.a, self.b)]
        return blake2b(msgspec.json.encode(content), digest_size=8).hexdigest()


class Comparison:
    """Pairs the pages of two sets by id. Votes go to a JSON-lines file, where a reviewer's latest counts."""

    def __init__(self, a: PathLike, b: PathLike, votes: PathLike, limit: int | None = None) -> None:
        pages_a, pages_b = _by_id(a), _by_id(b)
        pairs = [Pair(pages_a[id], pages_b[id]) for id in sorted(pages_a.keys() & pages_b.keys())]
        if not pairs:
            raise DataError(f"{a} and {b} share no page id, so there is nothing to compare")
        if limit is not None and limit < 1:
            raise DataError(f"the number of pairs must be 1 or more, not {limit}")
        random.Random(0).shuffle(pairs)
        self.names = set_names([a, b])
        self.unpaired = len(pages_a.keys() ^ pages_b.keys())
        self.pairs = pairs[:limit]
        self._path = Path(votes)
        self._secret = secrets.token_bytes(16)
        self._lock = threading.Lock()
        self._choices: defaultdict[str, dict[str, Choice]] = defaultdict(dict)
        if self._path.exists():
            self._load({pair.a.id: pair for pair in pairs})

    def sides(self, reviewer: str, index: int) -> tuple[Page, Page]:
        pair = self.pairs[index]
        return (pair.b, pair.a) if self._swapped(reviewer, index) else (pair.a, pair.b)

    def open_pairs(self, reviewer: str) -> list[int]:
        voted = self._choices.get(reviewer, {})
        return [index for index, pair in enumerate(self.pairs) if pair.a.id not in voted]

    def vote(self, reviewer: str, index: int, side: Side) -> None:
        """Returns once the vote is on the disk."""
        pair = self.pairs[index]
        choice: Choice = (
            "both" if side == "both" else "a" if (side == "left") != self._swapped(reviewer, index) else "b"
        )
        with self._lock:
            self._append(msgspec.json.encode(Vote(reviewer, pair.a.id, choice, pair.digest)))
            self._choices[reviewer][pair.a.id] = choice

    def tally(self) -> dict[str, Any]:
        with self._lock:
            cast = {reviewer: dict(choices) for reviewer, choices in sorted(self._choices.items())}
        leads: Counter[str] = Counter()
        for choices in cast.values():
            leads.update({page: (choice == "a") - (choice == "b") for page, choice in choices.items()})
        wins = {"a": sum(lead > 0 for lead in leads.values()), "b": sum(lead < 0 for lead in leads.values())}
        # Votes on one page are not independent, so the sign test counts pages.
        chance = binomtest(wins["a"], sum(wins.values())).pvalue if any(wins.values()) else 1
        return {
            "a": self.names[0],
            "b": self.names[1],
            "votes": _counted([choice for choices in cast.values() for choice in choices.values()]),
            "reviewers": {reviewer: _counted(list(choices.values())) for reviewer, choices in cast.items()},
            "pages_won": wins,
            "p_value": float(f"{chance:.3g}"),
        }

    def check_writable(self) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._path.open("ab").close()

    def _swapped(self, reviewer: str, index: int) -> bool:
        return blake2b(f"{index} {reviewer}".encode(), key=self._secret).digest()[0] < 128

    def _append(self, line: bytes) -> None:
        with self._path.open("a+b", buffering=0) as file:
            end = file.seek(0, os.SEEK_END)
            file.seek(max(0, end - 1))
            # An editor may have left the last line open.
            line = (b"" if file.read(1) in (b"", b"\n") else b"\n") + line + b"\n"
            if file.write(line) != len(line):
                file.truncate(end)
                raise OSError(f"{self._path}: the disk is full")
            os.fsync(file.fileno())

    def _load(self, pairs: dict[str, Pair]) -> None:
        lines = self._path.read_text(encoding="utf-8-sig", errors="replace").split("\n")
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            try:
                vote = msgspec.json.decode(line, type=Vote)
            except msgspec.DecodeError as error:
                raise DataError(f"{self._path}, line {number}: not a vote: {error}") from error
            if vote.page not in pairs or pairs[vote.page].digest != vote.pair:
                raise DataError(
                    f"{self._path}, line {number}: this vote is on other pages, or on A and B the other way "
                    "round; name another file for the votes"
                )
            self._choices[vote.reviewer][vote.page] = vote.choice


def _by_id(path: PathLike) -> dict[str, Page]:
    pages: dict[str, Page] = {}
    for page in read_set(path):
        if pages.setdefault(page.id, page) is not page:
            raise DataError(f"{path}: two pages have the id {page.id!r}, so they cannot be paired")
    return pages


def _counted(choices: list[Choice]) -> dict[str, int]:
    return {choice: choices.count(choice) for choice in get_args(Choice)}
