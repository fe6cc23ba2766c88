"""Tuning on questions, with a loss for each of LayoutCoT's three steps."""

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from odl_sdk.training.reading.examples import NOWHERE, UNKNOWN, Batch
from odl_sdk.training.reading.network import NEVER, Network, relations

_TOP, _PHRASE = 1, 8  # columns of `geometry`


class Tuning(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        network, present, asked, geometry = self.network, batch["present"], batch["asked"], batch["geometry"]
        pairs = relations(geometry, geometry)
        states = network.page(batch["meanings"], batch["features"], pairs, present)
        located = network.area(
            batch["question"], batch["matches"], batch["meanings"], states, geometry, present, pairs
        )

        starts = batch["starts"].bool()
        answered = starts.any(-1)
        right = torch.cat([starts, ~answered[..., None]], dim=-1)
        chances = located.anchors.log_softmax(-1).masked_fill(~right, NEVER)
        # Of several right places, the later steps learn from the one that the model itself prefers.
        anchor = chances[..., :-1].argmax(-1)
        answer = (batch["answers"] == batch["answers"].gather(2, anchor[..., None])) & answered[..., None]
        phrases = geometry[..., _PHRASE]
        area = answer.float() @ (phrases[:, :, None] == phrases[:, None]).float() > 0
        growth, clues = network.area.grow(located.clues, states, geometry, anchor)

        # A caller's area is often larger than ours, and the answer step has to cope with that.
        tops = geometry[:, None, :, _TOP].expand_as(area)
        reach = 12 * torch.rand(*anchor.shape, 1) - 7
        inside = (area | ((tops - tops.gather(2, anchor[..., None])).abs() < reach)) & present[:, None]
        weight = answered[..., None] * present[:, None] / answer.sum(-1, keepdim=True).clamp(min=1).sqrt()

        def tagging(logits: Tensor, truth: Tensor, weight: Tensor) -> Tensor:
            return binary_cross_entropy_with_logits(logits.float(), truth.float(), weight, reduction="sum")

        keys = (
            batch["keys"].where(batch["keys"] != NOWHERE, present.shape[1]).where(asked[..., None], UNKNOWN)
        )
        losses = {
            "kind": 0.2 * cross_entropy(located.kind[asked], batch["kind"][asked], reduction="sum"),
            "key": 0.4 * cross_entropy(located.keys.flatten(0, 2), keys.flatten(), reduction="sum"),
            "anchor": -chances.logsumexp(-1)[asked].sum(),
            "area": 0.5 * tagging(growth, area, weight),
            "answer": 0.5 * tagging(network.answer(clues, inside), answer, weight * inside),
            "direct": 0.2 * tagging(located.direct, answer, weight),
        }
        return {name: loss / asked.sum() for name, loss in losses.items()}
