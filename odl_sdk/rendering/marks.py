"""A typeset page: what every output format draws. Lengths are points from the top-left corner."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from odl_sdk.layout import Box
from odl_sdk.rendering.fonts import Face

Colour = tuple[int, int, int]
Point = tuple[float, float]
Align = Literal["left", "center", "right", "justify"]
WHITE: Colour = (255, 255, 255)


def blend(start: Colour, end: Colour, share: float) -> Colour:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(start, end, strict=True))
    return red, green, blue


class Rect(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    def corners(self) -> list[Point]:
        return [(self.x, self.y), (self.right, self.y), (self.right, self.bottom), (self.x, self.bottom)]

    def inset(self, across: float, down: float) -> "Rect":
        return Rect(self.x + across, self.y + down, self.width - 2 * across, self.height - 2 * down)

    def within(self, other: "Rect") -> "Rect":
        """The part inside `other`; its width or height is 0 if there is none."""
        x, y = max(self.x, other.x), max(self.y, other.y)
        return Rect(
            x, y, max(0, min(self.right, other.right) - x), max(0, min(self.bottom, other.bottom) - y)
        )

    @staticmethod
    def around(points: Iterable[Point]) -> "Rect":
        xs, ys = zip(*points, strict=True)
        return Rect(min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys))


class Type(NamedTuple):
    """How text is set. `leading` is the distance between baselines, in ems."""

    face: Face
    size: float
    colour: Colour = (0, 0, 0)
    leading: float = 1.2
    align: Align = "left"


class Paragraph(NamedTuple):
    """`marker` is a bullet or number that hangs to the left; `gap` is the space above, in ems."""

    text: str
    marker: str = ""
    gap: float = 0.0


class Word(NamedTuple):
    text: str
    bounds: Rect


class Line(NamedTuple):
    """`stretch` widens every space, which is what justifies the line."""

    text: str
    x: float
    baseline: float
    type: Type
    stretch: float = 0.0

    def bounds(self) -> Rect:
        face, size = self.type.face, self.type.size
        inks = [face.inks[character] for character in set(self.text)]
        top, bottom = min(ink.top for ink in inks), max(ink.bottom for ink in inks)
        before, after = face.inks[self.text[0]].before, face.inks[self.text[-1]].after
        width = (before + face.width(self.text) + after) * size + self.stretch * self.text.count(" ")
        return Rect(self.x - before * size, self.baseline + top * size, width, (bottom - top) * size)

    def words(self) -> Iterator[Word]:
        x, widths, size = self.x, self.type.face.widths, self.type.size
        for word in self.text.split(" "):
            if word:
                yield Word(word, Line(word, x, self.baseline, self.type).bounds())
            x += (widths[word] + widths[" "]) * size + self.stretch


@dataclass
class Text:
    """Paragraphs, which an editor can wrap again, and the lines that they make in `frame`."""

    frame: Rect
    type: Type
    paragraphs: Sequence[Paragraph]
    indent: float
    lines: list[Line]


@dataclass
class Shape:
    """A polygon, or an open line if it has no fill."""

    points: Sequence[Point]
    fill: Colour | None = None
    stroke: Colour | None = None
    weight: float = 0.5


@dataclass
class Picture:
    """`data` is a JPEG or PNG file with the shape of `frame`."""

    frame: Rect
    data: bytes


@dataclass
class Table:
    """`fills` has a colour or None for each row; `rules` a weight for each row's top and for the bottom."""

    frame: Rect
    widths: list[float]
    heights: list[float]
    cells: list[list[Text]]
    fills: list[Colour | None]
    rules: list[float]
    upright_rule: float
    rule_colour: Colour

    def shapes(self) -> Iterator[Shape]:
        left, top, width, _ = self.frame
        ys = [top + sum(self.heights[:row]) for row in range(len(self.rules))]
        for y, height, fill in zip(ys, self.heights, self.fills, strict=False):
            if fill:
                yield Shape(Rect(left, y, width, height).corners(), fill)
        for y, weight in zip(ys, self.rules, strict=True):
            if weight:
                yield Shape([(left, y), (left + width, y)], None, self.rule_colour, weight)
        for column in range(len(self.widths) + 1 if self.upright_rule else 0):
            x = left + sum(self.widths[:column])
            yield Shape([(x, top), (x, ys[-1])], None, self.rule_colour, self.upright_rule)


Mark = Text | Shape | Picture | Table


@dataclass
class Block:
    """One element of the layout, with what is drawn for it. `panel` hides a picture behind it."""

    box: Box
    frame: Rect
    marks: list[Mark]
    panel: Shape | None = None

    def strokes(self) -> Iterator[Line | Shape | Picture]:
        """The marks as lines, shapes and pictures, in painting order."""
        for mark in self.marks:
            if isinstance(mark, Text):
                yield from mark.lines
            elif isinstance(mark, Table):
                yield from mark.shapes()
                yield from (line for row in mark.cells for cell in row for line in cell.lines)
            else:
                yield mark

    def texts(self) -> Iterator[Text]:
        for mark in self.marks:
            if isinstance(mark, Text):
                yield mark
            elif isinstance(mark, Table):
                yield from (cell for row in mark.cells for cell in row)

    def lines(self) -> list[Line]:
        return [line for text in self.texts() for line in text.lines]

    def bounds(self) -> Rect | None:
        """The smallest box around all that is drawn."""
        points: list[Point] = []
        for stroke in self.strokes():
            if isinstance(stroke, Shape):
                reach = stroke.weight / 2 if stroke.stroke else 0
                points += Rect.around(stroke.points).inset(-reach, -reach).corners()
            else:
                points += (stroke.bounds() if isinstance(stroke, Line) else stroke.frame).corners()
        return Rect.around(points) if points else None


@dataclass
class Sheet:
    """A page whose `blocks` are in reading order."""

    width: float
    height: float
    paper: Colour
    blocks: list[Block]

    def painted(self) -> list[Block]:
        """The blocks from back to front: overlapped pictures, largest first, then panels, then the rest."""
        pictures = [block for block in self.blocks if any(isinstance(m, Picture) for m in block.marks)]
        under = [p for p in pictures if any(b is not p and overlap(b.frame, p.frame) for b in self.blocks)]
        under.sort(key=lambda block: -block.frame.width * block.frame.height)
        moved = set(map(id, under))
        panels = [Block(block.box, block.frame, [block.panel]) for block in self.blocks if block.panel]
        return under + panels + [block for block in self.blocks if id(block) not in moved]


def overlap(one: Rect, other: Rect) -> bool:
    """Whether two boxes share more than an edge."""
    return min(one.within(other)[2:]) > 1
