"""Tiny random language models go through train and export, and then keep the whole contract."""

import pickle
import shutil

import numpy as np
import pytest
from contract import violations
from evaluation.drawn import column_pages, page
from language.tiny import beside_optimum, save_base

from odl_sdk import Generator
from odl_sdk.cli import main
from odl_sdk.engines.language import read_script
from odl_sdk.engines.language_graph import Reader
from odl_sdk.errors import ConstraintError, ModelError, UnsatisfiableError
from odl_sdk.evaluation.mixtures import mixed_request
from odl_sdk.evaluation.tasks import TASKS, request_for
from odl_sdk.pages import write_pages
from odl_sdk.training.language.examples import example_of
from odl_sdk.training.sheet import Sheet

UNSEEN = column_pages(16, seed=2)

# One process, since importing optimum takes longer than the rest.
BESIDE_OPTIMUM = """
import json, shutil, sys
from pathlib import Path
from language.tiny import save_base
from odl_sdk.cli import main
from odl_sdk.errors import ModelError
from odl_sdk.export.language import export_language_model

root = Path(sys.argv[1])
base = save_base(root / "gpt2_base", "gpt2", context=128)
options = ["-o", f"{root}/gpt2", "--base", base, "--lora", "--steps", "3"]
assert main(["train", f"{root}/pages.jsonl", *options]) == 0
for name in ("llama", "gpt2"):
    assert main(["export", str(root / name)]) == 0

settings = shutil.copytree(root / "llama", root / "altered") / "language/config.json"
settings.write_text(json.dumps(json.loads(settings.read_text()) | {"hidden_act": "relu"}))
try:
    export_language_model(root / "altered")
except ModelError as error:
    (root / "refusal.txt").write_text(str(error))
"""


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """`llama` trains in full on this transformers, and `gpt2` with LoRA on optimum's."""
    root = tmp_path_factory.mktemp("language")
    write_pages(column_pages(100, seed=1), root / "pages.jsonl")
    base = save_base(root / "llama_base")
    assert main(["train", f"{root}/pages.jsonl", "-o", f"{root}/llama", "--base", base, "--steps", "4"]) == 0
    beside_optimum(BESIDE_OPTIMUM, root)
    return root


@pytest.fixture(scope="module", params=["llama", "gpt2"])
def generator(request, root):
    return Generator(root / request.param, threads=2)


def assert_kept(generator, requests):
    for request, layout in zip(requests, generator.generate_batch(requests, seed=1), strict=True):
        assert violations(request, layout.to_dict()) == []


@pytest.mark.parametrize("task", TASKS)
def test_the_five_tasks_keep_the_contract(generator, task):
    rng = np.random.default_rng(0)
    assert_kept(generator, [request_for(page, task, rng) for page in UNSEEN[:3]])


def test_mixed_requests_keep_the_contract(generator):
    rng = np.random.default_rng(0)
    requests = [mixed_request(page, rng) for page in UNSEEN]
    answers = generator.generate_batch(requests, seed=1, errors="return")
    # From a random model's proposals the search may give up, but never call a feasible request impossible.
    given_up = [answer for answer in answers if isinstance(answer, UnsatisfiableError)]
    assert len(given_up) <= len(requests) / 4 and not any(error.proved for error in given_up)
    for request, answer in zip(requests, answers, strict=True):
        assert answer in given_up or violations(request, answer.to_dict()) == []


def test_open_requests_and_pages_past_the_context_keep_the_contract(generator):
    elements = [{"background": True}, {}, {"width": 600}, "formula"]
    fields = [{}, {"count": [2, 9]}, {"elements": elements, "count": "auto"}, {"elements": ["text"] * 30}]
    assert_kept(generator, [{"doc_type": "report", **more} for more in fields])


def test_a_seed_gives_the_same_page_alone_in_a_batch_and_after_pickling(generator):
    request = {"doc_type": "report", "count": 5}
    layouts = generator.generate_batch([request] * 4, seed=7)
    again = pickle.loads(pickle.dumps(generator))
    assert [again.generate(request, seed=layout.seed) for layout in layouts] == layouts
    assert len({tuple(layout.elements) for layout in layouts}) == 4


def test_the_errors_are_the_same(generator):
    with pytest.raises(ConstraintError, match="did you mean 'title'"):
        generator.generate({"doc_type": "report", "elements": ["titel"]})
    with pytest.raises(UnsatisfiableError) as raised:
        generator.generate({"doc_type": "report", "elements": [{"id": "wide", "width": 9000}]})
    assert raised.value.ids == ["wide"] and raised.value.proved


def test_sizes_become_edges(root):
    """Even a model that knows only how common each value is has learnt that many boxes are 30 high."""
    request = {"doc_type": "report", "count": 6}
    layouts = Generator(root / "llama").sample_unmasked([request] * 3, seed=0, temperature=0.05)
    assert np.median([box.height for layout in layouts for box in layout]) == pytest.approx(30, abs=1)


@pytest.mark.parametrize("task", ["categories", "sizes"])
def test_the_engine_reads_the_prompt_that_training_wrote(root, monkeypatch, task):
    drawn = page(("title", 10, 10, 80, 10), ("text", 10, 30, 30, 60), ("image", 50, 30, 40, 20))
    generator, rng, seen, read = Generator(root / "llama"), np.random.default_rng(0), [], Reader.read
    monkeypatch.setattr(Reader, "read", lambda reader, ids: seen.append(ids) or read(reader, ids))
    generator.generate(request_for(drawn, task, rng), seed=0)
    example = example_of(read_script(generator.folder, generator.config), Sheet.of(drawn), task, rng)
    length = example.asked.index(True) + 1
    assert {tuple(ids[:length]) for ids in seen} == {tuple(example.ids[:length])}


def test_a_graph_that_differs_from_the_trained_model_is_refused(root):
    assert "differs from the trained model" in (root / "refusal.txt").read_text()
    for kept in (root / "llama/onnx").iterdir():
        assert (root / "altered/onnx" / kept.name).read_bytes() == kept.read_bytes()


@pytest.mark.parametrize("damaged", ["onnx/*.onnx", "language/tokenizer.json", "language/layout_tokens.json"])
def test_a_damaged_folder_is_a_model_error(root, tmp_path, damaged):
    folder = shutil.copytree(root / "llama", tmp_path / "model")
    for path in folder.glob(damaged):
        path.write_bytes(path.read_bytes()[:20])
    with pytest.raises(ModelError, match=r"damaged|cannot start"):
        Generator(folder)
