"""The paper's ablation, at a small budget: `python measure_ablation.py CORPUS FOLDER TYPE...`.

The coarse stage is the recipe's; a finished `stage0.state` in FOLDER is read instead of trained again.
Each fine stage gets one type's pages and the same steps, and keeps its best check.
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
import torch

from odl_sdk import Generator
from odl_sdk.categories import PARENTS
from odl_sdk.evaluation.boxes import Boxes
from odl_sdk.evaluation.metrics.neatness import overlap
from odl_sdk.evaluation.tasks import request_for
from odl_sdk.geometry import trimmed
from odl_sdk.pages import Page, read_pages
from odl_sdk.training import recipe
from odl_sdk.training.batches import validation_batches
from odl_sdk.training.checkpoint import regrown, save_network
from odl_sdk.training.loop import Schedule, fit, nats_per_element
from odl_sdk.training.network import Network
from odl_sdk.training.preparation import coarsened
from odl_sdk.training.sheet import Sheet

FINE = Schedule(120, positions=768, check_every=40, patience=3)
REQUESTS = 200


def overlap_of(pages):
    return 100 * overlap([Boxes.of(page) for page in pages])


def unmasked_overlap(network, pages, folder):
    """Of the model's own answers to the categories of `pages`, each asked as often as it takes."""
    save_network(network, folder)
    if "furniture" in network.config.categories:
        pages = [coarsened(page, PARENTS) for page in pages]
    rng = np.random.default_rng(0)
    requests = [request_for(trimmed(page), "categories", rng) for page in pages * -(-REQUESTS // len(pages))]
    return overlap_of(
        [Page.from_layout(layout, "") for layout in Generator(folder).sample_unmasked(requests, seed=0)]
    )


def main(corpus, folder, doc_types):
    pages, held_out = list(read_pages(corpus / "train")), list(read_pages(corpus / "val"))
    config = recipe.fine_config(pages)
    torch.manual_seed(0)
    coarse, fresh = Network(recipe.coarse_config(config)), Network(config).state_dict()
    checks = {"all": validation_batches([Sheet.of(page) for page in held_out[::20]], coarse.config)}
    coarse = fit(
        coarse,
        recipe.mixed_sources(pages, recipe.COARSE),
        checks,
        Schedule(recipe.COARSE_STEPS),
        folder / "stage0.state",
    )

    print("| Type | Stages | Nats per element | Unmasked overlap |\n|---|---|---|---|")
    for doc_type in doc_types:
        real = [page for page in held_out if page.doc_type == doc_type]
        batches = partial(validation_batches, [Sheet.of(page) for page in real])
        own = recipe.mixed_sources([page for page in pages if page.doc_type == doc_type], recipe.FINE)
        sources = own[: -len(recipe.RULE_MADE_SHARES | recipe.FRAMED_SHARES)]
        untrained = Network(config)
        untrained.load_state_dict(fresh)
        networks = {"coarse alone": coarse}
        for name, start in {"fine alone": untrained, "both": regrown(coarse, config)}.items():
            networks[name] = fit(
                start, sources, {doc_type: batches(config)}, FINE, folder / f"{doc_type} {name}.state"
            )
        for name, network in networks.items():
            nats = nats_per_element(network, batches(network.config))
            overlapping = unmasked_overlap(network, real, folder / "model")
            print(f"| {doc_type} | {name} | {nats:.2f} | {overlapping:.2f} |")
        print(f"| {doc_type} | {len(real)} real pages | | {overlap_of(real):.2f} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
