"""Setting rows of text as a table."""

import re
from collections.abc import Sequence

from odl_sdk.rendering.marks import Paragraph, Rect, Table, Text, Type
from odl_sdk.rendering.text import SLACK, centred, height_of, line_height, set_text, sizes
from odl_sdk.rendering.theme import Theme

Cells = Sequence[Sequence[str]]
PADDING = 0.5, 0.38  # Across and down, in ems.
_FIGURE = re.compile(r"[-+\u2212(]?[$\u00a3\u20ac]?\d[\d.,\u00a0 ]*[%)]?|[-\u2013\u2014]?")
_WIDEST_WORD = 18  # In ems; a longer one is broken.


def _types(rows: Cells, theme: Theme, size: float) -> tuple[list[Type], list[Type]]:
    """The type of each column in the header and in the body: figures align right."""
    plain = theme.type("table")._replace(size=size)
    numeric = [
        len(column) > 1 and all(map(_FIGURE.fullmatch, column[1:])) for column in zip(*rows, strict=True)
    ]
    body = [plain._replace(align="right") if figures else plain for figures in numeric]
    colour = theme.paper if theme.ruling == "bands" else theme.ink
    return [type._replace(face=theme.display.bold, colour=colour) for type in body], body


def _extents(rows: Cells, header: list[Type], body: list[Type]) -> tuple[list[float], list[float]]:
    """Each column's least width, which holds its longest word, and the width at which nothing wraps."""
    least, most = [], []
    for column, head, plain in zip(zip(*rows, strict=True), header, body, strict=True):
        cells = [(cell, plain.face if row else head.face) for row, cell in enumerate(column)]
        word = max((face.widths[word] for cell, face in cells for word in cell.split()), default=0)
        line = max(face.width(line) for cell, face in cells for line in cell.split("\n"))
        least.append((min(word, _WIDEST_WORD) + 2 * PADDING[0]) * plain.size)
        most.append((line + 2 * PADDING[0]) * plain.size)
    return least, most


def natural_width(rows: Cells, theme: Theme) -> float:
    """The width at which no cell wraps."""
    return sum(_extents(rows, *_types(rows, theme, theme.type("table").size))[1])


def _widths(least: list[float], most: list[float], room: float) -> list[float] | None:
    if sum(least) > room:
        return None
    if sum(most) <= room:
        return [width + (room - sum(most)) / len(most) for width in most]
    share = (room - sum(least)) / (sum(most) - sum(least))
    return [low + (high - low) * share for low, high in zip(least, most, strict=True)]


def _cell(words: str, frame: Rect, type: Type) -> Text | None:
    inside = frame.inset(PADDING[0] * type.size, PADDING[1] * type.size)
    return set_text([Paragraph(line) for line in words.split("\n")], inside, type)


def set_table(rows: Cells, frame: Rect, theme: Theme, size: float, stretch: float = 1.6) -> Table | None:
    """The table across `frame`, its rows grown by up to `stretch` to fill it; None if it does not fit."""
    header, body = _types(rows, theme, size)
    padding = 2 * PADDING[1] * size
    if len(rows) * (line_height(body[0]) + padding) > frame.height + SLACK:
        return None
    widths = _widths(*_extents(rows, header, body), frame.width)
    if widths is None:
        return None
    lefts = [frame.x + sum(widths[:column]) for column in range(len(widths))]

    def set_row(number: int, top: float, height: float) -> list[Text]:
        columns = zip(rows[number], lefts, widths, body if number else header, strict=True)
        cells = (_cell(words, Rect(x, top, width, height), type) for words, x, width, type in columns)
        return list(filter(None, cells))

    heights = []
    for number in range(len(rows)):
        trial = set_row(number, 0, frame.height)
        if len(trial) < len(widths):
            return None
        heights.append(max(line_height(body[0]), *map(height_of, trial)) + padding)
    if sum(heights) > frame.height + SLACK:
        return None
    growth = max(1.0, min(stretch, frame.height / sum(heights)))
    heights = [height * growth for height in heights]
    cells, top = [], frame.y
    for number, height in enumerate(heights):
        cells.append([centred(cell) for cell in set_row(number, top, height)])
        top += height
    return _ruled(frame._replace(height=top - frame.y), widths, heights, cells, theme, size / 20)


def _ruled(
    frame: Rect, widths: list[float], heights: list[float], cells: list[list[Text]], theme: Theme, hair: float
) -> Table:
    count = len(heights)
    fills = [theme.tint(0.1) if row % 2 == 0 and theme.ruling == "bands" else None for row in range(count)]
    rules = [hair if theme.ruling == "grid" else 0.0] * (count + 1)
    colour = theme.grey(0.7)
    if theme.ruling == "bands":
        fills[0], rules[-1], colour = theme.accent, 1.5 * hair, theme.accent
    elif theme.ruling == "grid":
        fills[0] = theme.grey(0.1)
    else:
        rules[1], rules[0], rules[-1], colour = hair, 2 * hair, 2 * hair, theme.ink
    return Table(frame, widths, heights, cells, fills, rules, hair * (theme.ruling == "grid"), colour)


def fit_table(rows: Cells, frame: Rect, theme: Theme) -> Table | None:
    """The table at the largest size that fits."""
    attempts = (
        set_table(rows, frame, theme, size) for size in sizes(theme.type("table").size, theme.min_size)
    )
    return next(filter(None, attempts), None)
