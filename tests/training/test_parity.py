"""The C++ head and backbone against the torch network that trained their weights."""

import numpy as np
import pytest
import torch

from odl_sdk import Generator, _core
from odl_sdk.compiler import Compiler
from odl_sdk.constraints import parse
from odl_sdk.engines.loading import load_engines
from odl_sdk.geometry import edges, in_reading_order, trimmed
from odl_sdk.model_folder import SHIPPED, read_config
from odl_sdk.pages import read_pages
from odl_sdk.training.batches import to_batch
from odl_sdk.training.checkpoint import load_network

CATEGORIES = ["title", "text", "image", "caption", "heading", "text", "table", "list"]


def request(doc_type, seed):
    rng = np.random.default_rng(seed)
    elements = [{"id": str(n), "category": name} for n, name in enumerate(rng.choice(CATEGORIES, 7).tolist())]
    elements[0]["width"] = 200  # which gives the backbone a prompt to read
    return {"doc_type": doc_type, "elements": elements, "seed": seed}


def torch_scores(temperature, pages_a_type):
    """For each edge on the decoder's unmasked pages, torch's log-probabilities and the token chosen."""
    generator, network = Generator(), load_network(SHIPPED)
    config = generator.config
    requests = [request(name, seed) for name in config.doc_types for seed in range(pages_a_type)]
    examples = _core.Examples(len(config.categories), len(config.doc_types))
    for asked, layout in zip(
        requests, generator.sample_unmasked(requests, temperature=temperature), strict=True
    ):
        examples.add(
            Compiler(config).compile(parse(asked)),
            [int(box.id) for box in layout],
            [config.categories.index(box.category) for box in layout],
            [(box.x, box.y, box.x + box.width, box.y + box.height) for box in layout],
        )
    batch, logits = to_batch(examples), []
    for head in network.edges:
        head.register_forward_hook(lambda head, inputs, output: logits.append(output))
    with torch.no_grad():
        network(batch)
    return torch.cat(logits).log_softmax(1), torch.cat([batch[f"rows{edge}"][:, 1:2] for edge in range(4)])


def test_the_decoders_likeliest_token_is_torchs():
    scores, tokens = torch_scores(temperature=0.001, pages_a_type=3)
    regret = scores.amax(1) - scores.gather(1, tokens)[:, 0]
    assert (regret < 0.1).float().mean() > 0.93  # the rest are barred, as a right edge is left of its left


def test_the_decoders_samples_are_as_likely_as_torch_expects():
    scores, tokens = torch_scores(temperature=1.0, pages_a_type=15)
    entropy = -(scores.exp() * scores).sum(1).mean()
    assert -scores.gather(1, tokens).mean().item() == pytest.approx(entropy.item(), rel=0.06)


@pytest.mark.parametrize("device", ["cpu", "onnx"])
def test_int8_costs_under_a_hundredth_of_the_validation_likelihood(shared, device):
    config, network = read_config(SHIPPED), load_network(SHIPPED)
    engine, compiler = load_engines(SHIPPED, config, device).make(), Compiler(config)
    pages = [in_reading_order(trimmed(page)) for page in list(read_pages(shared / "corpus" / "val"))[::4]]
    examples, int8 = _core.Examples(len(config.categories), len(config.doc_types)), 0
    for page in pages:
        names = [region.category for region in page.elements]
        asked = {"doc_type": page.doc_type, "page": [page.width, page.height], "elements": names}
        categories = [config.categories.index(name) for name in names]
        example = compiler.compile(parse(asked)), range(len(names)), categories, edges(page)
        examples.add(*example)
        int8 += _core.edge_nats(engine, *example)
    with torch.no_grad():
        fp32 = network(to_batch(examples))[2:].sum().item()
    print(f"{device}: int8 costs {int8 / fp32 - 1:+.3%} on {len(pages)} pages")
    assert int8 == pytest.approx(fp32, rel=0.01)
