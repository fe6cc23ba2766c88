"""Layout-aware pre-training at LayoutLLM's three levels: the document, its regions and its segments."""

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, mse_loss

from odl_sdk.reading.encoder import MEANING
from odl_sdk.training.reading.examples import Batch
from odl_sdk.training.reading.labelled import ROLES
from odl_sdk.training.reading.network import NEVER, WIDTH, PageEncoder, mlp, relations

_PAIR_TASKS, _RANK = 4, 32  # the next word; the same block, row and column
_DIRECTIONS = 8
_MASKED = 0.1
_PHRASE = 8  # the column of `geometry` that numbers phrases


class Pretraining(nn.Module):
    """The page encoder under heads that are thrown away afterwards. None of them sees geometry itself."""

    def __init__(self, page: PageEncoder) -> None:
        super().__init__()
        self.page = page
        self.pairs = nn.Linear(WIDTH, 2 * _PAIR_TASKS * _RANK)
        self.role, self.text, self.position = (
            nn.Linear(WIDTH, len(ROLES)),
            nn.Linear(WIDTH, MEANING),
            nn.Linear(WIDTH, 2),
        )
        self.bearing = mlp(2 * WIDTH, 64, _DIRECTIONS + 1)

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        present, geometry = batch["present"], batch["geometry"]
        # Whole phrases are masked: a word's neighbours were encoded with it and would give it away.
        draws = torch.rand(2, *present.shape).gather(2, geometry[..., _PHRASE].long().expand(2, -1, -1))
        no_text, no_position = (present & (draw <= draw[present].quantile(_MASKED)) for draw in draws)
        features = batch["features"].clone()
        features[..., -2:] *= ~no_position[..., None]
        meanings = batch["meanings"] * ~no_text[..., None, None]
        states = self.page(meanings, features, relations(geometry, geometry), present)

        ours, theirs = self.pairs(states).unflatten(-1, (2, _PAIR_TASKS, _RANK)).permute(2, 3, 0, 1, 4)
        follows, *together = (ours @ theirs.transpose(2, 3)).float() / math.sqrt(_RANK)
        return (
            self._document(follows, present)
            | self._regions(states, together, batch)
            | self._segments(states, no_text, no_position, batch)
        )

    def _document(self, follows: Tensor, present: Tensor) -> dict[str, Tensor]:
        """Rebuilds the reading order, which the encoder cannot know from the order of its inputs."""
        logits = follows.masked_fill(~present[:, None], NEVER).log_softmax(-1)
        return {"reading order": -logits.diagonal(1, 1, 2)[present[:, 1:]].mean()}

    def _regions(self, states: Tensor, together: list[Tensor], batch: Batch) -> dict[str, Tensor]:
        present, (roles, *groups) = batch["present"], batch["places"].unbind(-1)
        losses = {"category": cross_entropy(self.role(states)[present], roles[present])}
        for name, logits, group in zip(("block", "row", "column"), together, groups, strict=True):
            known = (group[:, :, None] > 0) & (group[:, None] > 0)
            same = (group[:, :, None] == group[:, None]).float()
            total = binary_cross_entropy_with_logits(logits, same, known.float(), reduction="sum")
            losses[name] = total / present.sum() / 5
        return losses

    def _segments(
        self, states: Tensor, no_text: Tensor, no_position: Tensor, batch: Batch
    ) -> dict[str, Tensor]:
        present, positions = batch["present"], batch["features"][..., -2:]
        choices = (self.text(states) @ batch["meanings"][:, :, 1].transpose(1, 2))[no_text]
        others = (torch.rand(present.shape) * present.sum(1, keepdim=True)).long()
        pages = torch.arange(len(present))[:, None]
        across, down = (positions[pages, others] - positions)[present].unbind(-1)
        direction = (torch.atan2(down, across) / math.tau * _DIRECTIONS).round().long() % _DIRECTIONS
        bearing = self.bearing(torch.cat([states, states[pages, others]], dim=-1))[present]
        return {
            "masked text": 0.2 * cross_entropy(choices, no_text.nonzero()[:, 1]),
            "masked position": mse_loss(self.position(states)[no_position], positions[no_position]),
            "direction": 0.2 * cross_entropy(bearing[:, 1:], direction),
            "distance": 0.5 * mse_loss(bearing[:, 0], torch.hypot(across, down)),
        }
