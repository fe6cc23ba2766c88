"""Believable stand-in content for every category, made to the size of each box."""

from collections.abc import Sequence
from itertools import cycle, repeat
from random import Random

from odl_sdk.layout import Layout
from odl_sdk.rendering.content import BULLET
from odl_sdk.rendering.filler import figures, prose
from odl_sdk.rendering.filler.formulas import formulas
from odl_sdk.rendering.filler.photos import photo
from odl_sdk.rendering.filler.phrases import Phrases
from odl_sdk.rendering.filler.tables import table
from odl_sdk.rendering.marks import Mark, Paragraph, Rect, Text, Type
from odl_sdk.rendering.text import centred, fit_text
from odl_sdk.rendering.theme import Theme, points_per_unit, role_of

# What a plain "image" shows in each type of document.
_PICTURES = {
    "academic": ("chart", "chart", "chart", "diagram", "photo"),
    "exam": ("chart", "diagram"),
    "legal": ("diagram", "chart"),
    "manual": ("diagram", "diagram", "chart"),
    "patent": ("diagram",),
    "report": ("photo", "photo", "chart"),
    "textbook": ("chart", "diagram", "photo"),
}
_THINNEST = 2.0


class Filler:
    """Fills the boxes of one page, in reading order. The same page and number give the same filler."""

    def __init__(self, layout: Layout, theme: Theme, number: int, pixels_per_point: float = 2.0) -> None:
        self._random = Random(f"{layout.seed} {number} {layout.elements[:3]}")
        self._phrases = Phrases(layout.doc_type, self._random)
        self._theme, self._number, self._density = theme, number, pixels_per_point
        self._slide = layout.doc_type.lower() == "slide"
        self._page_width = layout.width * points_per_unit(layout.width, layout.height)
        self._roles = {role_of(box.category) for box in layout}
        self._exam = layout.doc_type.lower() == "exam" and "question" not in self._roles
        # Where a page has a category for charts, its images must not look like them.
        kinds = _PICTURES.get(layout.doc_type.lower(), ())
        self._pictures = [kind for kind in kinds if kind not in self._roles] or ["photo"]
        self._questions = prose.numbered(self._random.randint(1, 20))
        self._options = cycle(("(A)", "(B)", "(C)", "(D)"))
        self._previous = ""

    def fill(self, role: str, frame: Rect) -> list[Mark]:
        """Nothing, only if the frame is a sliver."""
        if min(frame.width, frame.height) < _THINNEST:
            return []
        marks = self._drawn(role, frame) or [self._written(role, frame, self._theme.type(role))]
        self._previous = role
        return list(filter(None, marks))

    def _drawn(self, role: str, frame: Rect) -> Sequence[Mark | None]:
        phrases, theme = self._phrases, self._theme
        if role == "image":
            if min(frame.width, frame.height) < 3.5 * theme.size:
                return figures.emblem(self._random, frame, theme)
            role = self._random.choice(self._pictures)
        match role:
            case "photo":
                return [photo(self._random, frame, self._density)]
            case "chart":
                return figures.chart(phrases, frame, theme)
            case "diagram":
                return figures.diagram(phrases, frame, theme)
            case "advertisement":
                return figures.advertisement(phrases, frame, theme)
            case "formula":
                return formulas(self._random, frame, theme.size, theme.ink)
            case "table":
                return list(filter(None, [table(phrases, frame, theme)]))
        return []

    def _written(self, role: str, frame: Rect, type: Type) -> Text | None:
        phrases = self._phrases
        if self._slide:  # Small boxes on slides hold small type, not a lone word.
            type = type._replace(size=min(type.size, max(0.6 * type.size, frame.width / 14)))
        match role:
            case "title" | "heading":
                largest = type._replace(size=(1.25 if role == "title" else 1.1) * type.size)
                return prose.display_line(phrases, frame, largest, lambda: phrases(role))
            case "header" | "footer" | "page_number":
                return self._furniture(role, frame, type)
            case "list" if self._exam:
                return prose.items(phrases, frame, type, "question", self._questions, 6)
            case "list":
                counted = self._random.random() < 0.25 and frame.height > 4 * type.size
                markers = prose.numbered(1) if counted else repeat(BULLET)
                return prose.items(phrases, frame, type, "item", markers, 2 if self._slide else 3)
            case "question":
                self._options = cycle(("(A)", "(B)", "(C)", "(D)"))
                return prose.items(phrases, frame, type, "question", self._questions, 6)
            case "answer":
                return prose.items(phrases, frame, type, "answer", self._options, 1)
            case "handwriting":  # Its loops hang out of their letters' widths.
                return prose.running_text(
                    phrases, frame.inset(min(0.2 * type.size, frame.width / 8), 0), type
                )
            case "code":
                return prose.code(phrases, frame, type)
            case "caption":
                opening = "table_caption" if self._previous == "table" or "image" not in self._roles else role
                return prose.running_text(phrases, frame, type, opening)
            case "footnote" | "instruction":
                return prose.running_text(phrases, frame, type, role, role)
        return prose.running_text(phrases, frame, type, brief=self._slide)

    def _furniture(self, role: str, frame: Rect, type: Type) -> Text | None:
        middle = (frame.x + frame.width / 2) / self._page_width
        type = type._replace(align="left" if middle < 0.4 else "right" if middle > 0.6 else "center")
        if role == "page_number" or frame.width < 3 * type.size:
            text = fit_text([Paragraph(str(self._number))], frame, type, 1)
            return text and centred(text)
        if role == "header" and frame.height > 4 * type.size and frame.width > 0.4 * self._page_width:
            masthead = self._theme.type("title")._replace(size=frame.height, align="center")
            return prose.display_line(self._phrases, frame, masthead, lambda: self._phrases("publication"))
        return prose.display_line(self._phrases, frame, type, lambda: self._phrases("header"))
