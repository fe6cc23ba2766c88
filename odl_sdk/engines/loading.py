"""From a model folder and a device to engines that the C++ decoder can drive."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from odl_sdk import _core
from odl_sdk.engines import devices
from odl_sdk.engines.cached import MOST_ROWS, CachedBackbone
from odl_sdk.engines.graphs import read_graph
from odl_sdk.errors import ModelError, needs_extra, unknown_name
from odl_sdk.model_folder import WEIGHTS, ModelConfig, read_config, read_weights


@dataclass(frozen=True)
class Engines:
    """Makes an engine for each thread that decodes. Engines share weights; each has its own cache."""

    make: Callable[[], _core.Engine]
    rows: int  # pages that one engine decodes in step


@contextmanager
def _using_weights(folder: Path) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ModelError(f"{folder / WEIGHTS} cannot be used: {error}") from error


def load_head(folder: Path, config: ModelConfig, weights: dict[str, Any]) -> _core.Head:
    with _using_weights(folder):
        _core.instruction_set()
        return _core.Head(weights, len(config.categories), len(config.doc_types), config.shape.width)


def load_engines(folder: Path, config: ModelConfig, device: str) -> Engines:
    if not isinstance(device, str) or device not in devices.SUMMARIES:
        raise ModelError(unknown_name("device", str(device), devices.SUMMARIES))
    if config.kind == "language":
        with needs_extra("language", ModelError):
            from odl_sdk.engines.language import language_engines
        return Engines(language_engines(folder, config, device), rows=1)
    weights = read_weights(folder, config)
    head = load_head(folder, config, weights)
    if device == devices.NATIVE:
        with _using_weights(folder):
            transformer = _core.Transformer(weights, *msgspec.structs.astuple(config.shape))
        return Engines(lambda: _core.ElementEngine(head, _core.CpuBackbone(transformer)), rows=32)
    forward, memory = devices.start(device, folder, config.shape)

    def make() -> _core.Engine:
        return _core.ElementEngine(
            head, _core.ForeignBackbone(CachedBackbone(forward, memory, config.shape).step)
        )

    return Engines(make, rows=MOST_ROWS if memory.is_gpu else 32)


def why_missing(device: str, folder: Path) -> str | None:
    """Why the model in `folder` cannot run on `device`. A GPU is looked for, but not started."""
    try:
        config = read_config(folder)
        if device == devices.NATIVE or config.kind == "language":
            load_engines(folder, config, device)
        else:
            devices.check_machine(device)
            if graph := devices.FOREIGN[device].graph:
                read_graph(folder, graph)
    except ModelError as error:
        return str(error)
    return None
