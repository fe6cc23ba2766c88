"""A model folder's ONNX graphs, and the record that ties them to the weights they were made from."""

from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path

import msgspec

from odl_sdk.errors import ModelError
from odl_sdk.files import replacing
from odl_sdk.model_folder import WEIGHTS, read_config

INT8, FP16, RECORD = "backbone.int8.onnx", "backbone.fp16.onnx", "graphs.json"
_SIGNATURE = b"1"  # changes whenever the inputs or outputs that cached.py describes do


class _Record(msgspec.Struct):
    source: str
    graphs: dict[str, str]


def source_digest(folder: Path) -> str:
    """Of everything that a graph depends on."""
    shape = msgspec.json.encode(read_config(folder).shape)
    try:
        return sha256(_SIGNATURE + shape + (folder / WEIGHTS).read_bytes()).hexdigest()
    except OSError as error:
        raise ModelError(f"{folder / WEIGHTS} is missing or damaged: {error}") from error


def write_graphs(folder: Path, source: str, graphs: Mapping[str, bytes]) -> None:
    """The record goes last: until then, a reader refuses a graph that it does not describe."""
    record = _Record(source, {name: sha256(graph).hexdigest() for name, graph in graphs.items()})
    for name, content in {**graphs, RECORD: msgspec.json.format(msgspec.json.encode(record)) + b"\n"}.items():
        with replacing(folder / name) as scratch:
            scratch.write_bytes(content)


def read_graph(folder: Path, name: str) -> bytes:
    def refusal(fault: str) -> ModelError:
        return ModelError(f"{folder / name} {fault}: run odl export {folder}")

    try:
        graph = (folder / name).read_bytes()
        record = msgspec.json.decode((folder / RECORD).read_bytes(), type=_Record)
    except FileNotFoundError as error:
        raise refusal(f"or its {RECORD} is missing") from error
    except (OSError, ValueError, msgspec.DecodeError) as error:
        raise refusal(f"or its {RECORD} cannot be read ({error})") from error
    if record.source != source_digest(folder):
        raise refusal("was made from other weights")
    if record.graphs.get(name) != sha256(graph).hexdigest():
        raise refusal("is damaged, or is not the graph that was exported")
    return graph
