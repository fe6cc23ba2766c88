"""Device "torch": the transformers backbone itself in fp32. It is also what `odl export` traces."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface

from odl_sdk.engines.cached import Forward, Memory
from odl_sdk.engines.torch_memory import TorchMemory
from odl_sdk.model_folder import Shape
from odl_sdk.training.checkpoint import load_network


def _attend(
    module: Any, queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor, **given: Any
) -> tuple[Tensor, None]:
    """Query heads that share a key head are stacked as rows, which spares a copy of the cache for each."""
    given["entries"] += [keys, values]
    past_keys, past_values = given["past"][2 * module.layer_idx : 2 * module.layer_idx + 2]
    keys, values = torch.cat([past_keys, keys], 2), torch.cat([past_values, values], 2)
    stacked = queries.reshape(keys.shape[0], keys.shape[1], -1, keys.shape[3])
    weights = (stacked @ keys.mT * given["scaling"] + mask).softmax(-1)
    return (weights @ values).reshape(queries.shape).transpose(1, 2), None


AttentionInterface.register("odl_cached", _attend)


class CachedLlama(nn.Module):
    """A model's backbone as the `Forward` of cached.py."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        with torch.random.fork_rng(devices=[]):  # loading draws initial weights
            self.backbone: Any = load_network(folder).backbone
        self.backbone.config._attn_implementation = "odl_cached"
        self.eval().requires_grad_(False)

    def forward(self, embeddings: Tensor, starts: Tensor, past: Tensor) -> tuple[Tensor, Tensor]:
        config, length, window = self.backbone.config, embeddings.shape[1], past.shape[2]
        offsets, slots = (torch.arange(size, device=starts.device) for size in (length, window + length))
        starts, stacked = (
            starts[:, None],
            offsets.repeat(config.num_attention_heads // config.num_key_value_heads),
        )
        sees = (slots < starts[:, None]) | ((slots >= window) & (slots - window <= stacked[:, None]))
        entries: list[Tensor] = []
        outputs = self.backbone(
            inputs_embeds=embeddings,
            position_ids=starts + offsets,
            attention_mask=(sees[:, None].float() - 1) * 1e9,
            past=past.split(config.num_key_value_heads, 1),
            entries=entries,
        )
        return outputs.last_hidden_state, torch.cat(entries, 1).transpose(1, 2)


class _Replayed:
    """Runs one-position steps as CUDA graphs, one for each window and power of two of rows."""

    def __init__(self, forward: Forward) -> None:
        self._forward = forward
        self._graphs: dict[
            tuple[int, int], tuple[torch.cuda.CUDAGraph, list[Tensor], tuple[Tensor, Tensor]]
        ] = {}

    def __call__(self, *inputs: Tensor) -> tuple[Tensor, Tensor]:
        (rows, length, _), window = inputs[0].shape, inputs[2].shape[2]
        if length > 1:
            return self._forward(*inputs)
        room = 1 << (rows - 1).bit_length()
        if (room, window) not in self._graphs:
            graph, fixed = torch.cuda.CUDAGraph(), [x.new_zeros(room, *x.shape[1:]) for x in inputs]
            self._forward(*fixed)  # libraries must set themselves up before a capture
            with torch.cuda.graph(
                graph, stream=torch.cuda.current_stream(), capture_error_mode="thread_local"
            ):
                outputs = self._forward(*fixed)
            self._graphs[room, window] = graph, fixed, outputs
        graph, fixed, (states, entries) = self._graphs[room, window]
        for target, source in zip(fixed, inputs, strict=True):
            target[:rows] = source
        graph.replay()
        return states[:rows], entries[:rows]


def load(folder: Path, shape: Shape) -> tuple[Forward, Memory]:
    memory = TorchMemory(on_gpu=torch.cuda.is_available())
    network = CachedLlama(folder).to(memory.device)
    return _Replayed(network) if memory.is_gpu else network, memory
