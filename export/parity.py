"""Checking a device's backbone against plain transformers, on what the decoder really feeds it."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from odl_sdk import _core
from odl_sdk.compiler import Compiler
from odl_sdk.constraints import parse
from odl_sdk.engines.cached import CachedBackbone, Forward, HostMemory, Memory
from odl_sdk.engines.loading import load_head
from odl_sdk.errors import ModelError
from odl_sdk.model_folder import read_weights
from odl_sdk.training.checkpoint import load_network

TOLERANCES = {"fp32": 1e-4, "fp16": 5e-3, "int8": 0.1}
_PAGES = ((2, 5), (0, 12), (9, 9), (35, 40))  # elements given, and in all

Step = tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float32]]


class Reference:
    """The steps of decoding a few pages together, and the outputs of a backbone that has no cache."""

    def __init__(self, folder: Path) -> None:
        network = load_network(folder)
        config = network.config
        self._shape, self._backbone = config.shape, network.backbone
        self._pages: dict[int, NDArray[np.float32]] = {}
        self._steps: list[Step] = []
        self._outputs: list[NDArray[np.float32]] = []
        compiler, types, requests = Compiler(config), list(config.doc_types), []
        for seed, (given, count) in enumerate(_PAGES):
            doc_type = types[seed % len(types)]
            elements = (config.doc_types[doc_type].categories * given)[:given]
            request = {"doc_type": doc_type, "elements": elements, "count": count, "seed": seed}
            requests.append(compiler.compile(parse(request)))
        head = load_head(folder, config, read_weights(folder, config))
        # Unmasked, the search never backs up, so even a poor model ends soon. One row is used twice.
        engine = _core.ElementEngine(head, _core.ForeignBackbone(self._record))
        _core.Batch(requests, False).work(engine, len(requests) - 1)

    def _record(
        self, rows: NDArray[np.int32], positions: NDArray[np.int32], embeddings: NDArray[np.float32]
    ) -> NDArray[Any]:
        outputs = np.empty_like(embeddings)
        for row in set(rows.tolist()):
            own = rows == row
            start = positions[own][0]
            page = self._pages[row] = np.vstack([self._pages.get(row, embeddings)[:start], embeddings[own]])
            with torch.no_grad():
                outputs[own] = self._backbone(inputs_embeds=torch.from_numpy(page)[None])[0][
                    0, start:
                ].numpy()
        self._steps.append((rows, positions, embeddings))
        self._outputs.append(outputs)
        return outputs

    def check(self, forward: Forward, precision: str, memory: Memory | None = None) -> float:
        """The error, relative and root-mean-square, which must be within the precision's tolerance."""
        backbone = CachedBackbone(forward, memory or HostMemory(), self._shape)
        found, expected = np.vstack([backbone.step(*step) for step in self._steps]), np.vstack(self._outputs)
        error = float(np.linalg.norm(found - expected) / np.linalg.norm(expected))
        if not error <= TOLERANCES[precision]:
            raise ModelError(
                f"the {precision} graph is off from torch by {error:.2g}, above {TOLERANCES[precision]}"
            )
        return error
