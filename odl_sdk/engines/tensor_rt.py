"""Device "tensorrt": the fp16 graph as a TensorRT engine, built once for a GPU and a version.

TensorRT reports most failures by returning False or None, so every result is checked.
"""

import os
import sys
from hashlib import sha256
from pathlib import Path
from typing import Any

import tensorrt as trt
import torch
from torch import Tensor

from odl_sdk.engines import cached
from odl_sdk.engines.cached import INPUTS, Forward, Memory, past_shape
from odl_sdk.engines.graphs import FP16, read_graph
from odl_sdk.engines.torch_memory import TorchMemory, buffers
from odl_sdk.errors import ModelError
from odl_sdk.files import replacing
from odl_sdk.model_folder import Shape

_LOGGER = trt.Logger(trt.Logger.WARNING)
# Rows, length and window: the least, the one to tune for, and the most.
_PROFILE = (
    (1, 1, cached.LEAST_WINDOW),
    (cached.MOST_ROWS, 1, 2 * cached.LEAST_WINDOW),
    (cached.MOST_ROWS, cached.MOST_LENGTH, cached.MOST_WINDOW),
)


def _checked(result: Any, action: str) -> Any:
    if result is None or result is False:
        raise ModelError(f"TensorRT {trt.__version__} cannot {action}; its log on stderr says why")
    return result


def _started(kind: Any) -> Any:
    try:
        return kind(_LOGGER)
    except TypeError:  # the bindings' word for a constructor that failed
        return _checked(None, "start: install the build of it for the CUDA version that the driver runs")


def _build(graph: bytes, shape: Shape) -> bytes:
    builder = _started(trt.Builder)
    flags = 1 << int(trt.NetworkDefinitionCreationFlag.STRONGLY_TYPED)  # the graph's types set the precision
    network = _checked(builder.create_network(flags), "create a network")
    parser = trt.OnnxParser(network, _LOGGER)
    if not parser.parse(graph):
        faults = "; ".join(str(parser.get_error(index)) for index in range(parser.num_errors))
        raise ModelError(f"TensorRT {trt.__version__} cannot read {FP16}: {faults}")
    profile, config = builder.create_optimization_profile(), builder.create_builder_config()
    shapes = [
        ((rows, length, shape.width), (rows,), past_shape(shape, rows, window))
        for rows, length, window in _PROFILE
    ]
    for name, *bounds in zip(INPUTS, *shapes, strict=True):
        profile.set_shape(name, *bounds)
    _checked(config.add_optimization_profile(profile) >= 0, "take the range of shapes")
    return bytes(_checked(builder.build_serialized_network(network, config), "build an engine"))


def engine_file(folder: Path, shape: Shape) -> Path:
    """Builds it if need be. It lies in the user's cache, as an installed model's folder may be read-only."""
    graph = read_graph(folder, FP16)
    key = repr((torch.cuda.get_device_name(), torch.cuda.get_device_capability(), trt.__version__, _PROFILE))
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "odl_sdk")
    path = cache / f"{sha256(key.encode() + graph).hexdigest()[:32]}.engine"
    if not path.exists():
        print(f"building a TensorRT engine for this GPU, once: {path}", file=sys.stderr)
        try:
            with replacing(path) as scratch:
                scratch.write_bytes(_build(graph, shape))
        except OSError as error:
            raise ModelError(
                f"cannot keep the engine; set XDG_CACHE_HOME to a writable folder: {error}"
            ) from error
    return path


class _Engine:
    def __init__(self, path: Path) -> None:
        # Each of the three must outlive the next.
        self._runtime = _started(trt.Runtime)
        engine = self._runtime.deserialize_cuda_engine(path.read_bytes())
        self._engine = _checked(engine, f"load {path}, which is rebuilt if you delete it")
        self._context = _checked(engine.create_execution_context(), "create a context")

    def __call__(self, *inputs: Tensor) -> tuple[Tensor, Tensor]:
        context, tensors = self._context, buffers(*inputs)
        for name, tensor in tensors.items():
            if name in INPUTS:
                _checked(context.set_input_shape(name, tuple(tensor.shape)), f"take the shape of {name}")
            _checked(context.set_tensor_address(name, tensor.data_ptr()), f"bind {name}")
        _checked(context.execute_async_v3(torch.cuda.current_stream().cuda_stream), "run a step")
        return tensors["states"], tensors["entries"]


def load(folder: Path, shape: Shape) -> tuple[Forward, Memory]:
    memory = TorchMemory(on_gpu=True)
    with memory.turn():
        return _Engine(engine_file(folder, shape)), memory
