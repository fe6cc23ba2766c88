"""A page being typeset by the renderer, word by word, with a record of what each word is. Lengths are ems."""

import itertools
import re
from random import Random
from typing import NamedTuple

from odl_sdk.reading.words import Word
from odl_sdk.rendering.fonts import BUNDLED, family
from odl_sdk.rendering.marks import Line, Type
from odl_sdk.rendering.text import wrap
from odl_sdk.training.reading.labelled import ROLES, LabelledPage, Place, Question
from odl_sdk.training.reading.synthetic.values import Values

_PRINTED = [name for name in BUNDLED if name != "hand"] + ["mono"]
_MISREAD = str.maketrans("oleisSBtn", "01cl5583m")


class Piece(NamedTuple):
    """Text that has been set: its words, where its last line ends, and that line's baseline."""

    words: list[int]
    end: float
    baseline: float


class Draft:
    def __init__(self, rng: Random, values: Values, width: float) -> None:
        self.rng, self.values, self.width = rng, values, width
        self.questions: list[Question] = []
        self.words: list[Word] = []
        self._places: list[Place] = []
        self._numbers = itertools.count(1)
        self._inked = self.chance(0.55)  # OCR's boxes hug the ink; a PDF's are as tall as the line
        self._loose = self.chance(0.3)  # some OCR engines make words of punctuation
        self._as_lines = not self._loose and self.chance(0.4)  # and some give whole lines

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def number(self) -> int:
        """A new number for a block, a row or a column."""
        return next(self._numbers)

    def type(self, size: float = 1, name: str | None = None) -> Type:
        faces = family(name or self.rng.choice(_PRINTED))
        face = faces.bold if self.chance(0.25) else faces.regular
        return Type(face, size, leading=self.rng.choice([1.15, 1.2, 1.3, self.rng.uniform(1.1, 2)]))

    def spelt(self, text: str) -> str:
        """Text as this page's OCR parts it into words."""
        if self._loose:
            text = re.sub(r"(?<=\S)([:(#])|(?<=\w)([/-])(?=\w)", self._parted, text)
        return text

    def _parted(self, mark: re.Match[str]) -> str:
        if self.chance(0.6) or (mark.string[mark.start() - 1].isdigit() and mark[0] == ":"):
            return mark[0]
        return f" {mark[1]}" if mark[1] else self.rng.choice([f"{mark[2]} ", f" {mark[2]} "])

    def write(
        self,
        text: str,
        x: float,
        baseline: float,
        room: float,
        type: Type,
        role: str,
        *,
        indent: float = 0,
        cell: tuple[int, int] = (0, 0),
    ) -> Piece:
        """Sets text in a column that starts at `x`. Only its first line is moved in by `indent`."""
        place = Place(ROLES.index(role), self.number(), *cell)
        first, end = len(self.words), x
        baseline -= type.leading * type.size
        for paragraph in filter(None, text.split("\n")):
            lines = list(wrap(paragraph, type.face, (room - indent) / type.size))
            if indent:
                lines[1:] = wrap(paragraph[len(lines[0][0]) :].strip(), type.face, room / type.size)
            for words, width in lines:
                spare = room - indent - width * type.size
                left = x + indent + {"center": spare / 2, "right": spare}.get(type.align, 0)
                baseline, end, indent = baseline + type.leading * type.size, left + width * type.size, 0
                self._add(Line(words, left, baseline, type), place)
        return Piece(list(range(first, len(self.words))), end, baseline)

    def _add(self, line: Line, place: Place) -> None:
        size = line.type.size
        for text, box in line.words():
            inked = self._inked and box.height > 0.3 * size
            top, bottom = (
                (box.y, box.bottom) if inked else (line.baseline - 0.8 * size, line.baseline + 0.2 * size)
            )
            self.words.append(Word(text, box.x, top, box.right, bottom, len(self.words), False))
            self._places.append(place)

    def ask(
        self, text: str, answer: list[int], key: list[int] | None = None, row: list[int] | None = None
    ) -> None:
        self.questions.append(Question(text, [answer] if answer else [], key, row or []))

    def finished(self) -> LabelledPage:
        """The page as a scanner and OCR might give it: askew, with rough boxes and a few misread words."""
        rng = self.rng
        skew = rng.gauss(0, rng.choice([0, 0.003, 0.01]))
        rough, padding = rng.choice([0, 0.04, 0.08, 0.13]), rng.choice([0, 0.05, 0.1, 0.2, 0.3])
        stretch, misread = rng.uniform(0.85, 1.15), rng.choice([0, 0, 0.03])
        words = []
        for segment, run in enumerate(self._segments()):
            left, top = run[0].left - padding / 2, min(word.top for word in run) - padding
            right, bottom = run[-1].right + padding / 2, max(word.bottom for word in run) + padding
            drop = skew * (left + right) / 2
            left, top, right, bottom = (edge + rng.gauss(0, rough) for edge in (left, top, right, bottom))
            top, bottom = (top + drop) * stretch, (max(bottom, top + 0.2) + drop) * stretch
            step = max(right - left, 0.1) / (sum(len(word.text) + 1 for word in run) - 1)
            for word in run:
                text = word.text.translate(_MISREAD) if self.chance(misread) else word.text
                words.append(Word(text, left, top, left + step * len(text), bottom, segment, False))
                left += step * (len(text) + 1)
        return LabelledPage(words, self.questions, self._places)

    def _segments(self) -> list[list[Word]]:
        runs: list[list[Word]] = []
        for word in self.words:
            last = runs[-1][-1] if runs and self._as_lines else None
            if last and 0 <= word.left - last.right < 0.9 and abs(word.bottom - last.bottom) < 0.45:
                runs[-1].append(word)
            else:
                runs.append([word])
        return runs
