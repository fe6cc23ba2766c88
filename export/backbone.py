"""Exporting a one-position-per-element model's backbone."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import onnx
import torch

from odl_sdk.engines.cached import INPUTS, OUTPUTS, past_shape
from odl_sdk.engines.graphs import FP16, INT8, source_digest, write_graphs
from odl_sdk.engines.onnx_cpu import host_forward
from odl_sdk.engines.reference import CachedLlama
from odl_sdk.export.parity import Reference
from odl_sdk.export.precision import OPSET, to_fp16, to_int8
from odl_sdk.model_folder import Shape, read_config


@contextmanager
def _quietly() -> Iterator[None]:
    """The exporter warns about its own internals, and about packages that we do not use."""
    logger = logging.getLogger("torch.onnx")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logger.setLevel(level)


def trace(folder: Path, shape: Shape) -> onnx.ModelProto:
    """The fp32 graph, with a dynamic batch, length and window."""
    example = torch.zeros(3, 5, shape.width), torch.arange(3), torch.zeros(past_shape(shape, 3, 7))
    axes = {0: "batch", 1: "length"}, {0: "batch"}, {0: "batch", 2: "window"}
    with _quietly():
        program = torch.onnx.export(
            CachedLlama(folder),
            example,
            input_names=INPUTS,
            output_names=OUTPUTS,
            dynamic_shapes=axes,
            opset_version=OPSET,
            dynamo=True,
            verbose=False,
        )
    assert program is not None
    model: onnx.ModelProto = program.model_proto
    graph = model.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        del part.metadata_props[:]  # stack traces, with this machine's paths
    del graph.value_info[:]
    return model


def export_backbone(folder: Path) -> dict[str, float]:
    """Writes the int8 and fp16 graphs if they agree with torch. Returns each graph's relative error."""
    source, shape = source_digest(folder), read_config(folder).shape
    reference, plain = Reference(folder), trace(folder, shape)
    models = {"fp32": plain, FP16: to_fp16(plain), INT8: to_int8(plain)}
    graphs, errors = {}, {}
    for (name, model), precision in zip(models.items(), ("fp32", "fp16", "int8"), strict=True):
        onnx.checker.check_model(model, full_check=True)
        graphs[name] = model.SerializeToString()
        errors[name] = reference.check(host_forward(graphs[name]), precision)
    write_graphs(folder, source, {name: graphs[name] for name in (FP16, INT8)})
    return errors
