"""Pages whose questions, answers and structure are known."""

from dataclasses import dataclass, field
from typing import NamedTuple

from odl_sdk.reading.words import Word

ROLES = ("text", "title", "key", "value", "column head", "cell", "furniture")


class Question(NamedTuple):
    """Lists index the page's words. `answers` has each right place, and none if the page does not say.

    `key` is the printed label that leads to the answer and `row` a table row's name: None where unknown.
    """

    text: str
    answers: list[list[int]]
    key: list[int] | None = None
    row: list[int] | None = None


class Place(NamedTuple):
    """A word's part in the page. Equal numbers mean the same block, table row or column; 0 is none."""

    role: int
    block: int
    row: int
    column: int


@dataclass
class LabelledPage:
    """Where there are `places`, the words are in reading order."""

    words: list[Word]
    questions: list[Question]
    places: list[Place] = field(default_factory=list)
