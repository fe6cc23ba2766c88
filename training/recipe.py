"""The recipe of the shipped model: `python -m odl_sdk.training.recipe CORPUS MODEL`.

CORPUS holds `train` and `val` folders of pages. Run it again after an interruption and it resumes.
"""

import argparse
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import torch
from msgspec.structs import replace

from odl_sdk.categories import FAMILIES, PARENTS
from odl_sdk.model_folder import DocType, ModelConfig
from odl_sdk.pages import Page, read_pages
from odl_sdk.training.batches import Source, validation_batches
from odl_sdk.training.checkpoint import regrown, save_network
from odl_sdk.training.loop import Schedule, fit, join_processes
from odl_sdk.training.network import Network
from odl_sdk.training.rule_made import compose
from odl_sdk.training.sheet import Sheet
from odl_sdk.training.vocabulary import by_type, usual_for

COARSE_STEPS, FINE_STEPS = 1000, 9500

# Each source's share of the pages drawn in the coarse and in the fine stage.
SHARES = {
    "publaynet_train128": (12, 0),  # snapped to a coarse grid
    "ecpo_jingbao": (1, 0),  # vertical script
    "publaynet_val": (12, 23),
    "doclaynet_test": (12, 12),
    "dpbench": (0.5, 0.4),
    "fitvid": (6, 9),
    "open_slides": (9, 12),
    "hilex": (3, 4),
    "open_exams": (8, 9),
    "open_textbooks": (11, 14),
    "pdfmag_free_software_magazine": (2.5, 3),
    "pdfmag_piratske_listy": (1, 0.9),
    "reichsanzeiger": (1.5, 1.2),
    "europeana_bnf": (0.3, 0.15),
    "kb_workshop": (0.1, 0.05),
}
RULE_MADE_SHARES = {"newspaper": (5, 2.2), "magazine": (5, 2.5)}
# These show only what a request with a margin asks for: a tidy page that reaches it.
FRAMED_SHARES = {
    "slide": (0, 3),
    "report": (0, 1),
    "textbook": (0, 0.5),
    "exam": (0, 0.3),
    "manual": (0, 0.3),
}
# The pages that say what is usual for a type, where the rest are old or oddly labelled.
EXEMPLARS = {"newspaper": "pdfmag_piratske_listy", "slide": "open_slides"}
# Sampling defaults, tuned on the validation pages. A fill is what nine in ten training pages cover.
TUNED: dict[str, dict[str, float]] = {
    "newspaper": {"fill": 0.65, "temperature": 0.7},
    "magazine": {"fill": 0.45},
}


def fine_config(pages: Sequence[Page]) -> ModelConfig:
    doc_types = {
        name: usual_for([page for page in group if page.source == EXEMPLARS.get(name)] or group)
        for name, group in by_type(pages).items()
    }
    doc_types = {name: replace(usual, **TUNED.get(name, {})) for name, usual in doc_types.items()}
    return ModelConfig(doc_types=doc_types, categories=list(PARENTS))


def coarse_config(fine: ModelConfig) -> ModelConfig:
    doc_types = {
        name: DocType(usual.page, sorted({PARENTS[category] for category in usual.categories}))
        for name, usual in fine.doc_types.items()
    }
    return replace(fine, doc_types=doc_types, categories=list(FAMILIES))


def stage_sources(pages: Sequence[Page], stage: int) -> list[Source]:
    sheets = defaultdict(list)
    for page in pages:
        if SHARES[page.source][stage] and (sheet := Sheet.of(page)):
            sheets[page.source].append(sheet)
    real = [
        Source.of(group, SHARES[name][stage], name == "publaynet_train128") for name, group in sheets.items()
    ]
    return real + [
        Source(partial(compose, name), share[stage], 0.2, framed=name in FRAMED_SHARES)
        for name, share in (RULE_MADE_SHARES | FRAMED_SHARES).items()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("model", type=Path)
    args = parser.parse_args()
    pages = list(read_pages(args.corpus / "train"))
    held_out = {
        name: [Sheet.of(page) for page in group[:: 1 + len(group) // 100]]
        for name, group in by_type(read_pages(args.corpus / "val")).items()
    }
    fine = fine_config([page for page in pages if SHARES[page.source][1]])
    torch.manual_seed(0)
    network = Network(coarse_config(fine))
    for stage, steps in enumerate([COARSE_STEPS, FINE_STEPS]):
        network = regrown(network, fine) if stage else network
        validation = {name: validation_batches(sheets, network.config) for name, sheets in held_out.items()}
        schedule = Schedule(steps, seed=stage)
        network = fit(
            network, stage_sources(pages, stage), validation, schedule, args.model / f"stage{stage}.state"
        )
    if join_processes()[1] == 0:
        save_network(network, args.model)


if __name__ == "__main__":
    main()
