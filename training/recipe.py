"""The recipe of the shipped model: `python -m odl_sdk.training.recipe CORPUS MODEL`.

CORPUS holds `train` and `val` folders of pages. It needs the `train` and `evaluate` extras.
Run it again after an interruption and it resumes.
"""

import argparse
import dataclasses
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from msgspec.structs import replace

from odl_sdk.categories import FAMILIES, PARENTS
from odl_sdk.evaluation.boxes import positions
from odl_sdk.geometry import trimmed
from odl_sdk.model_folder import DocType, ModelConfig
from odl_sdk.pages import Page, read_pages
from odl_sdk.training.augment import warped
from odl_sdk.training.batches import Source, validation_batches
from odl_sdk.training.checkpoint import regrown, save_network
from odl_sdk.training.loop import Schedule, fit, join_processes
from odl_sdk.training.network import Network
from odl_sdk.training.polish import Drill, Polish
from odl_sdk.training.rule_made import compose
from odl_sdk.training.sheet import Rng, Sheet
from odl_sdk.training.vocabulary import by_type, usual_for

COARSE_STEPS, FINE_STEPS = 600, 15000
BLEND_STEP = 9500  # about where the validation likelihood of slides and textbooks peaks
COARSE, FINE, LATE = range(3)  # the mixes of pages; the last is for the fine stage's second half and after
SNAPPED = "publaynet_train128"

# For each mix: the share of real pages that are altered, and each source's share of the pages drawn.
ALTERED = (0.55, 0.55, 0.3)
SHARES = {
    SNAPPED: (12, 9, 5),
    "ecpo_jingbao": (1, 0, 0),  # vertical script
    "publaynet_val": (12, 24, 25),
    "doclaynet_test": (12, 10, 9),
    "dpbench": (0.5, 0.4, 0.3),
    "fitvid": (6, 7, 3),
    "open_slides": (9, 14, 12),
    "hilex": (3, 3, 3),
    "open_exams": (8, 8, 8),
    "open_textbooks": (11, 12, 10),
    "pdfmag_free_software_magazine": (2.5, 2, 1.7),
    "pdfmag_piratske_listy": (1, 0.7, 0.9),
    "reichsanzeiger": (1.5, 1.3, 1.8),
    "europeana_bnf": (0.3, 0.15, 0.3),
    "kb_workshop": (0.1, 0.05, 0.05),
}
# More of the tasks that the model finds hardest, in the late mix.
LATE_TASK_SHARES = {
    ("open_slides", "refinement"): 10,
    ("fitvid", "refinement"): 4,
    ("fitvid", "c_to_sp"): 4,
    ("publaynet_val", "cs_to_p"): 6,
}
# Loosely drawn boxes have no template to learn, only positions to memorise, so the late mix warps them.
WARPS = {"fitvid": 0.035, "reichsanzeiger": 0.004, "europeana_bnf": 0.004}
# A longer document counts for less than its pages in the late mix: two lectures are half of fitvid.
LONG_DOCUMENT = 40
RULE_MADE_SHARES = {"newspaper": (5, 2, 1.6), "magazine": (5, 2.2, 2.2)}
# These show only what a request with a margin asks for: a tidy page that reaches it.
FRAMED_SHARES = {
    "slide": (0, 3, 4),
    "report": (0, 1, 1),
    "textbook": (0, 0.5, 0.5),
    "exam": (0, 0.3, 0.3),
    "manual": (0, 0.3, 0.3),
}
# Each round of polish, and its drills: sources, task, share of the steps, and the weights of realism and
# typicality. A source that is named again counts again.
NEWSPAPERS = ["reichsanzeiger", "pdfmag_piratske_listy", "europeana_bnf"] * 4
POLISH = {
    Schedule(1500, learning_rate=1e-4, positions=768, seed=2): [
        (["publaynet_val"], "categories", 50, 12, 110),
        (["publaynet_val"], "sizes", 28, 2, 150),
        (["open_exams", "hilex"], "categories", 7, 12, 0),
        (["open_slides", "fitvid", "fitvid"], "categories", 10, 12, 0),
        (NEWSPAPERS, "categories", 5, 6, 0),
    ],
    Schedule(1750, learning_rate=6e-5, positions=768, seed=3): [
        (["publaynet_val"], "categories", 1, 16, 130)
    ],
}
DRILLED_PAGES = 100  # of a document, at most
# The pages that say what is usual for a type, where the rest are old or oddly labelled.
EXEMPLARS = {"newspaper": "pdfmag_piratske_listy", "slide": "open_slides"}
# Sampling defaults, tuned on the validation pages. A fill is what nine in ten training pages cover.
TUNED: dict[str, dict[str, float]] = {
    "newspaper": {"fill": 0.65, "temperature": 0.8},
    "slide": {"temperature": 0.95},
    "magazine": {"fill": 0.45},
}


def fine_config(pages: Sequence[Page]) -> ModelConfig:
    pages = [page for page in pages if SHARES[page.source][FINE] and page.source != SNAPPED]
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


def real_source(name: str, pages: Sequence[Page], mix: int) -> Source:
    sheets, documents = zip(*((sheet, page.doc) for page in pages if (sheet := Sheet.of(page))), strict=True)
    source = Source.of(sheets, SHARES[name][mix], ALTERED[mix], name == SNAPPED)
    if mix != LATE:
        return source
    lengths = Counter(documents)
    weights = np.cumsum([min(LONG_DOCUMENT / lengths[document], 1) ** 0.6 for document in documents])

    def draw(rng: Rng) -> Sheet:
        sheet: Sheet = sheets[weights.searchsorted(rng.random() * weights[-1])]
        return warped(sheet, WARPS[name], rng) if name in WARPS else sheet

    return dataclasses.replace(source, draw=draw)


def mixed_sources(pages: Sequence[Page], mix: int) -> list[Source]:
    groups = defaultdict(list)
    for page in pages:
        groups[page.source].append(page)
    real = {name: real_source(name, group, mix) for name, group in groups.items() if SHARES[name][mix]}
    rule_made = [
        Source(partial(compose, name), share[mix], 0.2, framed=name in FRAMED_SHARES)
        for name, share in (RULE_MADE_SHARES | FRAMED_SHARES).items()
    ]
    hard = [
        dataclasses.replace(real[name], task=task, share=share)
        for (name, task), share in LATE_TASK_SHARES.items()
        if mix == LATE
    ]
    return [*real.values(), *rule_made, *hard]


def drills(pages: Sequence[Page], schedule: Schedule) -> list[Drill]:
    chosen: dict[str, list[Page]] = defaultdict(list)
    for (source, _), places in positions((page.source, page.doc) for page in pages).items():
        some = places[:: 1 + len(places) // DRILLED_PAGES]
        chosen[source] += [page for page in (trimmed(pages[place]) for place in some) if page.elements]
    return [
        Drill([page for source in sources for page in chosen[source]], task, share, realism, typicality)
        for sources, task, share, realism, typicality in POLISH[schedule]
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
    fine = fine_config(pages)

    def stage(
        number: int, network: Network, sources: list[Source], schedule: Schedule, **more: Any
    ) -> Network:
        validation = {name: validation_batches(sheets, network.config) for name, sheets in held_out.items()}
        state_file = args.model / f"stage{number}.state"
        return fit(network, sources, validation, schedule, state_file, **more)

    torch.manual_seed(0)
    network = stage(0, Network(coarse_config(fine)), mixed_sources(pages, COARSE), Schedule(COARSE_STEPS))
    early, late = mixed_sources(pages, FINE), mixed_sources(pages, LATE)
    schedule = Schedule(FINE_STEPS, seed=1, blend=BLEND_STEP)
    network = stage(1, regrown(network, fine), early, schedule, late_sources=late)
    for number, schedule in enumerate(POLISH, 2):
        polish = Polish(network, drills(pages, schedule), schedule)
        network = stage(number, network, late, schedule, objective=polish)
    if join_processes()[1] == 0:
        save_network(network, args.model)


if __name__ == "__main__":
    main()
