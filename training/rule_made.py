"""Rule-made pages on a column grid, which eke out the few real pages that are modern and tidy."""

import numpy as np

from odl_sdk import _core
from odl_sdk.training.sheet import Rng, Sheet


class _Compositor:
    def __init__(self, columns: int, rng: Rng) -> None:
        self.rng = rng
        self.side = rng.uniform(0.035, 0.06) if columns > 3 else rng.uniform(0.05, 0.1)
        self.line = rng.uniform(0.009, 0.012) if columns > 3 else rng.uniform(0.013, 0.018)
        self.gutter, self.gap = rng.uniform(1.2, 1.8) * self.line, rng.uniform(0.6, 1.1) * self.line
        self.pitch = (1 - 2 * self.side + self.gutter) / columns
        self.breaks = rng.choice([0.0, 0.3, 0.6])  # how often a column has a subheading or a new paragraph
        self.boxes: list[list[float]] = []
        self.categories: list[str] = []

    def put(self, category: str, first: float, span: float, top: float, height: float) -> float:
        left = self.side + first * self.pitch
        self.boxes.append([left, top, left + span * self.pitch - self.gutter, top + height])
        self.categories.append(category)
        return top + height + self.gap

    def picture(self, first: int, span: int, top: float, height: float) -> float:
        top = self.put("image", first, span, top, height)
        return self.put("caption", first, span, top, self.line) if self.rng.random() < 0.6 else top

    def column(self, index: int, top: float, bottom: float) -> None:
        while bottom - top > 14 * self.line and self.rng.random() < self.breaks:
            top = self.put("text", index, 1, top, self.rng.uniform(0.25, 0.6) * (bottom - top))
            if self.rng.random() < 0.6:
                top = self.put("heading", index, 1, top, self.line * 1.1)
        if bottom - top > self.line:
            self.put("text", index, 1, top, bottom - top)

    def story(self, first: int, span: int, top: float, bottom: float) -> None:
        rng, tall = self.rng, bottom - top
        picture_height = min(span * self.pitch * rng.uniform(0.35, 0.6), 0.5 * tall)
        look = rng.choice(["plain", "hero", "inset"], p=[0.2, 0.2, 0.6]) if tall > 0.18 else "plain"
        if look == "hero":
            top = self.picture(first, span, top, picture_height)
        headline = min(self.line * rng.uniform(1.8, 2.5 + 0.7 * span), 0.18 * tall)
        top = self.put("title", first, span, top, headline)
        if span > 1 and tall > 0.3 and rng.random() < 0.3:
            top = self.put(
                rng.choice(["heading", "text"]).item(), first, span, top, self.line * rng.uniform(1.3, 3)
            )
        wide = int(rng.integers(1, span + 1)) if look == "inset" else 0
        start, under = first + int(rng.choice([0, span - wide])), top
        if wide:
            height = min(wide * self.pitch * rng.uniform(0.4, 0.8), 0.6 * (bottom - top))
            under = self.picture(start, wide, top, height)
        for index in range(first, first + span):
            self.column(index, under if start <= index < start + wide else top, bottom)

    def block(self, first: int, span: int, top: float, bottom: float, stories: int) -> None:
        """Shares a block among stories, side by side or one over the other."""
        rng = self.rng
        if stories > 1 and span > 2 and rng.random() < 0.4:
            left = int(rng.integers(1, span))
            share = min(max(round(stories * left / span), 1), stories - 1)
            self.block(first, left, top, bottom, share)
            self.block(first + left, span - left, top, bottom, stories - share)
        elif stories > 1 and bottom - top > 22 * self.line:
            cut = top + rng.uniform(0.38, 0.65) * (bottom - top)
            self.block(first, span, top, cut - self.gap, stories // 2)
            self.block(first, span, cut + self.gap, bottom, stories - stories // 2)
        else:
            self.story(first, span, top, bottom)


def _slide(rng: Rng) -> Sheet:
    """A title over rows of equal cards."""
    columns = int(rng.choice([1, 2, 2, 2, 3, 3, 4]))
    page = _Compositor(columns, rng)
    page.gap, bottom = rng.uniform(0.025, 0.05), 0.93
    top = page.put("title", 0, columns, 0.07, rng.uniform(0.09, 0.16))
    note, note_height = rng.choice(["none", "over", "under"], p=[0.45, 0.25, 0.3]), rng.uniform(0.07, 0.2)
    if note == "over":
        top = page.put("text", 0, columns, top, note_height)
    if note == "under":
        bottom -= note_height + page.gap
        page.put("text", 0, columns, bottom + page.gap, note_height)
    rows = 2 if columns > 1 and rng.random() < 0.15 else 1
    height = (bottom - top + page.gap) / rows - page.gap
    kinds = rng.choice(
        ["text", "text", "list", "image", "image", "chart", "chart", "table", "diagram"], columns
    )
    kinds = kinds if rng.random() < 0.55 else kinds[:1].repeat(columns)
    headed, captioned = (rng.random(2) < 0.25) & (rows == 1)
    for row, column in np.ndindex(rows, columns):
        start = top + row * (height + page.gap)
        end = start + height
        if headed:
            start = page.put("heading", column, 1, start, 0.06)
        if captioned and kinds[column] not in ("text", "list"):
            page.put("caption", column, 1, end - 0.045, 0.045)
            end -= 0.06
        page.put(kinds[column].item(), column, 1, start, end - start)
    return Sheet(
        "slide", rng.choice([16 / 9, 16 / 9, 4 / 3]), np.array(page.boxes), page.categories
    ).reordered()


def _article(doc_type: str, rng: Rng) -> Sheet:
    """Sections of prose with pictures and tables, down one or two columns."""
    columns = int(rng.choice([1, 1, 2]))
    page = _Compositor(columns, rng)
    start = page.put("title", 0, columns, 0.07, page.line * rng.uniform(2, 4)) if rng.random() < 0.6 else 0.07
    for column in range(columns):
        top = start
        for share in rng.dirichlet(np.full(rng.integers(2, 7), 6)):
            end = top + share * (0.93 + page.gap - start) - page.gap
            kind = rng.choice(
                ["text", "list", "image", "table", "chart"], p=[0.62, 0.1, 0.13, 0.1, 0.05]
            ).item()
            if end - top < 6 * page.line:
                page.put("text", column, 1, top, max(end - top, 1e-3))
            elif kind in ("text", "list") or rng.random() < 0.3:
                top = page.put("heading", column, 1, top, 1.4 * page.line) if rng.random() < 0.4 else top
                page.put(kind, column, 1, top, end - top)
            else:
                page.put(
                    "caption",
                    column,
                    1,
                    page.put(kind, column, 1, top, end - top - page.line - page.gap),
                    page.line,
                )
            top = end + page.gap
    return Sheet(doc_type, rng.choice([0.707, 0.773]), np.array(page.boxes), page.categories)


def _stories(doc_type: str, rng: Rng) -> Sheet:
    newspaper = doc_type == "newspaper"
    columns = int(rng.choice([4, 5, 5, 6, 6, 7] if newspaper else [1, 2, 2, 2, 3, 3]))
    aspect = rng.choice(
        [0.707, 0.649, rng.uniform(0.55, 0.8)] if newspaper else [0.707, rng.uniform(0.68, 0.8)]
    )
    page = _Compositor(columns, rng)
    crowded = columns > 4 and rng.random() < 0.25  # a broadsheet of small type and many stories
    if crowded:
        page.line, page.gap, page.breaks = 0.7 * page.line, 0.7 * page.gap, rng.uniform(0.5, 0.9)
    top = page.side * aspect * rng.uniform(1, 1.3)
    bottom = 1 - top
    if rng.random() < 0.4:
        masthead = newspaper and rng.random() < 0.4
        top = (
            page.put("header", 0, columns, top, page.line * (rng.uniform(4, 8) if masthead else 1)) + page.gap
        )
    stories = rng.integers(2, 2 * columns - 1) if newspaper else rng.choice([1, 1, 1, 2, 3])
    page.block(0, columns, top, bottom, int(rng.integers(8, 20) if crowded else stories))
    if rng.random() < 0.25:
        page.put("footer", 0, columns, bottom + page.gap / 2, 0.8 * page.line)
    sheet = Sheet(doc_type, float(aspect), np.clip(page.boxes, 0, 1), page.categories)
    return sheet.reordered().keeping(list(range(min(len(sheet), _core.MAX_ELEMENTS))))


def compose(doc_type: str, rng: Rng) -> Sheet:
    if doc_type == "slide":
        return _slide(rng)
    return _stories(doc_type, rng) if doc_type in ("newspaper", "magazine") else _article(doc_type, rng)
