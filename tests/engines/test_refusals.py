"""A device or a graph that cannot be had is an error that says what to do."""

import json
import shutil
import sys
from importlib.metadata import distributions

import pytest
import torch

from odl_sdk import Generator, ModelError
from odl_sdk.cli import main
from odl_sdk.engines.graphs import FP16, INT8, RECORD, read_graph
from odl_sdk.engines.onnx_cpu import open_session
from odl_sdk.model_folder import SHIPPED
from odl_sdk.training.checkpoint import load_network, save_network

without_gpu = pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")


@pytest.mark.parametrize("name", [INT8, FP16])
def test_the_shipped_graphs_are_of_the_shipped_weights(name):
    assert read_graph(SHIPPED, name)


def retrain(folder):
    network = load_network(folder)
    network.backbone.norm.weight.data += 1
    save_network(network, folder)


def flip_a_bit(folder):
    graph = bytearray((folder / INT8).read_bytes())
    graph[len(graph) // 2] ^= 1
    (folder / INT8).write_bytes(graph)


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        (retrain, "made from other weights"),
        (flip_a_bit, "is damaged"),
        (lambda folder: (folder / INT8).unlink(), "is missing"),
        (lambda folder: (folder / RECORD).unlink(), "is missing"),
        (lambda folder: (folder / RECORD).write_text("[]"), "cannot be read"),
    ],
)
def test_a_graph_that_does_not_match_is_refused(exported, tmp_path, damage, fault):
    folder = shutil.copytree(exported, tmp_path / "model")
    damage(folder)
    with pytest.raises(ModelError, match=f"{fault}.*odl export"):
        Generator(folder, device="onnx")
    assert len(Generator(folder).generate({"doc_type": "slide", "count": 2}, seed=0)) == 2


def test_a_misspelt_device_gets_the_nearest():
    with pytest.raises(ModelError, match="did you mean 'tensorrt'"):
        Generator(device="tensorRT")


@without_gpu
@pytest.mark.parametrize("device", ["cuda", "tensorrt"])
def test_a_gpu_device_never_falls_back(exported, device):
    with pytest.raises(ModelError, match=f"'{device}'.*install"):
        Generator(exported, device=device)


@without_gpu
@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_provider_that_does_not_load_is_an_error(exported):
    with pytest.raises(ModelError, match="CUDAExecutionProvider"):
        open_session(read_graph(exported, FP16), "CUDAExecutionProvider", device_id=0)


def test_a_missing_package_names_its_extra(exported, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(ModelError, match=r"onnxruntime is not installed.*\[onnx\]"):
        Generator(exported, device="onnx")


def test_info_lists_the_model_and_the_devices(exported, capsys):
    assert main(["info", "--model", str(exported)]) == 0
    text = capsys.readouterr().out
    assert all(word in text for word in ("newspaper", "page_number", "onnx      found", "kernels"))
    assert main(["info", "--model", str(exported), "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert list(facts["doc_types"]) == list(Generator(exported).doc_types)
    assert all(device["found"] != bool(device["why_missing"]) for device in facts["devices"].values())


def test_a_clash_of_onnxruntimes_is_spotted(exported, tmp_path, monkeypatch, capsys):
    for name in ("onnxruntime", "onnxruntime_gpu"):
        if not any(True for _ in distributions(name=name)):
            (tmp_path / f"{name}-1.0.dist-info").mkdir()
            (tmp_path / f"{name}-1.0.dist-info" / "METADATA").write_text(f"Name: {name}\nVersion: 1.0\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert main(["info"]) == 0
    assert "Warning: onnxruntime and onnxruntime-gpu are both installed" in capsys.readouterr().out
    with pytest.raises(ModelError, match="both installed"):
        Generator(exported, device="cuda")
