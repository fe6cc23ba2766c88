"""`odl export`, on a small model of another shape than the shipped one."""

import shutil

import onnx
import pytest
import torch
from msgspec.structs import replace
from onnx.reference import ReferenceEvaluator

from odl_sdk import Generator, ModelError
from odl_sdk.cli import main
from odl_sdk.engines.cached import INPUTS
from odl_sdk.engines.graphs import FP16, INT8, RECORD
from odl_sdk.engines.reference import CachedLlama
from odl_sdk.engines.torch_memory import TorchMemory
from odl_sdk.export.parity import Reference
from odl_sdk.model_folder import CONFIG, SHIPPED, WEIGHTS, Shape, read_config
from odl_sdk.training.checkpoint import save_network
from odl_sdk.training.network import Network

# TensorRT 10.15 supports each, by docs/operators.md of github.com/onnx/onnx-tensorrt. Look a new one up.
TENSORRT_OPERATORS = {
    *(
        "Add",
        "And",
        "Cast",
        "Concat",
        "Cos",
        "Div",
        "Expand",
        "GreaterOrEqual",
        "Less",
        "LessOrEqual",
        "MatMul",
    ),
    *("Mul", "Neg", "Or", "Pow", "Range", "Reciprocal", "ReduceMean", "Reshape", "Shape", "Sigmoid", "Sin"),
    *("Slice", "Softmax", "Split", "Sqrt", "Squeeze", "Sub", "Tile", "Transpose", "Unsqueeze", "Where"),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    torch.manual_seed(0)
    shape = Shape(width=64, layers=2, heads=2, kv_heads=1, feed_forward=96)
    save_network(Network(replace(read_config(SHIPPED), shape=shape)), folder)
    assert main(["export", str(folder)]) == 0
    return folder


@pytest.fixture(scope="module")
def reference(folder):
    return Reference(folder)


def test_the_exported_model_generates(folder):
    assert {path.name for path in folder.iterdir()} == {CONFIG, WEIGHTS, INT8, FP16, RECORD}
    assert len(Generator(folder, device="onnx").generate({"doc_type": "slide", "count": 3}, seed=0)) == 3


@pytest.mark.parametrize("name", [INT8, FP16])
def test_graphs_are_standard_and_hold_no_paths(folder, name):
    assert {node.domain for node in onnx.load(folder / name).graph.node} == {""}
    assert b".py" not in (folder / name).read_bytes()


def test_tensorrt_knows_every_operator(folder):
    graph = onnx.load(folder / FP16).graph
    assert {node.op_type for node in graph.node} <= TENSORRT_OPERATORS
    axes = {
        a
        for node in graph.node
        if node.op_type in ("ReduceMean", "Squeeze", "Unsqueeze")
        for a in node.input[1:]
    }
    assert axes <= {constant.name for constant in graph.initializer}


def test_the_fp16_graph_holds_with_true_halves(folder, reference):
    """ONNX Runtime's CPU provider widens fp16 products to fp32; ONNX's own evaluator does not."""
    evaluator = ReferenceEvaluator(onnx.load(folder / FP16))
    error = reference.check(
        lambda *inputs: evaluator.run(None, dict(zip(INPUTS, inputs, strict=True))), "fp16"
    )
    assert 1e-6 < error < 2e-3


def test_the_check_notices_a_backbone_that_forgets(folder, reference):
    network = CachedLlama(folder)
    with pytest.raises(ModelError, match="off from torch"):
        reference.check(
            lambda x, starts, past: network(x, starts, 0 * past), "fp16", TorchMemory(on_gpu=False)
        )


def test_a_failed_export_changes_nothing(folder, tmp_path, capsys):
    copy = shutil.copytree(folder, tmp_path / "model")
    (copy / WEIGHTS).write_bytes((copy / WEIGHTS).read_bytes()[:1000])
    before = {path: path.read_bytes() for path in copy.iterdir()}
    assert main(["export", str(copy)]) == 2
    assert "damaged" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in copy.iterdir()} == before


def test_a_folder_without_a_model_is_refused(tmp_path, capsys):
    assert main(["export", str(tmp_path)]) == 2
    assert "not a model folder" in capsys.readouterr().err
