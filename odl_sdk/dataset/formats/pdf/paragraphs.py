"""Lines of text to paragraphs, and each paragraph's category."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from statistics import median_low

import numpy as np

from odl_sdk.dataset.formats.draft import Size
from odl_sdk.dataset.formats.pdf.objects import Line, Rect
from odl_sdk.pages import Region

_USUAL_LEADING = 1.4  # In ems, where a page has too few lines of a size to tell.
_WIDEST_LEADING = 2.3
_EDGE = 0.12  # The share of the height in which headers and footers lie.
_ITEM = re.compile(r"([•◦▪■●○‣·*\u2013\ue000-\uf8ff-]|\(?(\d{1,2}|[a-z])[.)]) ")
_CAPTION = re.compile(
    r"(fig(ure|\.)?|table|tab\.|chart|photo|plate|exhibit) ?[\dIVX]+([.-]\d+)*($|[.:]| \W| (?-i:[A-Z]))", re.I
)
_PAGE_NUMBER = re.compile(r"\W*(page )?(\d{1,4}|[ivxl]{1,6})( ?(/|of) ?\d+)?\W*", re.I)


@dataclass
class _Block:
    lines: list[Line]
    box: Rect

    @property
    def is_list(self) -> bool:
        return bool(_ITEM.match(self.lines[0].text))

    def add(self, lines: list[Line]) -> None:
        self.lines += lines
        self.box = Rect.around([self.box, *(line.box for line in lines)])


def text_regions(lines: list[Line], figures: list[Region], size: Size) -> list[Region]:
    if not lines:
        return []
    letters: Counter[float] = Counter()
    for line in lines:
        letters[line.style.size] += len(line.text)
    body_size = letters.most_common(1)[0][0]
    blocks = _without_strays(_blocks(sorted(lines, key=lambda line: line.baseline)))
    pictures = [
        Rect(x, y, x + width, y + height) for x, y, width, height in (figure.bbox for figure in figures)
    ]
    everything = pictures + [block.box for block in blocks]
    return [
        block.box.region(
            _furniture(block, everything, body_size, size[1])
            or _category(block, pictures, body_size, max(letters), size[1])
        )
        for block in blocks
    ]


def _blocks(lines: list[Line]) -> list[_Block]:
    above = _lines_above(lines)
    steps = defaultdict(list)
    for index, upper in above.items():
        steps[lines[index].style.size].append(
            (lines[index].baseline - lines[upper].baseline) / lines[index].style.size
        )
    leading = {
        size: median_low(own if len(own) > 3 else [min(*own, _USUAL_LEADING)]) for size, own in steps.items()
    }
    blocks: list[_Block] = []
    block_of: dict[int, _Block] = {}
    for index, line in enumerate(lines):
        block = block_of[above[index]] if index in above else None
        if (
            block
            and block.lines[-1] is lines[above[index]]
            and _runs_on(block, line, leading[line.style.size])
        ):
            block.add([line])
        else:
            blocks.append(block := _Block([line], line.box))
        block_of[index] = block
    return blocks


def _lines_above(lines: list[Line]) -> dict[int, int]:
    """For each line, the nearest one straight above it, if that is close and in the same type."""
    lefts, _, rights, _ = np.array([line.box for line in lines]).T
    baselines = np.array([line.baseline for line in lines])
    above = {}
    for index, line in enumerate(lines):
        em = line.style.size
        first, last = np.searchsorted(
            baselines, (line.baseline - _WIDEST_LEADING * em, line.baseline - 0.6 * em)
        )
        over = first + np.flatnonzero(
            (lefts[first:last] < line.box.right) & (rights[first:last] > line.box.left)
        )
        if len(over) and line.style.upright:
            upper = int(over[-1])
            style = lines[upper].style
            if style.upright and style.bold == line.style.bold and abs(style.size - em) <= 0.07 * em:
                above[index] = upper
    return above


def _runs_on(block: _Block, line: Line, leading: float) -> bool:
    last, em = block.lines[-1], line.style.size
    step = (line.baseline - last.baseline) / em
    if block.is_list and _ITEM.match(line.text):
        return True
    if last.style.fixed_pitch and line.style.fixed_pitch:
        return True
    if last.style.fixed_pitch or (line.style.fixed_pitch and last.text.endswith(":")):
        return False
    if step > 1.2 * leading or (_ITEM.match(line.text) and last.text.endswith((":", "."))):
        return False
    indent = line.box.left - last.box.left
    centred = abs(indent - (last.box.right - line.box.right)) < 0.5 * em
    ended = last.box.right < max(block.box.right, line.box.right) - em or last.text.endswith(".")
    return block.is_list or centred or not (0.6 * em < indent < 5 * em and ended)


def _without_strays(blocks: list[_Block]) -> list[_Block]:
    """Indices, fractions and drop capitals form blocks inside others, and join them."""
    kept: list[_Block] = []
    edges = np.zeros((len(blocks), 4))
    for block in sorted(blocks, key=lambda block: -block.box.area):
        others = edges[: len(kept)]
        shared = (np.minimum(others[:, 2:], block.box[2:]) - np.maximum(others[:, :2], block.box[:2])).clip(
            min=0
        )
        hosts = np.flatnonzero(shared.prod(axis=1) > 0.3 * block.box.area)
        if len(hosts) and (len(block.lines) <= 3 or block.box.area < 0.1 * kept[hosts[0]].box.area):
            kept[hosts[0]].add(block.lines)
            edges[hosts[0]] = kept[hosts[0]].box
        else:
            edges[len(kept)] = block.box
            kept.append(block)
    return kept


def _is_equation(text: str) -> bool:
    in_words = sum(len(word) for word in re.findall(r"[^\W\d]{4,}", text))
    return any(sign in text for sign in "=≤≥≈") and 4 * in_words < len(text)


def _furniture(block: _Block, everything: list[Rect], body_size: float, height: float) -> str | None:
    box, first = block.box, block.lines[0]
    if len(block.lines) > (3 if first.style.size < body_size else 1) or first.style.size > 1.15 * body_size:
        return None
    numbered = len(block.lines) == 1 and _PAGE_NUMBER.fullmatch(first.text)
    edge = (2 if numbered else 1) * _EDGE * height
    if box.bottom < edge and not any(other.bottom < box.top for other in everything):
        return "page_number" if numbered else "header"
    if box.top > height - edge and not any(other.top > box.bottom for other in everything):
        return "page_number" if numbered else "footer"
    return None


def _category(block: _Block, pictures: list[Rect], body_size: float, largest: float, height: float) -> str:
    lines, box = block.lines, block.box
    style, short = lines[0].style, len(lines) <= 4
    if _CAPTION.match(lines[0].text):
        return "caption"
    if all(line.style.fixed_pitch for line in lines) and not block.is_list:
        return "code"
    if all(line.style.math or _is_equation(line.text) for line in lines):
        return "formula"
    if style.size == largest >= 1.5 * body_size:
        return "title"
    if short and (style.size > 1.15 * body_size or (style.bold and style.size > 0.95 * body_size)):
        return "heading"
    if block.is_list:
        return "list"
    if style.size < 0.95 * body_size:
        shared = [picture.cut(box) for picture in pictures]
        if short and any(part.width > 0 and part.height > -2 * style.size for part in shared):
            return "caption"
        if box.top > 0.75 * height and lines[0].text[0] in "0123456789*†":
            return "footnote"
    return "text"
