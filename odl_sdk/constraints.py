"""The request, and everything that can be said against one without a model."""

import math
import re
from collections.abc import Iterable, Mapping
from operator import length_hint
from typing import Annotated, Any, Literal, TypeVar

import msgspec
import numpy as np
from msgspec import Meta

from odl_sdk.errors import ConstraintError, unknown_name

MAX_ELEMENTS = 256
MAX_SEED = 2**53 - 1
LIST_LIMITS = {"elements": MAX_ELEMENTS, "keep_out": 256, "relations": 2048, "categories": 1024}
_MAX_LENGTH = 1e12

# Bounds also shut out NaN and the infinities.
Position = Annotated[float, Meta(ge=-_MAX_LENGTH, le=_MAX_LENGTH)]
Distance = Annotated[float, Meta(ge=0, le=_MAX_LENGTH)]
Size = Annotated[float, Meta(gt=0, le=_MAX_LENGTH)]
PageSide = Annotated[float, Meta(ge=1e-6, le=_MAX_LENGTH)]
Area = Annotated[float, Meta(gt=0, le=_MAX_LENGTH**2)]
LeastArea = Annotated[float, Meta(ge=0, le=_MAX_LENGTH**2)]
Count = Annotated[int, Meta(ge=1, le=MAX_ELEMENTS)]
Name = Annotated[str, Meta(max_length=1024)]
Rectangle = tuple[Position, Position, Size, Size]
# Not fixed-length tuples: in a union with a bounded number, those crash msgspec 0.23's garbage collection.
_T = TypeVar("_T")
Pair = Annotated[tuple[_T, ...], Meta(min_length=2, max_length=2)]
Sides = Annotated[tuple[Distance, ...], Meta(min_length=4, max_length=4)]

RELATIONS = (
    *("above", "below", "left_of", "right_of", "directly_below", "larger_than", "smaller_than"),
    *("same_left", "same_right", "same_top", "same_bottom", "same_width", "same_height"),
)
_PAPERS = {
    "a0": (2383.94, 3370.39),
    "a1": (1683.78, 2383.94),
    "a2": (1190.55, 1683.78),
    "a3": (841.89, 1190.55),
    "a4": (595.28, 841.89),
    "a5": (419.53, 595.28),
    "a6": (297.64, 419.53),
    "b4": (708.66, 1000.63),
    "b5": (498.9, 708.66),
    "letter": (612.0, 792.0),
    "legal": (612.0, 1008.0),
    "tabloid": (792.0, 1224.0),
}
_RATIO = re.compile(r"([1-9]\d{0,4}(?:\.\d+)?) ?: ?([1-9]\d{0,4}(?:\.\d+)?)")


class Element(msgspec.Struct, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """An element that must appear. A number is exact; a pair is a range, open where it has None."""

    id: Name | None = None
    category: Name | None = None
    x: Position | Pair[Position | None] | None = None
    y: Position | Pair[Position | None] | None = None
    width: Size | Pair[Distance | None] | None = None
    height: Size | Pair[Distance | None] | None = None
    area: Area | Pair[LeastArea | None] | None = None
    aspect: Annotated[float, Meta(ge=1e-6, le=1e6)] | None = None
    near: Rectangle | None = None
    background: bool = False


class Constraints(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    """What a page must be like. What is given is kept exactly; what is left out is generated."""

    doc_type: Name
    page: Name | Pair[PageSide] | None = None
    elements: list[Element | Name] = []
    count: Count | Pair[Annotated[int, Meta(ge=0, le=MAX_ELEMENTS)] | None] | Literal["auto"] | None = None
    categories: Annotated[list[Name], Meta(min_length=1)] | None = None
    ordered: bool = False
    margin: Distance | Sides | None = None
    gap: Distance = 0.0
    keep_out: list[Rectangle] = []
    columns: Annotated[int, Meta(ge=1, le=64)] | None = None
    gutter: Distance | None = None
    relations: list[tuple[Name, Name, Name]] = []
    overlap: bool = False
    seed: Annotated[int, Meta(ge=0, le=MAX_SEED)] | None = None
    temperature: Annotated[float, Meta(ge=0, le=10)] | None = None
    candidates: Annotated[int, Meta(ge=1, le=256)] = 1


Request = Constraints | Mapping[str, Any]
_REQUEST_TYPES = (dict, Constraints, Mapping)
_FIELDS = frozenset(Constraints.__struct_fields__)
SAMPLING = ("seed", "temperature", "candidates")


def page_size(name: str) -> tuple[float, float]:
    """The size in points of a page such as "A4", "A3 landscape" or "16:9" (which is 540 points high)."""
    words = name.lower().replace("-", " ").replace("_", " ").split()
    turn = words.pop() if words and words[-1] in ("landscape", "portrait") else None
    paper = " ".join(words)
    if ratio := _RATIO.fullmatch(paper):
        size = 540 * float(ratio[1]) / float(ratio[2]), 540.0
    elif paper in _PAPERS:
        size = _PAPERS[paper]
    else:
        raise ConstraintError(f"page: {unknown_name('page size', paper, [*_PAPERS, '16:9', '4:3'])}")
    short, long = sorted(size)
    return {"landscape": (long, short), "portrait": (short, long), None: size}[turn]


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    for kind in (float, int, str):
        if isinstance(value, kind):
            return kind(value)
    raise TypeError(f"a {type(value).__name__} cannot be part of a request")


def _explained(error: msgspec.ValidationError, fields: dict[str, Any]) -> str:
    """The validator's message with the field first, the element's id, and the nearest name to a wrong key."""
    problem, _, place = str(error).partition(" - at `$")
    problem, place = problem.replace("Expected `float` ", "Expected a finite number "), place.strip("`.")
    if stranger := re.fullmatch(r"Object contains unknown field `(.*)`", problem, re.DOTALL):
        problem = unknown_name("key", stranger[1], (Element if place else Constraints).__struct_fields__)
    if index := re.match(r"elements\[(\d+)\]", place):
        element = list(fields["elements"])[int(index[1])]
        place += f" (id {element['id']!r:.80})" if isinstance(element, dict) and "id" in element else ""
    return f"{place or 'request'}: {problem}"


def _validated(request: Request, sampling: Mapping[str, Any]) -> Constraints:
    if not isinstance(request, _REQUEST_TYPES):
        raise ConstraintError(f"request: expected a dict or Constraints, got {type(request).__name__}")
    given = msgspec.structs.asdict(request) if isinstance(request, Constraints) else request
    for name in sampling:
        if name not in SAMPLING:
            raise ConstraintError(unknown_name("sampling option", name, SAMPLING))
    fields = {}
    # Through plain values, because msgspec takes a struct as it is, unchecked, and refuses NumPy's numbers.
    for name, value in (*given.items(), *sampling.items()):
        if type(value) in (str, int, float, bool):
            fields[name] = value
        elif value is not None or name not in _FIELDS:
            if (size := length_hint(value)) > (limit := LIST_LIMITS.get(name, MAX_ELEMENTS)):
                raise ConstraintError(f"{name}: {size} entries, and the limit is {limit}")
            try:
                fields[name] = msgspec.to_builtins(value, enc_hook=_plain)
            except (TypeError, RecursionError) as error:
                raise ConstraintError(f"{name}: {error}") from error
    try:
        return msgspec.convert(fields, Constraints)
    except msgspec.ValidationError as error:
        raise ConstraintError(_explained(error, fields)) from error
    except UnicodeEncodeError as error:
        raise ConstraintError(f"request: {error.object!r:.80} is not valid text") from error


def fresh_ids(taken: set[str], numbers: Iterable[int]) -> list[str]:
    """An id for each number, none of which is in `taken`."""
    ids = [f"e{number}" for number in numbers]
    while not taken.isdisjoint(ids):
        ids = [id + "_" if id in taken else id for id in ids]
    return ids


def _identify(constraints: Constraints) -> set[str]:
    elements = [Element(category=e) if isinstance(e, str) else e for e in constraints.elements]
    ids: set[str] = set()
    nameless = []
    for index, element in enumerate(elements):
        if element.id in ids:
            raise ConstraintError(f"elements[{index}].id: {element.id!r} is used twice")
        if element.id is None:
            nameless.append(index)
        else:
            ids.add(element.id)
    for index, id in zip(nameless, fresh_ids(ids, nameless), strict=True):
        elements[index].id = id
        ids.add(id)
    constraints.elements = list(elements)
    return ids


def _check_relations(constraints: Constraints, ids: set[str]) -> None:
    for index, (subject, name, other) in enumerate(constraints.relations):
        relation = name.strip().lower()
        if relation not in RELATIONS:
            raise ConstraintError(f"relations[{index}]: {unknown_name('relation', relation, RELATIONS)}")
        for id in (subject, other):
            if id not in ids:
                raise ConstraintError(f"relations[{index}]: {unknown_name('id', id, sorted(ids))}")
        if subject == other:
            raise ConstraintError(f"relations[{index}]: {subject!r} is related to itself")
        constraints.relations[index] = subject, relation, other


def bounds(value: float | tuple[float | None, ...] | None) -> tuple[float, float]:
    """The least and the most that a field allows."""
    low, high = value if isinstance(value, tuple) else (value, value)
    return -math.inf if low is None else low, math.inf if high is None else high


def parse(request: Request, **sampling: Any) -> Constraints:
    """A checked copy of `request`: its page is a size or None, and every element an Element with an id."""
    constraints = _validated(request, sampling)
    if isinstance(constraints.page, str):
        constraints.page = page_size(constraints.page)
    if constraints.elements or constraints.relations:
        _check_relations(constraints, _identify(constraints))
    if constraints.gutter is not None and constraints.columns is None:
        raise ConstraintError("gutter: it needs columns")
    return constraints
