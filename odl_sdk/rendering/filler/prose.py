"""Filler text that is written to the size of its box."""

import math
from collections.abc import Callable, Iterator
from itertools import count

from odl_sdk.rendering.content import BULLET, ITEM_GAP
from odl_sdk.rendering.filler.phrases import Phrases
from odl_sdk.rendering.fonts import Face
from odl_sdk.rendering.marks import Paragraph, Rect, Text, Type
from odl_sdk.rendering.text import centred, fit_text, line_height, set_text, wrap

_LEAST_SIZE = 1.0
_PARAGRAPH_GAP = 0.5  # In lines.


def _lines_in(frame: Rect, type: Type) -> float:
    return (frame.height - line_height(type)) / (type.leading * type.size) + 1


def _flush(frame: Rect, type: Type) -> tuple[Type, int]:
    """A number of lines, and the type nudged so that they reach the bottom of the frame."""
    lines = max(1, math.floor(_lines_in(frame, type) + 0.3))
    ink = type.face.ascent + type.face.descent
    if lines == 1:
        return type._replace(size=min(type.size, frame.height / ink)), 1
    size = min(type.size, frame.height / (ink + 0.93 * type.leading * (lines - 1)))
    leading = min((frame.height / size - ink) / (lines - 1), 1.12 * type.leading)
    return type._replace(size=size, leading=leading), lines


def _write(phrases: Phrases, kinds: tuple[str, str], face: Face, room: float, lines: int) -> tuple[str, int]:
    """Whole sentences that end on the last of `lines` lines if they can, and how many lines they take."""
    sentences: list[str] = []
    last, used, misses = "", 1, 0
    while misses < 9 and not (used == lines > 1 and last):
        kind = "short" if misses > 3 else kinds[bool(sentences)]
        sentence = phrases(kind if sentences or misses < 7 else "phrase")
        more = list(wrap(f"{last} {sentence}".lstrip(), face, room))
        if used + len(more) - 1 > lines or max(width for _, width in more) > room or sentence in sentences:
            misses += 1
            continue
        sentences.append(sentence)
        last, used = more[-1][0], used + len(more) - 1
        if not sentence.endswith((".", "?")):
            break
    return " ".join(sentences), used


def _fullest(
    phrases: Phrases, kinds: tuple[str, str], face: Face, room: float, lines: int
) -> tuple[str, int]:
    """The best of a few tries where there are few lines, since a short one leaves the box half empty."""
    tries = (_write(phrases, kinds, face, room, lines) for _ in range(3 if lines <= 2 else 1))
    return max(tries, key=lambda written: len(written[0]))


def _scrap(phrases: Phrases, frame: Rect, type: Type) -> Text | None:
    """A word or a number, for a box too small for more."""
    words = phrases("step") if frame.width > 2.5 * type.size else str(phrases.random.randint(1, 9))
    return fit_text([Paragraph(words)], frame, type, _LEAST_SIZE)


def running_text(
    phrases: Phrases,
    frame: Rect,
    type: Type,
    opening: str = "sentence",
    then: str = "sentence",
    brief: bool = False,
) -> Text | None:
    """Paragraphs, short ones if `brief`, that fill the frame and open with a phrase of the kind `opening`."""
    least, most, unbroken = (2, 3, 5) if brief else (5, 12, 15)
    type, whole = _flush(frame, type)
    paragraphs: list[Paragraph] = []
    left = float(whole)
    while left >= 1:
        lines = int(left) if left < unbroken else phrases.random.randint(least, min(most, int(left) - least))
        words, used = _fullest(
            phrases, (then if paragraphs else opening, then), type.face, frame.width / type.size, lines
        )
        if not words:
            break
        paragraphs.append(Paragraph(words, "", _PARAGRAPH_GAP * type.leading))
        left -= used + _PARAGRAPH_GAP if lines + 1 < left else left
    return set_text(paragraphs, frame, type) if paragraphs else _scrap(phrases, frame, type)


def items(
    phrases: Phrases, frame: Rect, type: Type, kind: str, markers: Iterator[str], longest: int
) -> Text | None:
    """Marked items of up to `longest` lines each, down to the bottom of the frame."""
    type, _ = _flush(frame, type)
    paragraphs: list[Paragraph] = []
    left, gap = _lines_in(frame, type) + 1e-6, ITEM_GAP / type.leading
    if left < 5:
        longest, gap = max(longest, 2), 0.0
    while left >= 1:
        marker = next(markers)
        room = frame.width / type.size - (2.2 if marker != BULLET else 1.0)
        lines = int(left) if left < longest + 1 else phrases.random.randint(min(2, longest), longest)
        words, used = _fullest(phrases, (kind, "sentence"), type.face, room, lines)
        if not words:
            break
        paragraphs.append(Paragraph(words, marker, gap * type.leading))
        left -= used + gap
    return (set_text(paragraphs, frame, type) if paragraphs else None) or _scrap(phrases, frame, type)


def numbered(first: int) -> Iterator[str]:
    return (f"{(number - 1) % 99 + 1}." for number in count(first))


def display_line(phrases: Phrases, frame: Rect, type: Type, write: Callable[[], str]) -> Text | None:
    """The headline, of those that `write` offers, that best covers the frame at no more than `type.size`."""
    ink = type.face.ascent + type.face.descent
    best, best_score = None, 0.0
    most = max(1, min(5, math.ceil(_lines_in(frame, type) - 0.25)))
    for words in {write(): None for _ in range(12)}:
        length = type.face.width(words)
        for lines in range(max(1, most - 1), most + 2):
            tallest = min(type.size, frame.height / (ink + type.leading * (lines - 1)))
            size = min(tallest, frame.width * lines / length * (1 if lines == 1 else 0.85))
            score = length * size**3 / lines**0.3 * (0.3 if words in phrases.shown else 1)
            if score > best_score:
                best, best_score = (words, size), score
    text = None
    if best and best[1] > 0.55 * min(type.size / 2, frame.height):
        phrases.shown.add(best[0])
        text = fit_text([Paragraph(best[0])], frame, type._replace(size=best[1]), 0.6 * best[1])
    text = text or _scrap(phrases, frame, type._replace(size=min(type.size, frame.height / ink)))
    return text and centred(text)


def code(phrases: Phrases, frame: Rect, type: Type) -> Text | None:
    type, lines = _flush(frame, type)
    columns = int(frame.width / type.size / type.face.widths["m"])
    paragraphs, depth = [], 0
    for left in range(lines, 0, -1):
        opens = left > 1 and (depth == 0 or (depth < 3 and phrases.random.random() < 0.3))
        kind = "code" if not opens else "opener" if depth else "function"
        tries = ["    " * depth + line for line in phrases.some(kind, 4)]
        line = next((line for line in tries if len(line) <= columns), min(tries, key=len)[:columns])
        paragraphs.append(Paragraph(line.rstrip() or "#"))
        depth += 1 if opens else -(depth > 1 and phrases.random.random() < 0.5)
    return set_text(paragraphs, frame, type) or _scrap(phrases, frame, type)
