"""Seeded batches: the batch of a step depends on the seed and the step alone, so a run resumes exactly."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch

from odl_sdk import _core
from odl_sdk._core import Likeness
from odl_sdk.model_folder import ModelConfig
from odl_sdk.training import augment
from odl_sdk.training.checkpoint import nearest_category
from odl_sdk.training.network import Tables
from odl_sdk.training.sheet import Rng, Sheet
from odl_sdk.training.tasks import TASKS, add_example

SHORT_ROW = 64


@dataclass(frozen=True)
class Source:
    """Somewhere to draw pages from, with its share of the draws and how strongly to augment them (0 to 1)."""

    draw: Callable[[Rng], Sheet]
    share: float
    augment: float = 0.0
    altered: float = 0.0  # the share of its pages that are changed much more, and marked as such
    task: str | None = None  # the only one that its pages answer
    snapped: bool = False  # its boxes lie on a coarse grid
    framed: bool = False  # its pages answer only requests that give a margin

    @classmethod
    def of(
        cls, sheets: Sequence[Sheet], share: float, altered: float = 0.0, snapped: bool = False
    ) -> "Source":
        scarcity = min(1.0, (300 / len(sheets)) ** 0.8)
        return cls(
            lambda rng: sheets[int(rng.integers(len(sheets)))], share, scarcity, altered, snapped=snapped
        )


def in_vocabulary(sheet: Sheet, config: ModelConfig) -> Sheet:
    """The sheet as a model sees it that may know only the coarse categories."""
    known = config.categories
    return replace(sheet, categories=[known[nearest_category(name, known)] for name in sheet.categories])


def pack(lengths: Sequence[Sequence[int]]) -> Tables:
    """Lays pages end to end in rows, long pages apart from short ones, so that little is padding.

    A group is three tables: each place's input row, its page (-1 for padding) and its position in the page.
    """
    prompts, steps = np.array(lengths).T
    totals = prompts + steps
    prompt_starts, step_starts = prompts.cumsum() - prompts, steps.cumsum() - steps
    step_places, offset, tables = np.zeros(steps.sum(), np.int64), 0, {}
    for name, members in (("short", totals <= SHORT_ROW), ("long", totals > SHORT_ROW)):
        width = max(SHORT_ROW, int(totals[members].max(initial=0)))
        table = np.zeros((3, len(totals), width), np.int64)
        table[1] = -1
        filled: list[int] = []
        for page in sorted(np.flatnonzero(members).tolist(), key=lambda page: -totals[page]):
            row = next((r for r, used in enumerate(filled) if used + totals[page] <= width), len(filled))
            filled += [0] * (row == len(filled))
            own_steps = step_starts[page] + np.arange(steps[page])
            places = table[:, row, filled[row] : filled[row] + totals[page]]
            places[0] = np.concatenate(
                [prompt_starts[page] + np.arange(prompts[page]), prompts.sum() + own_steps]
            )
            places[1], places[2] = page, np.arange(totals[page])
            filled[row] += totals[page]
            step_places[own_steps] = offset + row * width + np.arange(filled[row] - steps[page], filled[row])
        tables[name] = torch.from_numpy(table[:, : len(filled)])
        offset += len(filled) * width
    return tables | {"step_places": torch.from_numpy(step_places)}


def to_batch(examples: _core.Examples) -> Tables:
    arrays = examples.tables()
    tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
    return {k: t if t.is_floating_point() else t.long() for k, t in tensors.items()} | pack(
        arrays["lengths"].tolist()
    )


def training_batch(sources: Sequence[Source], config: ModelConfig, positions: int, rng: Rng) -> Tables:
    examples = _core.Examples(len(config.categories), len(config.doc_types))
    shares = np.cumsum([source.share for source in sources])
    tasks, task_shares = list(TASKS), np.cumsum(list(TASKS.values()))
    while positions > 0:
        source = sources[shares.searchsorted(rng.random() * shares[-1])]
        task = source.task or tasks[task_shares.searchsorted(rng.random() * task_shares[-1])]
        sheet, overlap = in_vocabulary(source.draw(rng), config), bool(rng.random() < 0.05)
        sheet, altered = sheet if overlap else sheet.trimmed(), rng.random() < source.altered
        sheet = augment.altered(sheet, rng) if altered else augment.varied(sheet, source.augment, rng)
        likeness = Likeness.snapped if source.snapped else Likeness.altered if altered else Likeness.true
        # Left to decide what a page holds, the model should follow the real pages.
        if task in ("c_to_sp", "mixed") or rng.random() < 0.3:
            sheet = augment.recounted(sheet, config.categories, 0.6 if altered else source.augment, rng)
        positions -= add_example(examples, config, sheet, task, rng, source.framed, overlap, likeness)
    return to_batch(examples)


def validation_batches(sheets: Sequence[Sheet], config: ModelConfig, task: str = "c_to_sp") -> list[Tables]:
    rng, batches = np.random.default_rng(0), []
    for start in range(0, len(sheets), 64):
        examples = _core.Examples(len(config.categories), len(config.doc_types))
        for sheet in sheets[start : start + 64]:
            add_example(examples, config, in_vocabulary(sheet, config).trimmed(), task, rng, overlap=False)
        batches.append(to_batch(examples))
    return batches
