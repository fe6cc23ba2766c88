"""A language model's graph, as optimum exports it, run on ONNX Runtime with a cache that can be cut back."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from odl_sdk.engines.devices import check_machine
from odl_sdk.engines.onnx_cpu import open_session
from odl_sdk.errors import ModelError

Logits = NDArray[np.float32]

_PAST, _PRESENT = "past_key_values", "present"
_PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}


class Graph:
    """The weights, which threads share. Each call runs on its caller's thread alone."""

    def __init__(self, path: Path, device: str = "cpu") -> None:
        provider = _PROVIDERS.get(device)
        if provider is None:
            raise ModelError(f"device: a language model runs on {' or '.join(_PROVIDERS)}, not {device!r}")
        if device == "cuda":
            check_machine(device)
        # By path, since the weights lie in files beside the graph.
        self.session = open_session(path, provider)  # type: ignore[arg-type]
        self.inputs = {given.name: given.shape for given in self.session.get_inputs()}
        self.empty_cache = {
            name: np.zeros((1, shape[1], 0, shape[3]), np.float32)
            for name, shape in self.inputs.items()
            if name.startswith(_PAST)
        }
        self.outputs = ["logits", *(name.replace(_PAST, _PRESENT) for name in self.empty_cache)]


class Reader:
    """Reads one sequence, and only the part of it that differs from the last."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._cache = graph.empty_cache
        self._ids: list[int] = []
        self._logits: list[Logits] = []

    def read(self, ids: Sequence[int]) -> list[Logits]:
        """The logits that follow each of `ids`."""
        differences = (place for place, (a, b) in enumerate(zip(ids, self._ids, strict=False)) if a != b)
        known = next(differences, min(len(ids), len(self._ids)))
        if known < len(ids):
            graph = self._graph
            inputs = {
                "input_ids": np.array([ids[known:]], np.int64),
                "attention_mask": np.ones((1, len(ids)), np.int64),
                "position_ids": np.arange(known, len(ids), dtype=np.int64)[None],
                **{name: past[:, :, :known] for name, past in self._cache.items()},
            }
            logits, *cache = graph.session.run(graph.outputs, {name: inputs[name] for name in graph.inputs})
            self._cache = dict(zip(self._cache, cache, strict=True))
            self._ids, self._logits = list(ids), [*self._logits[:known], *logits[0]]
        return self._logits[: len(ids)]
