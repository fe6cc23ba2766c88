"""From a model folder and a device to engines that the C++ decoder can drive."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import msgspec

from odl_sdk import _core
from odl_sdk.errors import ModelError, needs_extra, unknown_name
from odl_sdk.model_folder import WEIGHTS, ModelConfig, read_config, read_weights

DEVICES = ("cpu",)


@dataclass(frozen=True)
class Engines:
    """Makes an engine for each thread that decodes. Engines share weights; each has its own cache."""

    make: Callable[[], _core.Engine]
    rows: int  # pages that one engine decodes in step


def load_engines(folder: Path, config: ModelConfig, device: str) -> Engines:
    if device not in DEVICES:
        raise ModelError(unknown_name("device", str(device), DEVICES))
    if config.kind == "language":
        with needs_extra("language", ModelError):
            from odl_sdk.engines.language import language_engines
        return Engines(language_engines(folder, config, device), rows=1)
    weights = read_weights(folder)
    try:
        head = _core.Head(weights, len(config.categories), len(config.doc_types), config.shape.width)
        transformer = _core.Transformer(weights, *msgspec.structs.astuple(config.shape))
        _core.instruction_set()
    except ValueError as error:
        raise ModelError(f"{folder / WEIGHTS} cannot be used: {error}") from error
    return Engines(lambda: _core.ElementEngine(head, _core.CpuBackbone(transformer)), rows=16)


def why_missing(device: str, folder: Path) -> str | None:
    """Why the model in `folder` cannot run on `device`, or None if it can."""
    try:
        load_engines(folder, read_config(folder), device).make()
    except ModelError as error:
        return str(error)
    return None
