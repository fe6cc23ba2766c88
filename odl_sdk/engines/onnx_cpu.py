"""Device "onnx": the int8 graph in ONNX Runtime on the CPU."""

from pathlib import Path
from typing import Any

from odl_sdk.engines.cached import INPUTS, OUTPUTS, Array, Forward, HostMemory, Memory
from odl_sdk.engines.graphs import INT8, read_graph
from odl_sdk.engines.ort import onnxruntime
from odl_sdk.errors import ModelError
from odl_sdk.model_folder import Shape


def open_session(graph: bytes, provider: str = "CPUExecutionProvider", **settings: object) -> Any:
    """On `provider`, or an error: left alone, ONNX Runtime would log a failure and use the CPU."""
    options = onnxruntime.SessionOptions()
    # Callers bring their own threads, and a session without a pool survives fork.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    try:
        session = onnxruntime.InferenceSession(graph, options, [(provider, settings)], enable_fallback=False)
    except Exception as error:  # ONNX Runtime's errors share no base class
        raise ModelError(f"ONNX Runtime cannot start {provider}: {error}") from error
    if provider not in session.get_providers():
        raise ModelError(
            f"ONNX Runtime cannot load {provider}: install an onnxruntime-gpu and a torch "
            "that are built for the same major version of CUDA"
        )
    session.disable_fallback()
    return session


def host_forward(graph: bytes) -> Forward:
    session = open_session(graph)

    def forward(*inputs: Array) -> tuple[Array, Array]:
        states, entries = session.run(OUTPUTS, dict(zip(INPUTS, inputs, strict=True)))
        return states, entries

    return forward


def load(folder: Path, shape: Shape) -> tuple[Forward, Memory]:
    return host_forward(read_graph(folder, INT8)), HostMemory()
