"""Between the user's names and the core's indices: a request on the way in, a layout on the way out."""

import math
import secrets
from typing import cast

from odl_sdk import _core
from odl_sdk.categories import parent_of
from odl_sdk.constraints import MAX_ELEMENTS, Constraints, Element, bounds, fresh_ids
from odl_sdk.errors import ConstraintError, UnsatisfiableError, unknown_name
from odl_sdk.layout import Box, Layout
from odl_sdk.model_folder import ModelConfig

_SWAPPED = {"below": "above", "right_of": "left_of", "smaller_than": "larger_than"}
_RANGED = ("x", "y", "width", "height", "area")
_NO_RANGES = (-math.inf, math.inf) * len(_RANGED)
_NO_NEAR = (math.nan,) * 4
_PROSE, _FIGURE, _LINE, _FURNITURE = range(4)
_ROLES = {"text": _PROSE, "image": _FIGURE, "table": _FIGURE, "furniture": _FURNITURE}
_LONGEST_PAGE = 1000  # times its shorter side

Size = tuple[float, float]
Elements = list[Element]
Edges = tuple[float, float, float, float]


def _index(names: dict[str, int], kind: str, name: str, field: str) -> int:
    index = names.get(name.strip().lower())
    if index is None:
        raise ConstraintError(f"{field}: {unknown_name(kind, name.lower(), names)}")
    return index


def _ranges(element: Element) -> tuple[float, ...]:
    values = element.x, element.y, element.width, element.height, element.area
    if values == (None, None, None, None, None):
        return _NO_RANGES
    ranges: tuple[float, ...] = ()
    for field, value in zip(_RANGED, values, strict=True):
        ranges += bounds(value)
        if ranges[-2] > ranges[-1] or (ranges[-1] == 0 and field not in ("x", "y")):
            raise ConstraintError(
                f"elements: {field} of {element.id!r}: the range {list(ranges[-2:])} is empty"
            )
    return ranges


def _count(constraints: Constraints) -> tuple[int, int]:
    given = len(constraints.elements)
    count = constraints.count or given or "auto"
    least, most = bounds(None if isinstance(count, str) else count)
    if max(least, 1) > most:
        raise ConstraintError(f"count: the range {[least, most]} allows no page")
    if most < given:
        raise ConstraintError(f"count: at most {most} elements are allowed, but {given} are given")
    return int(max(least, given, 1)), int(min(most, MAX_ELEMENTS))


def _frame_and_gutter(constraints: Constraints, width: float, height: float) -> tuple[Edges | None, float]:
    margin, columns = constraints.margin, constraints.columns
    if margin is None and columns is None:
        return None, 0.0
    margin = 0.06 * min(width, height) if margin is None else margin
    top, right, bottom, left = margin if isinstance(margin, tuple) else (margin,) * 4
    inner = width - left - right
    if inner <= 0 or top + bottom >= height:
        raise ConstraintError(f"margin: it leaves nothing of a {width:g} x {height:g} page")
    gutter = constraints.gutter
    if gutter is None:
        gutter = min(max(0.022 * inner, constraints.gap), 0.5 * inner / columns) if columns else 0.0
    if columns and gutter * (columns - 1) >= inner:
        raise ConstraintError(f"gutter: it leaves no width for {columns} columns")
    return (left, top, width - right, height - bottom), gutter


def _grid_note(constraints: Constraints) -> str:
    """Where the grid lies, which the user may have left to the defaults."""
    frame, gutter = _frame_and_gutter(constraints, *cast(Size, constraints.page))
    if not (frame and constraints.columns):
        return ""
    width = (frame[2] - frame[0] + gutter) / constraints.columns - gutter
    return f" (the columns start at {frame[0]:.8g}, and are {width:.8g} wide and {gutter:.8g} apart)"


class Compiler:
    def __init__(self, config: ModelConfig) -> None:
        self._config = config
        self._doc_types = list(config.doc_types)
        self._type_index = {name.lower(): index for index, name in enumerate(config.doc_types)}
        self._category_index = {name.lower(): index for index, name in enumerate(config.categories)}
        self._usual = [[config.categories.index(c) for c in t.categories] for t in config.doc_types.values()]
        self._roles = bytes(_ROLES.get(parent_of(name), _LINE) for name in config.categories)

    def doc_type(self, name: str) -> str:
        """The model's spelling of a type."""
        return self._doc_types[_index(self._type_index, "type", name, "doc_type")]

    def _row(self, element: Element, choices: list[int]) -> tuple[float, ...]:
        if element.category is not None:
            category = _index(self._category_index, "category", element.category, f"elements: {element.id!r}")
        elif element.background:
            category = next((c for c in choices if parent_of(self._config.categories[c]) == "image"), -1)
        else:
            category = -1
        return (
            category,
            *_ranges(element),
            element.aspect or 0,
            *(element.near or _NO_NEAR),
            element.background,
        )

    def compile(self, constraints: Constraints) -> _core.Request:
        """Translates parsed `constraints`, after filling in their page, seed and type's spelling."""
        constraints.doc_type = self.doc_type(constraints.doc_type)
        doc_type = self._doc_types.index(constraints.doc_type)
        usual = self._config.doc_types[constraints.doc_type]
        temperature = usual.temperature or self._config.temperature
        constraints.page = constraints.page or usual.page
        width, height = cast(Size, constraints.page)
        if max(width, height) > _LONGEST_PAGE * min(width, height):
            raise ConstraintError(f"page: one side may be at most {_LONGEST_PAGE} times the other")
        if constraints.seed is None:
            constraints.seed = secrets.randbits(53)
        choices = self._usual[doc_type]
        if constraints.categories:
            choices = sorted(
                {_index(self._category_index, "category", c, "categories") for c in constraints.categories}
            )
        elements = cast(Elements, constraints.elements)
        places = (
            {element.id: index for index, element in enumerate(elements)} if constraints.relations else {}
        )
        links = [
            (places[b], _core.Relation[_SWAPPED[name]], places[a])
            if name in _SWAPPED
            else (places[a], _core.Relation[name], places[b])
            for a, name, b in constraints.relations
        ]
        frame, gutter = _frame_and_gutter(constraints, width, height)
        return _core.Request(
            doc_type,
            (width, height),
            [self._row(element, choices) for element in elements],
            _count(constraints),
            choices,
            frame,
            constraints.gap,
            [(x, y, x + w, y + h) for x, y, w, h in constraints.keep_out],
            constraints.columns or 0,
            gutter,
            links,
            constraints.ordered,
            constraints.overlap,
            constraints.seed,
            temperature if constraints.temperature is None else constraints.temperature,
            constraints.candidates,
            self._roles,
            usual.fill,
        )

    def result(self, constraints: Constraints, batch: _core.Batch, index: int) -> Layout | UnsatisfiableError:
        """What `batch` found for compiled `constraints`."""
        outcome = batch.outcome(index)
        ids = [cast(str, element.id) for element in cast(Elements, constraints.elements)]
        if isinstance(outcome, _core.Failure):
            at_fault = [ids[i] for i in sorted(set(outcome.elements))]
            listed = ", ".join(map(repr, at_fault[:20])) + (
                f" and {len(at_fault) - 20} more" * (len(at_fault) > 20)
            )
            message = outcome.reason + (listed and f": {listed}") + _grid_note(constraints)
            return UnsatisfiableError(message, at_fault, outcome.proved)
        names, added = self._config.categories, iter(fresh_ids(set(ids), range(len(ids), len(outcome))))
        boxes = [
            Box(ids[element] if element >= 0 else next(added), names[category], x, y, w, h)
            for element, category, x, y, w, h in outcome
        ]
        width, height = cast(Size, constraints.page)
        return Layout(constraints.doc_type, width, height, cast(int, constraints.seed), boxes)
