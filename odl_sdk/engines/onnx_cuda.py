"""Device "cuda": the fp16 graph in ONNX Runtime's CUDA provider, bound to buffers on the GPU."""

from pathlib import Path
from typing import Any

import numpy as np
from torch import Tensor  # torch loads the CUDA libraries that the provider then finds

from odl_sdk.engines.cached import INPUTS, Forward, Memory
from odl_sdk.engines.graphs import FP16, read_graph
from odl_sdk.engines.onnx_cpu import open_session
from odl_sdk.engines.torch_memory import TorchMemory, buffers
from odl_sdk.model_folder import Shape


def bound_forward(session: Any) -> Forward:
    """Runs `session` on tensors where they lie."""

    def forward(*inputs: Tensor) -> tuple[Tensor, Tensor]:
        binding, tensors = session.io_binding(), buffers(*inputs)
        for name, tensor in tensors.items():
            bind = binding.bind_input if name in INPUTS else binding.bind_output
            kind, place = np.float32 if tensor.is_floating_point() else np.int64, tensor.device
            bind(name, place.type, place.index or 0, kind, tuple(tensor.shape), tensor.data_ptr())
        # The provider has a stream of its own, so it and torch must wait for each other.
        binding.synchronize_inputs()
        session.run_with_iobinding(binding)
        binding.synchronize_outputs()
        return tensors["states"], tensors["entries"]

    return forward


def load(folder: Path, shape: Shape) -> tuple[Forward, Memory]:
    graph, memory = read_graph(folder, FP16), TorchMemory(on_gpu=True)
    return bound_forward(open_session(graph, "CUDAExecutionProvider", device_id=memory.device.index)), memory
