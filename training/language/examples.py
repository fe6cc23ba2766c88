"""Pages as token sequences for the paper's five tasks, and seeded batches of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from odl_sdk.categories import FAMILIES, parent_of
from odl_sdk.engines.language_format import BINS, END, UNKNOWN, Item, Script
from odl_sdk.evaluation.tasks import COMPLETION_SHARE, REFINEMENT_NOISE, TASKS
from odl_sdk.training.sheet import Rng, Sheet

TASK_SHARES = np.array([1, 1, 1, 3, 3]) / 9  # in the order of TASKS
NO_TARGET = -1
# Of an element's tokens, those that the decoder asks for: whether there is one, its category, and its box.
_ASKED = (True, True, False, False, True, True, True, True, False)
_BATCHES_SORTED_TOGETHER = 8


@dataclass(frozen=True)
class Example:
    ids: list[int]
    asked: list[bool]


def items_of(sheet: Sheet, categories: Sequence[str], coarse: bool = False) -> list[Item]:
    """In the coarse stage, the first category of each family stands for all of it."""
    names = [FAMILIES[parent_of(name)][0] for name in sheet.categories] if coarse else sheet.categories
    edges = np.rint(sheet.boxes * BINS).astype(int).tolist()
    return [Item.of_edges(categories.index(name), box) for name, box in zip(names, edges, strict=True)]


def _given(items: list[Item], task: str, rng: Rng) -> list[Item]:
    match task:
        case "categories":
            return [Item(item.category) for item in items]
        case "sizes":
            return [Item(item.category, (UNKNOWN, UNKNOWN, *item.box[2:])) for item in items]
        case "completion":
            kept = rng.integers(max(1, int(COMPLETION_SHARE * len(items)))) + 1
            return [items[index] for index in rng.permutation(len(items))[:kept]]
        case "refinement":
            noisy = rng.normal([item.box for item in items], REFINEMENT_NOISE * BINS)
            boxes = np.rint(noisy).clip(0, BINS).astype(int).tolist()
            return [Item(item.category, tuple(box), True) for item, box in zip(items, boxes, strict=True)]
    return []


def example_of(script: Script, sheet: Sheet, task: str, rng: Rng, coarse: bool = False) -> Example:
    config = script.config
    items = items_of(sheet, config.categories, coarse)
    given = _given(items, task, rng)
    choices = {item.category for item in items}
    if not coarse and rng.random() < 0.5:  # as in a request that names no categories
        choices.update(map(config.categories.index, config.doc_types[sheet.doc_type].categories))
    count = None if len(given) < len(items) and rng.random() < 0.25 else len(items)
    prompt = script.prompt(sheet.doc_type, sheet.aspect, count, choices, given)
    ids = prompt + [token for item in items for token in script.element(item)] + script.ids([END])
    asked = [False] * len(prompt) + [*_ASKED] * len(items) + [True]
    return Example(ids[: script.limits.context], asked[: script.limits.context])


def padded(script: Script, examples: Sequence[Example]) -> tuple[torch.Tensor, torch.Tensor]:
    """Token ids, and the layout token that each should predict. Padding is last, so it needs no mask."""
    ids = torch.zeros(len(examples), max(len(example.ids) for example in examples), dtype=torch.long)
    asked = torch.zeros_like(ids, dtype=torch.bool)
    for row, example in enumerate(examples):
        ids[row, : len(example.ids)] = torch.tensor(example.ids)
        asked[row, : len(example.ids)] = torch.tensor(example.asked)
    return ids[:, :-1], torch.where(asked, ids - script.limits.first_token, NO_TARGET)[:, 1:]


def by_length(examples: Sequence[Example], positions: int) -> list[list[Example]]:
    """Batches of about `positions` tokens, of examples so alike in length that little is padding."""
    batches: list[list[Example]] = []
    for example in sorted(examples, key=lambda example: len(example.ids)):
        if not batches or (len(batches[-1]) + 0.5) * len(example.ids) > positions:
            batches.append([])
        batches[-1].append(example)
    return batches


def training_batch(
    script: Script, by_type: Sequence[Sequence[Sheet]], positions: int, coarse: bool, rng: Rng
) -> list[Example]:
    """Types are drawn by the square root of their pages, so that scarce ones are seen."""
    shares = np.sqrt([len(sheets) for sheets in by_type])
    examples: list[Example] = []
    tokens = 0
    while tokens < _BATCHES_SORTED_TOGETHER * positions:
        sheets = by_type[rng.choice(len(by_type), p=shares / shares.sum())]
        task = TASKS[rng.choice(len(TASKS), p=TASK_SHARES)]
        examples.append(example_of(script, sheets[int(rng.integers(len(sheets)))], task, rng, coarse))
        tokens += len(examples[-1].ids)
    batches = by_length(examples, positions)
    return batches[rng.integers(len(batches))]
