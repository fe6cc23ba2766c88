"""A model folder: `config.json`, safetensors weights and, once exported, ONNX graphs."""

import json
import os
import zlib
from pathlib import Path
from typing import Any

import msgspec

from odl_sdk.errors import ModelError, needs_extra
from odl_sdk.files import PathLike

FORMAT = 1
SHIPPED = Path(__file__).parent / "model"
CONFIG, WEIGHTS = "config.json", "model.safetensors"


class DocType(msgspec.Struct, frozen=True):
    """What is usual for a type of document."""

    page: tuple[float, float]
    categories: list[str]
    fill: float = 0.0  # a page that covers less than this share is drawn again
    temperature: float | None = None  # instead of the model's


class Shape(msgspec.Struct, frozen=True):
    """The size of a one-position-per-element network."""

    width: int = 192
    layers: int = 5
    heads: int = 6
    kv_heads: int = 2
    feed_forward: int = 512


class ModelConfig(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    kind: str = "element"  # or "language": the paper's model, which writes a layout as text
    doc_types: dict[str, DocType]
    categories: list[str]
    shape: Shape = Shape()
    temperature: float = 0.9
    parameters: int = 0
    checksum: int | None = None  # CRC-32 of the weights' file

    def __post_init__(self) -> None:
        usual = [set(doc_type.categories) for doc_type in self.doc_types.values()]
        if not usual or not all(names and names <= set(self.categories) for names in usual):
            raise ValueError("it needs types, each with some of its categories")

    def save(self, folder: Path) -> None:
        (folder / CONFIG).write_bytes(msgspec.json.format(msgspec.json.encode(self)) + b"\n")


def locate(model: PathLike | None) -> Path:
    """The folder of the shipped model, of a path, or of a Hugging Face name, which is downloaded."""
    if model is None:
        return SHIPPED
    if not isinstance(model, str | os.PathLike):
        raise ModelError(f"model: expected a folder or a name, got {model!r}")
    folder = Path(model)
    # A mistyped path must not be sent to the hub: only `owner/name` with no such local parent is a name.
    if folder.exists() or not isinstance(model, str) or model.count("/") != 1 or folder.parent.exists():
        return folder
    with needs_extra(
        "hub", lambda advice: ModelError(f"no folder {model}; to download it by name, {advice}")
    ):
        from huggingface_hub import snapshot_download
    try:
        return Path(snapshot_download(model))
    except Exception as error:  # the hub's errors share no base class
        raise ModelError(f"{model} is neither a folder nor a model on Hugging Face: {error}") from error


def read_config(folder: Path) -> ModelConfig:
    try:
        fields = json.loads((folder / CONFIG).read_bytes())
        if isinstance(fields, dict) and fields.get("format") != FORMAT:
            raise ValueError(f'its "format" is {fields.get("format")!r}, and this release reads {FORMAT}')
        return msgspec.convert(fields, ModelConfig)
    except (OSError, ValueError, msgspec.ValidationError) as error:
        raise ModelError(f"{folder} is not a model folder: {CONFIG}: {error}") from error


def read_weights(folder: Path, config: ModelConfig) -> dict[str, Any]:
    from safetensors import SafetensorError
    from safetensors.numpy import load

    try:
        data = (folder / WEIGHTS).read_bytes()
        if config.checksum not in (None, zlib.crc32(data)):
            raise ValueError(f"its checksum is not the one in {CONFIG}")
        return load(data)
    except (OSError, ValueError, SafetensorError) as error:
        raise ModelError(f"{folder / WEIGHTS} is missing or damaged: {error}") from error
