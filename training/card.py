"""The model card of a trained folder. It names no path, page or document, so the folder can be shared."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from odl_sdk.model_folder import ModelConfig
from odl_sdk.training.options import Options
from odl_sdk.training.samples import SAMPLES

CARD = "README.md"


@dataclass(frozen=True)
class Taught:
    """How one type fared. The scores are held-out nats per element, before and after the fine stage."""

    pages: int
    held_out: int
    before: float
    after: float


@dataclass(frozen=True)
class Outcome:
    doc_types: dict[str, Taught]
    new_categories: Mapping[str, str]  # each with its parent
    coarse_steps: int
    best_step: int
    last_step: int


def _text(name: str) -> str:
    """A user's name that stays text in Markdown."""
    return re.sub(r"[^\w ]|(?<![^\W_])_|_(?![^\W_])", lambda match: f"&#{ord(match[0])};", name)


def _names(names: Sequence[str]) -> str:
    return ", ".join(map(_text, names))


def write_card(
    folder: Path, config: ModelConfig, outcome: Outcome, options: Options, start: Path | None
) -> None:
    origin = "the shipped model" if options.start is None else "another model"
    how = (
        f"Fine-tuned from {origin}."
        if start
        else f"Trained from scratch, with {outcome.coarse_steps} coarse steps."
    )
    lines = [
        f"# Layout model for: {_names(list(outcome.doc_types))}",
        "",
        "Made by `odl train`. Load it with `odl_sdk.Generator(FOLDER)`.",
        "",
        f"![Unpicked generated pages]({SAMPLES})",
        "",
        "## Training",
        "",
        f"{how} The fine stage ran {outcome.last_step} steps, and these are the weights of step "
        f"{outcome.best_step}, which scored best on the held-out pages. Batch {options.batch}, learning rate "
        f"{options.rate:g}, augmentation {options.augment:g}, seed {options.seed}.",
        "",
        "| Type | Pages | Held out | Nats per element before | After | Usual categories |",
        "|---|---|---|---|---|---|",
    ]
    for name, taught in outcome.doc_types.items():
        scores = f"{taught.pages} | {taught.held_out} | {taught.before:.2f} | {taught.after:.2f}"
        lines.append(f"| {_text(name)} | {scores} | {_names(config.doc_types[name].categories)} |")
    lines += [
        "",
        "Nats are the negative log-likelihood of held-out boxes, given their categories: lower is better.",
    ]
    if outcome.new_categories:
        lines += ["", "| New category | Parent |", "|---|---|"]
        lines += [f"| {_text(name)} | {parent} |" for name, parent in outcome.new_categories.items()]
    if others := [name for name in config.doc_types if name not in outcome.doc_types]:
        kept = f"{options.replay:.0%} of the pages seen were the starting model's own pages of these"
        lines += ["", f"Inherited types: {_names(others)}. {kept}."]
    lines += [
        "",
        "## Limits",
        "",
        "The held-out pages chose the stopping point, so their score flatters a little. "
        "The model can reproduce layouts that it was trained on, and their licence may bind it.",
    ]
    if start and (start / CARD).is_file():
        inherited = (start / CARD).read_text(encoding="utf-8", errors="replace").splitlines()
        lines += ["", "## The starting model's card", "", *(f"> {line}".rstrip() for line in inherited)]
    (folder / CARD).write_text("\n".join(lines) + "\n", encoding="utf-8")
