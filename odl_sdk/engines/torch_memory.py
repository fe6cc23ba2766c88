"""Arrays as torch tensors, which is how every GPU device keeps its buffers on the GPU."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor

from odl_sdk.engines.cached import INPUTS, OUTPUTS


class TorchMemory:
    """Threads take turns on a GPU, on one stream; their heads and masks run meanwhile."""

    def __init__(self, on_gpu: bool) -> None:
        self.is_gpu = on_gpu
        self.device = torch.device("cuda", torch.cuda.current_device()) if on_gpu else torch.device("cpu")
        self._stream = torch.cuda.Stream(self.device) if on_gpu else None
        self._lock = threading.Lock()

    def zeros(self, shape: tuple[int, ...]) -> Tensor:
        return torch.zeros(shape, dtype=torch.float32, device=self.device)

    def upload(self, array: NDArray[Any]) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def download(self, array: Tensor) -> NDArray[Any]:
        return array.cpu().numpy()

    @contextmanager
    def turn(self) -> Iterator[None]:
        lock, stream = (self._lock, torch.cuda.stream(self._stream)) if self.is_gpu else (nullcontext(),) * 2
        with lock, stream, torch.no_grad():
            yield


def buffers(embeddings: Tensor, starts: Tensor, past: Tensor) -> dict[str, Tensor]:
    """A graph's inputs and room for its outputs, by name, for an engine that takes their addresses."""
    inputs = [tensor.contiguous() for tensor in (embeddings, starts, past)]
    entries = past.new_empty(*embeddings.shape[:2], past.shape[1], past.shape[3])
    return dict(zip(INPUTS + OUTPUTS, [*inputs, torch.empty_like(inputs[0]), entries], strict=True))
