"""A layout as the OmniDocLayout paper writes it: a prompt, then each element's category and box as tokens.

Training and generating both write their sequences here, so they cannot drift apart.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from tokenizers import Tokenizer

from odl_sdk import _core
from odl_sdk.categories import parent_of
from odl_sdk.model_folder import ModelConfig

# Inside a model folder.
CHECKPOINT = Path("language")  # a transformers checkpoint, with the three files below
TOKENIZER = CHECKPOINT / "tokenizer.json"
HEAD = CHECKPOINT / "layout_head.safetensors"
LIMITS = CHECKPOINT / "layout_tokens.json"
GRAPH = Path("onnx") / "model.onnx"
QUANTISED_GRAPH = GRAPH.with_name("model.int8.onnx")

# The layout tokens: x, 1000 + y, 2000 + w and 3000 + h, then the markers, then one for each category.
BINS = 1000
CAT_START, END, CAT_END, BOX_START, BOX_END, FIRST_CATEGORY = range(4 * BINS, 4 * BINS + 6)
ELEMENT_LENGTH = 9
UNKNOWN = -1


class Limits(msgspec.Struct, frozen=True):
    first_token: int  # the layout tokens follow the language model's own
    context: int  # the most tokens that it reads


class Item(NamedTuple):
    """An element, or what a request says of one. `box` is x, y, w and h in thousandths, or UNKNOWN each."""

    category: int
    box: tuple[int, ...] = (UNKNOWN,) * 4
    rough: bool = False

    @classmethod
    def of_edges(cls, category: int, edges: Sequence[int]) -> "Item":
        left, top, right, bottom = edges
        return cls(category, (left, top, max(right - left, 0), max(bottom - top, 0)))

    @property
    def whole(self) -> bool:
        return UNKNOWN not in self.box


def coordinate(field: int, value: int) -> int:
    return field * BINS + min(value, BINS - 1)


def _task(given: Sequence[Item]) -> str:
    """The instruction of the paper's task that is nearest to a request."""
    if any(item.rough for item in given):
        return "Refine"
    if any(item.whole for item in given):
        return "Complete"
    if any(max(item.box) != UNKNOWN for item in given):
        return "Place"
    return "Size and place" if given else "Design"


class Script:
    """Writes one model's token ids."""

    def __init__(self, config: ModelConfig, tokenizer: Tokenizer, limits: Limits) -> None:
        self.config, self.limits, self._tokenizer = config, limits, tokenizer
        tokenizer.no_padding()
        tokenizer.no_truncation()

    def ids(self, layout_tokens: Iterable[int]) -> list[int]:
        return [self.limits.first_token + token for token in layout_tokens]

    def words(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def element(self, item: Item) -> list[int]:
        box = [coordinate(field, value) for field, value in enumerate(item.box) if value != UNKNOWN]
        category = [CAT_START, FIRST_CATEGORY + item.category, CAT_END]
        return self.ids([*category, BOX_START, *box, BOX_END] if box else category)

    def listing_order(self, given: Sequence[Item]) -> list[int]:
        """Whole boxes in reading order, then the others sorted: how a request lists them changes nothing."""
        order = sorted(range(len(given)), key=given.__getitem__)
        whole = [index for index in order if given[index].whole]
        edges = np.array([given[index].box for index in whole], np.float64).reshape(-1, 4) / BINS
        edges[:, 2:] += edges[:, :2]
        kept, trimmed = _core.trim_overlaps(edges, 0.0)  # overlaps would hide the gaps between columns
        edges[kept] = trimmed
        names = [self.config.categories[given[index].category] for index in whole]
        read = _core.reading_order(edges, [parent_of(name) == "furniture" for name in names])
        return [whole[place] for place in read] + [index for index in order if not given[index].whole]

    def prompt(
        self, doc_type: str, aspect: float, count: int | None, choices: Iterable[int], given: Sequence[Item]
    ) -> list[int]:
        """It takes at most half of the context. `choices` are the categories of elements to be added."""
        named = [given[index] for index in self.listing_order(given) if given[index].category != UNKNOWN]
        valid = {item.category for item in named}.union(() if len(named) == count else choices)
        tokens = self.words(
            f"Type: {doc_type}, canvas {round(BINS * aspect)}x{BINS}, boxes {count or 'any'},"
        )
        tokens += self.ids(FIRST_CATEGORY + category for category in sorted(valid))
        tokens += [token for item in named for token in self.element(item)]
        instruction = self.words(f"\n{_task(named)}:")
        return tokens[: self.limits.context // 2 - len(instruction)] + instruction
