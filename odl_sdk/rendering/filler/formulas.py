"""Display formulas, with real fractions, powers and indices."""

# ruff: noqa: RUF001

import re
from random import Random

from odl_sdk.rendering.fonts import family
from odl_sdk.rendering.marks import Colour, Mark, Rect, Shape, Type
from odl_sdk.rendering.text import label

# A term is text in which ^ and _ raise and lower one character, and | divides a fraction.
_LEFT = ("f(x)", "y_i", "E", "P(A)", "σ^2", "Δt", "v_0", "L(θ)", "x_n", "z")
_FLAT = (
    "ax^2",
    "2πr",
    "mc^2",
    "β_1x_i",
    "λt",
    "3y",
    "∑ w_ix_i",
    "k(x − μ)^2",
    "ε_i",
    "sin θ",
    "log n",
    "e^x",
)
_STACKED = ("1|n", "a + b|2", "dy|dx", "x^2|σ^2", "∂u|∂t", "n(n + 1)|2", "p_1|p_2")
_ATOM = re.compile(r"([_^]?)(sin|log|[^ ])( *)")


class _Pen:
    """Collects glyphs and rules, in ems from the start of the formula's baseline."""

    def __init__(self) -> None:
        self.x = 0.0
        self.glyphs: list[tuple[str, float, float, Type]] = []
        self.rules: list[tuple[float, float]] = []

    def write(self, text: str, drop: float = 0.0) -> None:
        serif = family("serif")
        for script, atom, space in _ATOM.findall(text):
            face = serif.italic if atom.isalpha() and len(atom) == 1 else serif.regular
            size, shift = {"^": (0.7, -0.38), "_": (0.7, 0.18)}.get(script, (1.0, 0.0))
            self.glyphs.append((atom, self.x, drop + shift, Type(face, size)))
            self.x += face.width(atom) * size + 0.25 * len(space) + 0.03

    def term(self, text: str) -> None:
        if "|" not in text:
            return self.write(text)
        parts, start = text.split("|"), self.x
        trials = [_Pen(), _Pen()]
        for trial, part in zip(trials, parts, strict=True):
            trial.write(part)
        width = max(trial.x for trial in trials) + 0.3
        for trial, part, drop in zip(trials, parts, (-0.62, 0.68), strict=True):
            self.x = start + (width - trial.x) / 2
            self.write(part, drop)
        self.rules.append((start, start + width))
        self.x = start + width


def _equation(random: Random, room: float, stacked: bool) -> _Pen:
    pen = _Pen()
    pen.write(random.choice(_LEFT))
    terms = random.sample(_FLAT, 9)
    if stacked:
        terms[::3] = random.sample(_STACKED, 3)
    for index, term in enumerate(terms):
        if index and pen.x > room - 4:
            break
        pen.x += 0.25
        pen.write("= " if index % 5 == 0 else random.choice(("+ ", "+ ", "\u2212 ")))
        pen.term(term)
    return pen


def formulas(random: Random, frame: Rect, size: float, colour: Colour) -> list[Mark]:
    """As many equations, one under another, as the frame has room for."""
    count = max(1, int(frame.height / (2.7 * size)))
    height = frame.height / count
    stacked = height > 1.9 * size
    marks: list[Mark] = []
    for row in range(count):
        em = min(1.2 * size, height / (2.45 if stacked else 1.25))
        pen = _equation(random, frame.width / em, stacked)
        em = min(em, frame.width / pen.x)
        left, baseline = frame.x + (frame.width - pen.x * em) / 2, frame.y + (row + 0.5) * height + 0.27 * em
        for atom, x, drop, type in pen.glyphs:
            marks.append(
                label(atom, left + x * em, baseline + drop * em, Type(type.face, type.size * em, colour))
            )
        axis = baseline - 0.3 * em
        marks += [
            Shape([(left + a * em, axis), (left + b * em, axis)], None, colour, em / 20) for a, b in pen.rules
        ]
    return marks
