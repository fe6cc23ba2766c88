"""A fine-tuned language model as ONNX graphs, through optimum, checked against what training computed."""

import json
import logging
import shutil
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file

from odl_sdk.engines import language_format as form
from odl_sdk.engines.language_graph import Graph, Reader
from odl_sdk.errors import ModelError, needs_extra
from odl_sdk.model_folder import CONFIG, read_config

# How far a graph's distributions may lie from training's, in nats a token.
_EXACT, _QUANTISED = 1e-5, 0.02


def export_language_model(folder: Path) -> list[Path]:
    """Writes the float graph and, unless it drifts, an 8-bit one for the CPU. Returns their paths."""
    if read_config(folder).kind != "language":
        raise ModelError(f"{folder} holds no language model")
    with needs_extra("optimum", ModelError):
        from optimum.exporters.onnx import onnx_export_from_model

    model, probe = _load(folder)
    with tempfile.TemporaryDirectory(".partial", ".", folder) as temporary, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # tracing warns of every branch; the probe says whether one mattered
        scratch = Path(temporary)
        graph, quantised = scratch / form.GRAPH, scratch / form.QUANTISED_GRAPH
        try:
            onnx_export_from_model(
                model,
                graph.parent,
                task="text-generation-with-past",
                no_post_process=True,
                do_validation=False,
            )
            del model
            drift = _drift(graph, probe)
        except (KeyError, IndexError, TypeError, ValueError, RuntimeError) as error:
            raise ModelError(f"optimum cannot export the model in {folder}: {error}") from error
        if not drift <= _EXACT:
            raise ModelError(
                f"the graph differs from the trained model in {folder} by {drift:.2g} nats a token"
            )
        _quantise(graph, quantised)
        if not (drift := _drift(quantised, probe)) <= _QUANTISED:
            print(f"8-bit weights would cost {drift:.2g} nats a token, so none are written", file=sys.stderr)
            for path in graph.parent.glob(f"{quantised.name}*"):
                path.unlink()
        shutil.rmtree(folder / form.GRAPH.parent, ignore_errors=True)
        graph.parent.rename(folder / form.GRAPH.parent)
    return sorted((folder / form.GRAPH.parent).glob("*.onnx"))


def _load(folder: Path) -> tuple[Any, dict[str, torch.Tensor]]:
    """The model with the layout head in place of its own, and the probe."""
    from transformers import AutoModelForCausalLM

    try:
        tensors = load_file(folder / form.HEAD)
        settings = json.loads((folder / form.CHECKPOINT / CONFIG).read_bytes())
        model = AutoModelForCausalLM.from_pretrained(
            folder / form.CHECKPOINT, dtype=torch.float32, trust_remote_code=False, **_in_version_4(settings)
        )
    except Exception as error:  # the errors of transformers and safetensors share no base class
        raise ModelError(f"{folder / form.CHECKPOINT} cannot be loaded: {error}") from error
    tokens, width = tensors["weight"].shape
    head = torch.nn.Linear(width, tokens)
    head.load_state_dict(tensors, strict=False)
    model.set_output_embeddings(head)
    model.config.use_cache = True
    return model, tensors


def _in_version_4(settings: dict[str, Any]) -> dict[str, Any]:
    """Transformers 5 moved the rotary settings, and 4 would silently take its defaults for them."""
    rotary = dict(settings.get("rope_parameters") or {})
    moved = {name: rotary.pop(name) for name in ("rope_theta", "partial_rotary_factor") if name in rotary}
    return moved | ({} if rotary.get("rope_type", "default") == "default" else {"rope_scaling": rotary})


def _drift(graph: Path, probe: dict[str, torch.Tensor]) -> float:
    """The mean divergence from the probe's logits, read in pieces as the engine reads."""
    reader, ids = Reader(Graph(graph)), probe["probe_ids"].tolist()
    for length in (len(ids) // 2, len(ids) // 2 + 1, len(ids)):
        logits = reader.read(ids[:length])
    ours, theirs = torch.from_numpy(np.stack(logits)).double(), probe["probe_logits"].double()
    divergence = theirs.softmax(1) * (theirs.log_softmax(1) - ours.log_softmax(1))
    return divergence.sum(1).mean().item()


def _quantise(graph: Path, output: Path) -> None:
    """A token's cost is reading the weights. A scale for every 32 values tames the model's outliers."""
    from onnxruntime.quantization import matmul_nbits_quantizer as nbits

    nbits.logger.setLevel(logging.WARNING)
    settings = nbits.DefaultWeightOnlyQuantConfig(block_size=32, is_symmetric=True, accuracy_level=4, bits=8)
    quantiser = nbits.MatMulNBitsQuantizer(str(graph), bits=8, algo_config=settings)
    quantiser.process()
    quantiser.model.save_model_to_file(str(output), use_external_data_format=True)
