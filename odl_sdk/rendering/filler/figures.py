"""Charts, diagrams and advertisements, drawn as shapes and text."""

import math
from itertools import accumulate, pairwise
from random import Random

from odl_sdk.rendering.filler.phrases import Phrases
from odl_sdk.rendering.filler.prose import display_line
from odl_sdk.rendering.marks import WHITE, Colour, Mark, Point, Rect, Shape, Type, blend
from odl_sdk.rendering.text import label
from odl_sdk.rendering.theme import Theme

_PARTNERS: tuple[Colour, ...] = ((226, 150, 52), (112, 128, 144), (70, 150, 140))


def _arc(centre: Point, radius: float, start: float = 0.0, end: float = 1.0) -> list[Point]:
    """Points of a circle between two shares of a turn, clockwise from the top."""
    steps = max(2, math.ceil((end - start) * min(64, 10 + 2 * radius)))
    turns = (math.tau * (start + (end - start) * step / steps) for step in range(steps + 1))
    return [(centre[0] + radius * math.sin(turn), centre[1] - radius * math.cos(turn)) for turn in turns]


def _label_type(frame: Rect, theme: Theme) -> Type:
    size = min(0.8 * theme.size, frame.height / 9, frame.width / 14)
    return Type(theme.display.regular, size, theme.grey(0.85), align="center")


def _series(random: Random, count: int) -> list[float]:
    trend = random.uniform(-0.4, 0.55)
    start = 0.5 - trend / 2 + random.uniform(-0.12, 0.12)
    return [start + trend * step / count + random.uniform(-0.09, 0.09) for step in range(count)]


def _ring(phrases: Phrases, frame: Rect, theme: Theme) -> list[Mark]:
    type = _label_type(frame, theme)._replace(align="left")
    radius = min(frame.height, frame.width - 9 * type.size) / 2
    centre = frame.x + (frame.width - 9 * type.size) / 2, frame.y + frame.height / 2
    sums = list(accumulate((phrases.random.uniform(1, 4) for _ in range(4)), initial=0.0))
    slices = pairwise(total / sums[-1] for total in sums)
    marks: list[Mark] = []
    for row, (name, colour, (start, end)) in enumerate(
        zip(phrases.some("label", 4), (theme.accent, *_PARTNERS), slices, strict=True)
    ):
        marks.append(
            Shape(_arc(centre, radius, start, end) + _arc(centre, radius * 0.55, start, end)[::-1], colour)
        )
        key = Rect(
            centre[0] + radius + type.size, centre[1] + (1.6 * row - 2.8) * type.size, *[0.8 * type.size] * 2
        )
        marks += [
            Shape(key.corners(), colour),
            label(f"{name} {end - start:.0%}", key.right + 0.4 * type.size, key.bottom, type),
        ]
    return marks


def chart(phrases: Phrases, frame: Rect, theme: Theme) -> list[Mark]:
    """A bar, line or ring chart; in a tall frame, up to three of them."""
    panels = max(1, min(3, int(frame.height / frame.width + 0.9)))
    gap = 0.06 * frame.height / panels
    height = (frame.height + gap) / panels - gap
    frames = (frame._replace(y=frame.y + row * (height + gap), height=height) for row in range(panels))
    return [mark for panel in frames for mark in _panel(phrases, panel, theme)]


def _panel(phrases: Phrases, frame: Rect, theme: Theme) -> list[Mark]:
    random, type = phrases.random, _label_type(frame, theme)
    if 1.2 < frame.width / frame.height < 1.9 and random.random() < 0.35:
        return _ring(phrases, frame, theme)
    em = type.size
    plot = Rect(frame.x + 2.3 * em, frame.y + 0.5 * em, frame.width - 2.4 * em, frame.height - 2 * em)
    marks: list[Mark] = []
    unit, levels = random.choice((2, 5, 10, 20, 25)), 4 if plot.height < 16 * em else 8
    for level in range(levels + 1):
        y = plot.bottom - plot.height * level / levels
        marks.append(Shape([(plot.x, y), (plot.right, y)], None, theme.grey(0.2 if level else 0.8), em / 14))
        marks.append(label(str(level * unit), plot.x - 0.4 * em, y + 0.33 * em, type._replace(align="right")))
    count = max(3, min(10, int(plot.width / (4 * em))))
    step, first = plot.width / count, random.randint(2004, 2015)
    xs = [plot.x + step * (index + 0.5) for index in range(count)]
    marks += [label(str(first + index), x, plot.bottom + 1.2 * em, type) for index, x in enumerate(xs)]
    colours, bars = (theme.accent, *_PARTNERS)[: random.randint(2, 3)], random.random() < 0.55
    for number, colour in enumerate(colours):
        points = [
            (x, plot.bottom - plot.height * value)
            for x, value in zip(xs, _series(random, count), strict=True)
        ]
        if bars:
            width = 0.72 * step / len(colours)
            shift = number * width - 0.36 * step
            marks += [
                Shape(Rect(x + shift, y, 0.92 * width, plot.bottom - y).corners(), colour) for x, y in points
            ]
        else:
            marks += [
                Shape(points, None, colour, em / 5),
                *(Shape(_arc(p, em / 3.2), colour) for p in points),
            ]
    return marks


def _arrow(start: Point, end: Point, head: float, colour: Colour) -> list[Mark]:
    length = math.dist(start, end)
    head = min(head, length / 2)
    dx, dy = (end[0] - start[0]) * head / length, (end[1] - start[1]) * head / length
    neck = end[0] - dx, end[1] - dy
    tip = [end, (neck[0] - dy / 2, neck[1] + dx / 2), (neck[0] + dy / 2, neck[1] - dx / 2)]
    return [Shape([start, neck], None, colour, head / 6), Shape(tip, colour)]


def diagram(phrases: Phrases, frame: Rect, theme: Theme) -> list[Mark]:
    """A flow chart that winds through a grid of steps."""
    size = min(theme.size, frame.height / 3, math.sqrt(frame.width * frame.height) / 16)
    size = min(size, frame.width / 7)
    columns = max(1, min(4, int(frame.width / (8 * size))))
    rows = max(1, min(6, int(frame.height / (5.5 * size))))
    inside = frame.inset(size / 16, size / 16)
    width, height = inside.width / (1.4 * columns - 0.4), inside.height / (1.8 * rows - 0.8)
    type = Type(theme.display.regular, min(1.3 * size, width / 5.2), theme.ink, align="center")
    edge = theme.accent if theme.colourful else theme.ink
    marks: list[Mark] = []
    previous = None
    for index, name in enumerate(phrases.some("step", rows * columns)):
        row, place = divmod(index, columns)
        column = columns - 1 - place if row % 2 else place
        node = Rect(inside.x + 1.4 * width * column, inside.y + 1.8 * height * row, width, height)
        x, y = node.x + width / 2, node.y + height / 2
        outline = node.corners()
        if phrases.random.random() < 0.2 and height > 3 * size:
            outline = [(node.x, y), (x, node.y), (node.right, y), (x, node.bottom)]
        fill = theme.tint(phrases.random.choice((0.06, 0.2))) if theme.colourful else theme.paper
        marks += [Shape(outline, fill, edge, size / 10), label(name, x, y + 0.33 * type.size, type)]
        if previous and place == 0:
            marks += _arrow((x, previous.bottom), (x, node.y), 0.7 * size, edge)
        elif previous:
            ends = (previous.x, node.right) if row % 2 else (previous.right, node.x)
            marks += _arrow((ends[0], y), (ends[1], y), 0.7 * size, edge)
        previous = node
    return marks


def emblem(random: Random, frame: Rect, theme: Theme) -> list[Mark]:
    """A logo, for a picture too small to be anything else."""
    radius = min(frame.width, frame.height) / 2
    count = max(1, min(4, int(frame.width / (2 * radius))))
    marks: list[Mark] = [Shape(frame.corners(), theme.accent)]
    for index in range(count):
        centre = frame.x + frame.width * (index + 0.5) / count, frame.y + frame.height / 2
        start = random.randint(0, 3) / 4
        outer, inner = (_arc(centre, share * radius, start, start + 0.75) for share in (0.66, 0.36))
        marks.append(Shape(outer + inner[::-1], theme.paper))
    return marks


def advertisement(phrases: Phrases, frame: Rect, theme: Theme) -> list[Mark]:
    colour = blend(phrases.random.choice((theme.accent, *_PARTNERS)), (0, 0, 0), 0.25)
    border = 0.1 * min(frame.width, frame.height)
    x, y, width, height = frame.inset(border, border)
    band = Rect(frame.x, y + 0.72 * height, frame.width, frame.bottom - y - 0.72 * height)
    type = Type(theme.display.bold, 4 * theme.size, WHITE, 1.1, "center")
    slogan = display_line(phrases, Rect(x, y, width, 0.62 * height), type, lambda: phrases("slogan"))
    small = type._replace(size=1.4 * theme.size, colour=colour)
    offer = display_line(phrases, band.inset(border, 0.25 * band.height), small, lambda: phrases("offer"))
    panels = [Shape(frame.corners(), colour), Shape(band.corners(), blend(colour, WHITE, 0.8))]
    return [*panels, *filter(None, (slogan, offer))]
