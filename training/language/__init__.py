"""The OmniDocLayout paper's model: a pretrained language model, fine-tuned on layouts written as text."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np
import torch

from odl_sdk.categories import PARENTS
from odl_sdk.errors import DataError
from odl_sdk.model_folder import ModelConfig
from odl_sdk.pages import Page
from odl_sdk.training.holdout import hold_out
from odl_sdk.training.language.examples import example_of, items_of, padded
from odl_sdk.training.language.fitting import fit
from odl_sdk.training.language.network import LanguageNetwork
from odl_sdk.training.language.tokens import log_frequencies
from odl_sdk.training.loop import Schedule, join_processes
from odl_sdk.training.publish import check_output, publishing
from odl_sdk.training.sheet import Sheet
from odl_sdk.training.vocabulary import by_type, usual_for

_POSITIONS = {"cpu": 640, "cuda": 8192}  # tokens in one process's batch
_HELD_OUT = {"cpu": 16, "cuda": 400}  # pages
_TOKENS_PER_ELEMENT = 17  # on average, with its share of the prompt
_FEWEST_DEFAULT_STEPS = 300
_PAGES_FOR_PRIOR = 20_000


def train_language_model(
    pages: list[Page], output: Path, base: str, *, lora: bool, steps: int | None, seed: int
) -> None:
    """Fine-tunes `base`, a folder or a Hugging Face name. No `steps` means about one pass over the pages.

    `pages` are as `preparation.usable` leaves them. After an interruption, the same call resumes.
    """
    if seed < 0 or (steps is not None and steps < 1):
        raise DataError("steps must be at least 1, and the seed at least 0")
    target = check_output(output)
    kept, held = hold_out(pages, seed)
    sheets = [[Sheet.of(page) for page in group] for group in by_type(kept).values()]
    config = _config(pages)
    device, rank, processes = join_processes()

    rng = np.random.default_rng(seed)
    torch.manual_seed(rng.integers(2**62))
    network = LanguageNetwork(base, config)
    script = network.script
    drawn = [Sheet.of(kept[index]) for index in rng.permutation(len(kept))[:_PAGES_FOR_PRIOR]]
    items = [item for sheet in drawn for item in items_of(sheet, config.categories)]
    sample, _ = padded(script, [example_of(script, sheet, "categories", rng) for sheet in drawn[:4]])
    network.add_layout_tokens(log_frequencies(items, len(drawn), len(config.categories)), sample)

    positions = _POSITIONS[device.type]
    one_pass = _TOKENS_PER_ELEMENT * sum(len(page.elements) for page in kept) // (positions * processes)
    steps = steps or max(one_pass, _FEWEST_DEFAULT_STEPS)
    schedule = Schedule(steps, 1.0, positions, check_every=min(-(-steps // 4), 1000), seed=seed)
    chosen = rng.permutation(len(held))[: _HELD_OUT[device.type]]
    held_out = [example_of(script, Sheet.of(held[index]), "categories", rng) for index in chosen]
    # Named after all that decides the run, so that no other run resumes from it.
    run = hashlib.sha256(msgspec.json.encode([pages, base, lora, schedule])).hexdigest()[:12]
    state_file = target.with_name(f"{target.name}.{run}.state")
    fit(network, sheets, held_out, schedule, lora, state_file)
    if rank == 0:
        with publishing(target) as folder:
            network.save(folder, held_out[0].ids)
        state_file.unlink()


def _config(pages: Sequence[Page]) -> ModelConfig:
    own = {region.category for page in pages for region in page.elements}.difference(PARENTS)
    doc_types = {name: usual_for(group) for name, group in by_type(pages).items()}
    return ModelConfig(kind="language", doc_types=doc_types, categories=[*PARENTS, *sorted(own)])
