"""The layout tokens' way into a pretrained model and out of it, as they are while it trains.

Neighbouring coordinates share their weights, so a few pages teach all 4,000. Every parameter here has a scale
of about 1 whatever the model's own is, so one learning rate suits them all.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from odl_sdk.categories import FAMILIES, parent_of
from odl_sdk.engines.language_format import BINS, CAT_START, FIRST_CATEGORY, Item, coordinate

_FREQUENCIES = 24  # from a quarter of a wave across the page to one wave in ten thousandths
SHARED_ROWS = 4 * 2 * _FREQUENCIES + len(FAMILIES)


class Table(nn.Module):
    """A row for each layout token: its own part, plus waves for a coordinate or its family for a category."""

    mixture: Tensor

    def __init__(self, categories: Sequence[str], shared: Tensor, own: Tensor) -> None:
        super().__init__()
        angles = torch.outer(torch.arange(BINS) / BINS, 2 * torch.pi * torch.logspace(-0.6, 2, _FREQUENCIES))
        waves = torch.cat([angles.sin(), angles.cos()], 1) / _FREQUENCIES**0.5
        families = torch.eye(len(FAMILIES))[[list(FAMILIES).index(parent_of(name)) for name in categories]]
        markers = torch.zeros(FIRST_CATEGORY - CAT_START, 0)
        self.register_buffer("mixture", torch.block_diag(*[waves] * 4, markers, families), persistent=False)
        self.shared, self.own = nn.Parameter(shared.clone()), nn.Parameter(own.clone())

    def forward(self) -> Tensor:
        with torch.autocast(self.own.device.type, enabled=False):
            return self.mixture @ self.shared + self.own


class Embedding(nn.Module):
    """The model's own embedding, frozen, followed by the layout tokens."""

    centre: Tensor

    def __init__(self, words: nn.Embedding, table: Table, centre: Tensor, spread: float) -> None:
        super().__init__()
        self.words, self.table, self.spread = words.requires_grad_(False), table, spread
        self.register_buffer("centre", centre)

    def rows(self) -> Tensor:
        return self.centre + self.spread * self.table.forward()

    def forward(self, ids: Tensor) -> Tensor:
        first = self.words.num_embeddings
        # Gemma and its like scale what they look up.
        ours = nn.functional.embedding((ids - first).clamp(min=0), self.rows())
        ours = ours * getattr(self.words, "embed_scale", 1.0)
        return torch.where((ids >= first)[..., None], ours, self.words(ids.clamp(max=first - 1)))


class Head(nn.Module):
    """Logits for the layout tokens alone. It reads states standardised as `states` are."""

    centre: Tensor
    spread: Tensor

    def __init__(self, table: Table, prior: Tensor, states: Tensor) -> None:
        super().__init__()
        self.table, self.bias = table, nn.Parameter(prior)
        self.register_buffer("centre", states.mean(0))
        self.register_buffer("spread", (states.var(0) + 1e-6).sqrt() * states.shape[1] ** 0.5)

    def forward(self, states: Tensor) -> Tensor:
        standard = (states - self.centre) / self.spread
        return nn.functional.linear(standard, self.table()).float() + self.bias

    def folded(self) -> nn.Linear:
        weight = self.table().detach() / self.spread
        linear = nn.Linear(weight.shape[1], len(weight))
        linear.load_state_dict({"weight": weight, "bias": self.bias - weight @ self.centre})
        return linear


def log_frequencies(items: Sequence[Item], pages: int, categories: int) -> Tensor:
    """How common each layout token is, blurred a little: what the head says before it has learnt anything."""
    tokens = [coordinate(field, value) for item in items for field, value in enumerate(item.box)]
    tokens += [FIRST_CATEGORY + item.category for item in items]
    counts = torch.bincount(torch.tensor(tokens), minlength=FIRST_CATEGORY + categories).float()
    counts[CAT_START : CAT_START + 2] = torch.tensor([len(items), pages])
    fields = counts[:CAT_START].view(4, BINS)
    fields += nn.functional.avg_pool1d(fields, 9, stride=1, padding=4)
    return (counts + 1 + len(items) / (20 * BINS)).log()
