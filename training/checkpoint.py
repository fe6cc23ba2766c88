"""Networks to and from model folders, and from one vocabulary to a larger one."""

import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
from msgspec.structs import replace
from safetensors.torch import save

from odl_sdk import _core
from odl_sdk.categories import FAMILIES, parent_of
from odl_sdk.errors import ModelError
from odl_sdk.model_folder import WEIGHTS, ModelConfig, read_config, read_weights
from odl_sdk.training.network import Network, ScoreTable


def _stored(network: Network) -> dict[str, torch.Tensor]:
    """The weights that a folder holds: score tables are folded into plain matrices."""
    weights = {k: v for k, v in network.state_dict().items() if ".smooth." not in k}
    for name, module in network.named_modules():
        if isinstance(module, ScoreTable):
            weights[f"{name}.weight"] = module.folded().detach()
    return weights


def save_network(network: Network, folder: Path) -> None:
    weights = {name: tensor.half().cpu().contiguous() for name, tensor in _stored(network).items()}
    folder.mkdir(parents=True, exist_ok=True)
    data, parameters = save(weights), sum(tensor.numel() for tensor in weights.values())
    (folder / WEIGHTS).write_bytes(data)
    replace(network.config, parameters=parameters, checksum=zlib.crc32(data)).save(folder)


def load_network(folder: Path) -> Network:
    config = read_config(folder)
    if config.kind != "element":
        raise ModelError(f"{folder} holds a {config.kind} model, not a one-position-per-element one")
    network = Network(config)
    weights = {name: torch.from_numpy(array) for name, array in read_weights(folder, config).items()}
    fresh = {name: tensor for name, tensor in network.state_dict().items() if ".smooth." in name}
    try:
        network.load_state_dict(weights | fresh)
    except RuntimeError as error:
        raise ModelError(f"{folder / WEIGHTS} does not match its config: {error}") from error
    return network.eval()


def nearest_category(category: str, known: Sequence[str]) -> int:
    """Where a category starts from: itself, else its coarse parent, else a sibling."""
    parent = category if category in FAMILIES else parent_of(category)
    return next((known.index(name) for name in (category, parent, *FAMILIES[parent]) if name in known), 0)


def regrown(network: Network, config: ModelConfig, parents: Mapping[str, str] | None = None) -> Network:
    """The network with the vocabulary of `config`. A new type starts as the average of the known ones.

    A new category starts from its entry in `parents`, or else from the parent that its name suggests.
    """
    old, named = network.config, parents or {}
    starts = [name if name in old.categories else named.get(name, name) for name in config.categories]
    sources = torch.tensor([nearest_category(name, old.categories) for name in starts])
    weights = _stored(network)

    def blocks(weight: torch.Tensor, fixed: int, count: int) -> torch.Tensor:
        per_category = weight[:, fixed : fixed + count * len(old.categories)].unflatten(1, (count, -1))
        return torch.cat([weight[:, :fixed], per_category[..., sources].flatten(1)], 1)

    steps = weights["step_in.weight"]
    types = dict(zip(old.doc_types, steps[:, -len(old.doc_types) :].T, strict=True))
    average = torch.stack(list(types.values())).mean(0)
    by_type = torch.stack([types.get(name, average) for name in config.doc_types], 1)
    weights["step_in.weight"] = torch.cat([blocks(steps, _core.STEP_FIXED, _core.STEP_BLOCKS), by_type], 1)
    weights["spec_in.weight"] = blocks(weights["spec_in.weight"], _core.SPEC_FIXED, _core.SPEC_BLOCKS)
    for name in ("category_in.weight", "category_out.weight", "category_out.bias"):
        weights[name] = weights[name][sources]
    grown = Network(config)
    grown.load_state_dict(weights, strict=False)
    return grown
