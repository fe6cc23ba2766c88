"""Every device computes the same network. Those that need a GPU skip without one."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from odl_sdk import Generator
from odl_sdk.engines import devices
from odl_sdk.engines.cached import CachedBackbone
from odl_sdk.engines.graphs import FP16, read_graph
from odl_sdk.engines.loading import why_missing
from odl_sdk.engines.onnx_cpu import open_session
from odl_sdk.engines.onnx_cuda import bound_forward
from odl_sdk.engines.torch_memory import TorchMemory
from odl_sdk.export.parity import Reference
from odl_sdk.model_folder import read_config
from odl_sdk.training.checkpoint import load_network

PRECISIONS = {"onnx": "int8", "torch": "fp32", "cuda": "fp16", "tensorrt": "fp16"}
REQUESTS = [
    {"doc_type": "slide", "count": 3},
    {"doc_type": "magazine", "elements": ["title", "image", "text", "text", "caption"], "margin": 30},
    {"doc_type": "newspaper", "count": 70},
    {"doc_type": "report", "elements": [{"category": "text", "width": 200, "height": 90}] * 9},
    {"doc_type": "newspaper", "elements": ["title", "text", "text", "image"] * 10},
    {"doc_type": "academic"},
]


@pytest.fixture(params=PRECISIONS)
def device(request, exported, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path.parent))
    if devices.FOREIGN[request.param].needs_gpu and (why := why_missing(request.param, exported)):
        pytest.skip(why)
    return request.param


@pytest.fixture(scope="module")
def reference(exported):
    return Reference(exported)


def test_the_backbone_matches_transformers(device, exported, reference):
    forward, memory = devices.start(device, exported, read_config(exported).shape)
    assert reference.check(forward, PRECISIONS[device], memory) < 0.05


def test_bound_buffers_match_transformers(exported, reference):
    """The code of device "cuda", with the processor standing in for the GPU."""
    forward = bound_forward(open_session(read_graph(exported, FP16)))
    assert reference.check(forward, "fp16", TorchMemory(on_gpu=False)) < 1e-3


def test_a_seed_starts_much_the_same_page_as_on_the_native_kernels(device, exported):
    """Rounding moves a sample now and then, and the rest of the page with it, so compare first boxes."""
    asked = {"count": 4}, {"elements": ["text", "heading", "image", "table", "list"]}
    requests = [
        {"doc_type": name, **fields} for name in read_config(exported).doc_types for fields in asked
    ] * 4

    def first_boxes(device, seed):
        layouts = Generator(exported, device=device, threads=1).sample_unmasked(requests, seed=seed)
        return np.array([(box.x, box.y, box.width, box.height) for box, *_ in layouts])

    native = first_boxes("cpu", 1)
    same_seed, other_seed = (
        np.median(np.abs(boxes - native).max(1)) for boxes in (first_boxes(device, 1), first_boxes("cpu", 2))
    )
    assert same_seed < 0.15 * other_seed


def test_requests_are_answered(device, exported):
    layouts = Generator(exported, device=device, threads=2).generate_batch(REQUESTS, seed=3)
    assert [len(layout) for layout in layouts[:5]] == [3, 5, 70, 9, 40]


def test_a_seed_fixes_the_layout_on_onnx(exported):
    requests, generator = REQUESTS * 6, Generator(exported, device="onnx", threads=1)
    layouts = generator.generate_batch(requests, seed=5)
    assert Generator(exported, device="onnx", threads=3).generate_batch(requests, seed=5) == layouts
    copy = pickle.loads(pickle.dumps(generator))
    with ThreadPoolExecutor(2) as pool:
        assert (
            list(pool.map(lambda r, layout: copy.generate(r, seed=layout.seed), requests, layouts)) == layouts
        )


def step(backbone, pieces):
    """Pieces are (row, start, embeddings). Returns each one's outputs."""
    counts = [len(embeddings) for *_, embeddings in pieces]
    rows = np.repeat([row for row, *_ in pieces], counts).astype(np.int32)
    positions = np.concatenate([start + np.arange(len(e)) for _, start, e in pieces]).astype(np.int32)
    states = backbone.step(rows, positions, np.vstack([embeddings for *_, embeddings in pieces]))
    return np.split(states, np.cumsum(counts)[:-1])


@pytest.fixture(scope="module")
def onnx_backbone(exported):
    shape = read_config(exported).shape
    forward, memory = devices.start("onnx", exported, shape)
    return lambda: CachedBackbone(forward, memory, shape), shape.width


@settings(max_examples=15)
@given(st.lists(st.integers(1, 70), min_size=2, max_size=6), st.integers(0, 2**32))
def test_a_rows_bits_do_not_depend_on_its_batch_or_its_history(onnx_backbone, lengths, seed):
    make, width = onnx_backbone
    rng = np.random.default_rng(seed)
    shared, alone, ends = make(), [make() for _ in lengths], [0] * len(lengths)
    step(shared, [(row, 0, rng.standard_normal((80, width), np.float32)) for row in range(len(lengths))])
    for turn in range(4):
        starts = [max(0, end - int(rng.integers(3))) for end in ends]  # some rows roll back
        counts = [1] * len(lengths) if turn else lengths
        inputs = [rng.standard_normal((count, width), np.float32) for count in counts]
        together = step(shared, list(zip(range(len(lengths)), starts, inputs, strict=True)))
        for row, backbone in enumerate(alone):
            assert np.array_equal(together[row], step(backbone, [(0, starts[row], inputs[row])])[0])
        ends = np.add(starts, counts).tolist()


def test_the_longest_page_fits_and_rolls_back(device, exported):
    shape = read_config(exported).shape
    backbone = CachedBackbone(*devices.start(device, exported, shape), shape)
    page = np.random.default_rng(0).standard_normal((769, shape.width), np.float32)
    step(backbone, [(2, 0, np.vstack([page[:-1], -page[:1]]))])
    (found,) = step(backbone, [(2, 768, page[-1:])])
    with torch.no_grad():
        expected = (
            load_network(exported).backbone(inputs_embeds=torch.from_numpy(page)[None])[0][0, -1].numpy()
        )
    assert np.linalg.norm(found - expected) < 0.1 * np.linalg.norm(expected)
