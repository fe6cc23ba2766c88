"""The paper's model as an engine. It only scores: masks, sampling, repair and checks are the decoder's."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from odl_sdk import _core
from odl_sdk.engines import language_format as form
from odl_sdk.engines.language_format import (
    BINS,
    CAT_START,
    ELEMENT_LENGTH,
    FIRST_CATEGORY,
    UNKNOWN,
    Item,
    Script,
)
from odl_sdk.engines.language_graph import Graph, Logits, Reader
from odl_sdk.errors import ModelError
from odl_sdk.model_folder import ModelConfig

Placement = tuple[int, int, list[int]]
Floats = NDArray[np.float64]

_STOP, _ADD = -2, -1
_NEAR = 10  # thousandths by which the model may miss a given value and still mean it
_OUT_OF_TURN = 0.002  # a rough box's chance, against that of the one listed before it
_LEAST_CHANCE = 1e-12
_OPENING = 4  # tokens of an element before its x


def _chances(logits: Logits) -> Floats:
    weights: Floats = np.exp(logits.astype(np.float64) - logits.max())
    return weights / float(weights.sum())


class _Sequence:
    """One request and its page so far."""

    def __init__(self, script: Script, graph: Graph, request: _core.Request) -> None:
        self._script, self._reader, self.choices = script, Reader(graph), request.categories
        rows = request.element_tokens()
        self._given = [Item(category, tuple(near or exact), bool(near)) for category, exact, near, _ in rows]
        listed = [item for item, (*_, background) in zip(self._given, rows, strict=True) if not background]
        self._rank = {element: rank for rank, element in enumerate(script.listing_order(self._given))}
        exact = request.min_count == request.max_count
        self._prompt = script.prompt(
            list(script.config.doc_types)[request.doc_type],
            request.page[0] / request.page[1],
            request.max_count - (len(rows) - len(listed)) if exact else None,
            self.choices,
            listed,
        )
        self._ids = self._prompt

    def cut_to(self, page: Sequence[Placement]) -> None:
        """A page too long for the context loses its first elements, half a context's worth at a time."""
        room = (self._script.limits.context - len(self._prompt)) // ELEMENT_LENGTH
        forgotten = 0 if len(page) < room else ((len(page) - room) // (room // 2) + 1) * (room // 2)
        items = [Item.of_edges(category, edges) for _, category, edges in page[forgotten:]]
        self._ids = self._prompt + [token for item in items for token in self._script.element(item)]

    def category_logits(self) -> Logits:
        return self._reader.read(self._ids + self._script.ids([CAT_START]))[-1][FIRST_CATEGORY:]

    def box_logits(self, item: Item, fields: int) -> list[Logits]:
        """For each of the first `fields` of the next element, the logits given the ones before it."""
        opening = self._script.element(item)[: _OPENING + fields - 1]
        logits = self._reader.read(self._ids + opening)[-fields:]
        return [row[field * BINS : (field + 1) * BINS] for field, row in enumerate(logits)]

    def option_chances(self, options: Sequence[int]) -> Floats:
        """The model writes no index, so an element is as likely as its category and its box."""
        chances: dict[int, float] = {}
        waiting = sorted((option for option in options if option >= 0), key=self._rank.__getitem__)
        # Rough boxes are listed in reading order, which is also the order of the answer.
        for turn, element in enumerate(e for e in waiting if self._given[e].rough):
            chances[element] = _OUT_OF_TURN**turn
        by_category = defaultdict(list)
        for element in waiting:
            if element not in chances:
                by_category[self._given[element].category].append(element)
        if by_category:
            of_category = _chances(self.category_logits())
            for category, elements in by_category.items():
                fits = self._fits([self._given[element] for element in elements], _ADD in options)
                share = of_category.mean() if category == UNKNOWN else of_category[category]
                chances.update(zip(elements, share * fits, strict=True))
        chances[_ADD] = 1 - sum(chances.values())
        if _STOP in options:
            self.category_logits()  # one call serves this choice and the next
            go, chances[_STOP] = _chances(self._reader.read(self._ids)[-1][CAT_START : form.END + 1])
            chances[_ADD] *= go
        return np.array([chances[option] for option in options])

    def _fits(self, items: Sequence[Item], may_add: bool) -> Floats:
        """How a category's chance divides among its waiting elements. The rest is an added one's."""
        fits = np.ones(len(items))
        lead = max(items, key=lambda item: len(item.box) - item.box.count(UNKNOWN))
        if lead.category != UNKNOWN and max(lead.box) != UNKNOWN and (may_add or len(set(items)) > 1):
            for field, logits in enumerate(self._along(lead)):
                chances = _chances(logits)
                for index, item in enumerate(items):
                    if (value := item.box[field]) != UNKNOWN:
                        fits[index] *= (
                            chances[max(value - _NEAR, 0) : value + _NEAR + 1].sum() + _LEAST_CHANCE
                        )
        return fits / max(float(fits.sum()), 1.0 if may_add else 0.0)

    def _along(self, lead: Item) -> list[Logits]:
        """All four fields' logits, after `lead`'s values or the likeliest. One path serves a category."""
        box = [max(value, 0) for value in lead.box]
        for field in range(3):
            if lead.box[field] == UNKNOWN:
                box[field] = int(self.box_logits(Item(lead.category, tuple(box)), field + 1)[-1].argmax())
        return self.box_logits(Item(lead.category, tuple(box)), 4)


class LanguageScorer:
    """What `_core.ForeignEngine` calls. Each request has its own cache, so its seed fixes its layout."""

    def __init__(self, script: Script, graph: Graph) -> None:
        self._script, self._graph = script, graph
        self._rows: dict[int, _Sequence] = {}

    def open(self, row: int, request: _core.Request, /) -> None:
        self._rows[row] = _Sequence(self._script, self._graph, request)

    def step(self, pages: dict[int, list[Placement]], /) -> None:
        for row, page in pages.items():
            self._rows[row].cut_to(page)

    def score_options(self, row: int, options: list[int], /) -> Floats:
        logits: Floats = np.log(self._rows[row].option_chances(options).clip(_LEAST_CHANCE))
        return logits

    def score_categories(self, row: int, element: int, /) -> Logits:
        return self._rows[row].category_logits()[self._rows[row].choices]

    def score_edge(self, row: int, placement: Placement, edge: int, /) -> Logits:
        _, category, edges = placement
        logits = self._rows[row].box_logits(Item.of_edges(category, edges), edge + 1)[-1]
        # The model scores a width or a height, and the decoder asks for a right or a bottom.
        start = edges[edge - 2] if edge >= 2 else 0
        scores = np.full(_core.TOKENS, logits.min() + np.log(_LEAST_CHANCE), np.float32)
        scores[start : start + BINS] = logits[: _core.TOKENS - start]
        if edge >= 2 and start == 0:  # the last size token also stands for the whole page
            scores[-1] = logits[-1]
        return scores


def read_script(folder: Path, config: ModelConfig) -> Script:
    try:
        limits = msgspec.json.decode((folder / form.LIMITS).read_bytes(), type=form.Limits)
        return Script(config, Tokenizer.from_file(str(folder / form.TOKENIZER)), limits)
    except Exception as error:  # tokenizers raises a bare Exception
        raise ModelError(f"{folder / form.CHECKPOINT} is missing or damaged: {error}") from error


def language_engines(folder: Path, config: ModelConfig, device: str) -> Callable[[], _core.Engine]:
    """Makes an engine for each thread."""
    script = read_script(folder, config)
    if not (folder / form.GRAPH).exists():
        raise ModelError(
            f"{folder} holds a language model that is not exported yet; run: odl export {folder}"
        )
    quantised = device == "cpu" and (folder / form.QUANTISED_GRAPH).exists()
    graph = Graph(folder / (form.QUANTISED_GRAPH if quantised else form.GRAPH), device)
    return lambda: _core.ForeignEngine(LanguageScorer(script, graph))
