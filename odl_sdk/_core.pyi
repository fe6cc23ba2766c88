"""The C++ core. csrc/python has the bindings, and the headers of csrc say what each part does."""

import enum
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

MAX_ELEMENTS: int
TOKENS: int
SPEC_FIXED: int
SPEC_BLOCKS: int
STEP_FIXED: int
STEP_BLOCKS: int
CUE_SIZE: int
FIT_SIZE: int
LANDMARKS: int
LANDMARK_RADIUS: int
ECHO_KINDS: int
ECHO_RADIUS: int

def instruction_set() -> str: ...
def reading_order(edges: ArrayLike, furniture: Sequence[bool], /) -> list[int]: ...
def trim_overlaps(edges: ArrayLike, gap: float, /) -> tuple[list[int], NDArray[np.float64]]: ...

class Relation(enum.Enum):
    left_of = 0
    above = 1
    directly_below = 2
    larger_than = 3
    same_left = 4
    same_top = 5
    same_right = 6
    same_bottom = 7
    same_width = 8
    same_height = 9

class Likeness(enum.Enum):
    true = 0
    altered = 1
    snapped = 2

class Request:
    doc_type: int
    page: list[float]  # in the core's own unit
    min_count: int
    max_count: int
    categories: list[int]
    ordered: bool
    def __init__(
        self,
        doc_type: int,
        page: tuple[float, float],
        elements: ArrayLike,
        count: tuple[int, int],
        categories: Sequence[int],
        frame: ArrayLike | None,
        gap: float,
        keep_out: ArrayLike,
        columns: int,
        gutter: float,
        links: Sequence[tuple[int, Relation, int]],
        ordered: bool,
        overlap: bool,
        seed: int = 0,
        temperature: float = 1.0,
        candidates: int = 1,
        roles: bytes = b"",  # csrc/constraints/request.h's Role of each category
        usual_fill: float = 0.0,
        likeness: Likeness = ...,
    ) -> None: ...
    def element_tokens(self) -> list[tuple[int, list[int], list[int] | None, bool]]:
        """Per element: category, exact x, y, width and height as tokens (or -1), rough box, background."""

class Examples:
    def __init__(self, categories: int, doc_types: int, /) -> None: ...
    def add(
        self, request: Request, elements: Sequence[int], categories: Sequence[int], edges: ArrayLike, /
    ) -> None: ...
    def tables(self) -> dict[str, NDArray[Any]]: ...

class Head:
    def __init__(
        self, weights: Mapping[str, Any], categories: int, doc_types: int, width: int, /
    ) -> None: ...

class Transformer:
    def __init__(
        self,
        weights: Mapping[str, Any],
        width: int,
        layers: int,
        heads: int,
        kv_heads: int,
        feed_forward: int,
        /,
    ) -> None: ...

class Backbone: ...

class CpuBackbone(Backbone):
    def __init__(self, model: Transformer, /) -> None: ...

class ForeignBackbone(Backbone):
    """Calls `step(rows, positions, embeddings) -> outputs`, as csrc/model/backbone.h describes it."""

    def __init__(
        self, step: Callable[[NDArray[np.int32], NDArray[np.int32], NDArray[np.float32]], ArrayLike], /
    ) -> None: ...

class Engine: ...

class ElementEngine(Engine):
    def __init__(self, head: Head, backbone: Backbone, /) -> None: ...

class _Scorer(Protocol):
    """csrc/search/engine.h in Python. A placement is an element, a category and four edge tokens."""

    def open(self, row: int, request: Request, /) -> None: ...
    def step(self, pages: dict[int, list[tuple[int, int, list[int]]]], /) -> None: ...
    def score_options(self, row: int, options: list[int], /) -> ArrayLike: ...
    def score_categories(self, row: int, element: int, /) -> ArrayLike: ...
    def score_edge(self, row: int, placement: tuple[int, int, list[int]], edge: int, /) -> ArrayLike: ...

class ForeignEngine(Engine):
    def __init__(self, scorer: _Scorer, /) -> None: ...

class TimedEngine(Engine):
    seconds: float
    def __init__(self, inner: Engine, /) -> None: ...

def edge_nats(
    engine: Engine, request: Request, elements: Sequence[int], categories: Sequence[int], edges: ArrayLike, /
) -> float: ...

class Failure:
    reason: str
    elements: list[int]
    proved: bool

class Batch:
    def __init__(self, requests: Sequence[Request], masked: bool, /) -> None: ...
    def work(self, engine: Engine, rows: int, /) -> None: ...
    def cancel(self) -> None: ...
    def outcome(self, index: int, /) -> list[tuple[int, int, float, float, float, float]] | Failure: ...
