"""The one-position-per-element network: a transformers backbone, and a head that emits its tokens."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import LlamaConfig, LlamaModel

from odl_sdk import _core
from odl_sdk.model_folder import ModelConfig, Shape

Tables = dict[str, Tensor]  # the tables of `_core.Examples`, and the packing of `batches.pack`

RANK = 64
WINDOW = 2 * _core.LANDMARK_RADIUS + 1
SECTIONS = [_core.TOKENS, _core.TOKENS, _core.LANDMARKS * WINDOW, _core.ECHO_KINDS * (_core.ECHO_RADIUS + 1)]


def make_backbone(shape: Shape) -> LlamaModel:
    config = LlamaConfig(
        vocab_size=1,
        bos_token_id=None,
        eos_token_id=None,
        hidden_size=shape.width,
        intermediate_size=shape.feed_forward,
        num_hidden_layers=shape.layers,
        num_attention_heads=shape.heads,
        num_key_value_heads=shape.kv_heads,
        use_cache=False,
    )
    config._attn_implementation = "eager"  # on rows this short, the fused backward pass is far slower
    return LlamaModel(config)


class ScoreTable(nn.Module):
    """A linear map to scores that learns smoothly: each row moves with its neighbours, at several scales."""

    STRIDES = (3, 9, 27, 81)

    def __init__(self) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(sum(SECTIONS), RANK))
        self.smooth = nn.ParameterList(torch.zeros(1, RANK, sum(SECTIONS[:3]) // s) for s in self.STRIDES)

    def folded(self) -> Tensor:
        size = sum(SECTIONS[:3])
        curves = torch.stack([F.interpolate(knots, size, mode="linear")[0] for knots in self.smooth]).sum(0)
        return self.weight + F.pad(curves, (0, SECTIONS[3])).T

    def forward(self, code: Tensor) -> Tensor:
        return F.linear(code, self.folded())


class EdgeHead(nn.Module):
    """Scores every token of one edge; csrc/model/features.h describes the terms."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.first = nn.Linear(width + _core.CUE_SIZE, width)
        self.second = nn.Linear(width, 2 * RANK)
        self.code = nn.Linear(2 * RANK, RANK)
        self.table = ScoreTable()

    def forward(self, context: Tensor, cues: Tensor, rows: Tensor, echoes: Tensor) -> Tensor:
        hidden = F.silu(self.second(F.silu(self.first(torch.cat([context, cues], 1)))))
        by_token, by_distance, windows, bonuses = self.table(self.code(hidden)).float().split(SECTIONS, 1)
        count, radius, device = len(rows), _core.LANDMARK_RADIUS, rows.device
        origins, landmarks = rows[:, 2:3], rows[:, 3:]

        # Scores land on a line with room at both ends; an absent landmark's go past its end.
        span = radius + 2 * _core.TOKENS
        line = by_token.new_zeros(count, span)
        line.scatter_(1, origins + radius + torch.arange(_core.TOKENS, device=device), by_distance)
        starts = torch.where(landmarks < 0, span - WINDOW, landmarks)
        line.scatter_add_(1, (starts[..., None] + torch.arange(WINDOW, device=device)).flatten(1), windows)
        row, kind, token = echoes.T[..., None]
        offsets = torch.arange(-_core.ECHO_RADIUS, _core.ECHO_RADIUS + 1, device=device)
        sources = row * SECTIONS[3] + kind * (_core.ECHO_RADIUS + 1) + offsets.abs()
        targets = row * span + radius + token + offsets
        line = line.view(-1).index_add_(0, targets.flatten(), bonuses.flatten().gather(0, sources.flatten()))
        return torch.add(by_token, line.view(count, span)[:, radius : radius + _core.TOKENS])


class Network(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        width, categories = config.shape.width, len(config.categories)
        self.config = config
        self.spec_in = nn.Linear(_core.SPEC_FIXED + _core.SPEC_BLOCKS * categories, width)
        self.spec_out = nn.Linear(width, width)
        self.step_in = nn.Linear(
            _core.STEP_FIXED + _core.STEP_BLOCKS * categories + len(config.doc_types), width
        )
        self.backbone = make_backbone(config.shape)
        self.backbone.embed_tokens.requires_grad_(False)  # positions arrive as embeddings
        self.query = nn.Linear(width, RANK + _core.FIT_SIZE)
        self.key = nn.Linear(width, RANK)
        self.category_out = nn.Linear(width, categories)
        self.category_in = nn.Embedding(categories, width)
        nn.init.normal_(self.category_in.weight, std=0.5)
        self.edges = nn.ModuleList(EdgeHead(width) for _ in range(4))
        self.dropout = nn.Dropout(0.1)

    def read(self, specs: Tensor, batch: Tables) -> Tensor:
        """The backbone's output at every step."""
        inputs = torch.cat([specs[batch["prompts"][:, 0]], self.step_in(batch["steps"])])
        outputs = []
        for group in ("short", "long"):
            source, page, position = batch[group]
            if source.numel():
                sees = (page[:, :, None] == page[:, None, :]).tril()[:, None]
                mask = torch.where(sees, 0.0, -1e9).to(inputs.dtype)
                hidden = self.backbone(
                    inputs_embeds=inputs[source].float(), position_ids=position, attention_mask=mask
                )
                outputs.append(hidden.last_hidden_state.flatten(0, 1))
        return torch.cat(outputs)[batch["step_places"]].float()

    def forward(self, batch: Tables) -> Tensor:
        """Negative log-likelihoods: a row for the choice, the category and each edge, and a column a step."""
        specs = self.spec_out(F.silu(self.spec_in(batch["specs"])))
        hidden = self.dropout(self.read(specs, batch))
        pick, category, chosen = batch["picks"].T

        step, option, sharing = batch["options"].T
        query, taste = self.query(hidden).split([RANK, _core.FIT_SIZE], 1)
        scores = (query @ self.key(specs).T)[step, option].float() + (taste[step] * batch["fits"]).sum(1)
        scores = scores / RANK**0.5 + sharing.log()
        peaks = scores.new_zeros(len(pick)).scatter_reduce(
            0, step, scores.detach(), "amax", include_self=False
        )
        scores = scores - peaks[step]
        totals = scores.new_zeros(len(pick)).index_add(0, step, scores.exp())
        losses = [totals.log() - scores[option == pick[step]]]

        context = hidden + specs[pick]
        logits = self.category_out(context).float().masked_fill(batch["allowed"] == 0, -1e4)
        losses.append(F.cross_entropy(logits, torch.where(chosen > 0, category, -100), reduction="none"))

        context = context + self.category_in(category.clamp(min=0))
        for edge, head in enumerate(self.edges):
            rows = batch[f"rows{edge}"]
            logits = head(context[rows[:, 0]], batch[f"cues{edge}"], rows, batch[f"echoes{edge}"])
            nats = F.cross_entropy(logits, rows[:, 1], reduction="none")
            losses.append(nats.new_zeros(len(pick)).index_add(0, rows[:, 0], nats))
        return torch.stack(losses)
