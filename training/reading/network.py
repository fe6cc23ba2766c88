"""The trained part: projectors, an adapter that attends by relative geometry, and the three steps' heads.

Shapes: B pages, Q questions a page, N words.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import relu

from odl_sdk.reading.encoder import MEANING
from odl_sdk.reading.features import WORD_FEATURES
from odl_sdk.reading.matching import MATCH_FEATURES
from odl_sdk.reading.model import KINDS

WIDTH, LAYERS, HEADS = 128, 4, 4
PAIR, CLUE = 24, 96
POINTERS = 3  # a key's first word, its last word, and a table row's name
NEVER = -1e4
_LIKELIEST_KEYS = 24


def mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


def _columns(geometry: Tensor) -> Tensor:
    return geometry.permute(2, 0, 1).contiguous()


def relations(viewers: Tensor, geometry: Tensor) -> Tensor:
    """[B, V, N, PAIR]: how each of N words lies as seen from each of V. Both are rows of `geometry`."""
    ours, theirs = _columns(viewers)[..., None], _columns(geometry)[:, :, None]
    left, top, right, bottom, start, end, _, after, phrase, *beside, before = ours
    left2, top2, right2, bottom2, start2, end2, index2, _, phrase2, *_ = theirs
    drop, shift = (top2 + bottom2) / 2 - (top + bottom) / 2, left2 - left
    apart = torch.maximum(left2 - right, left - right2)
    phrases_apart = torch.maximum(start2 - end, start - end2)
    indent, off_centre = start2 - start, (start2 + end2) / 2 - (start + end) / 2

    def signed(length: Tensor, scale: float) -> Tensor:
        return length / (length.abs() + scale)

    def near(length: Tensor, scale: float) -> Tensor:
        return scale / (length.abs() + scale)

    def same(index: Tensor, other: Tensor) -> Tensor:
        return relu(1 - (index - other).abs())

    columns = [
        *(signed(drop, scale) for scale in (0.7, 3, 15)),
        *(signed(shift, scale) for scale in (1, 12)),
        near(drop, 0.5),
        near(drop, 4),
        signed(apart, 1),
        signed(apart, 10),
        signed(phrases_apart, 2),
        signed(indent, 3),
        near(indent, 0.5),
        near(end2 - end, 0.5),
        near(off_centre, 1),
        signed(drop / (shift.abs() + 2), 0.1),
        relu(1 - drop.abs()) * signed(shift, 0.3),
        near(drop, 1) * near(shift, 1),
        same(after, index2),
        same(before, index2),
        *(same(other, phrase2) for other in (phrase, *beside)),
    ]
    precision = torch.bfloat16 if torch.is_autocast_enabled("cpu") else torch.float32
    return torch.stack([column.to(precision) for column in columns]).permute(1, 2, 3, 0).contiguous()


class Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm, self.mix_norm = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)
        self.qkv, self.out = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.mix = mlp(WIDTH, 2 * WIDTH, WIDTH)

    def forward(self, states: Tensor, bias: Tensor) -> Tensor:
        query, key, value = self.qkv(self.norm(states)).unflatten(-1, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        weights = (query * (WIDTH // HEADS) ** -0.5 @ key.transpose(2, 3) + bias).softmax(-1)
        states = states + self.out((weights @ value).transpose(1, 2).flatten(2))
        return torch.add(states, self.mix(self.mix_norm(states)))


class PageEncoder(nn.Module):
    """Joins the frozen encoder's vectors to the words' shapes and places. It never sees a question."""

    def __init__(self) -> None:
        super().__init__()
        self.text_projector = nn.Sequential(nn.Linear(2 * MEANING, WIDTH), nn.Dropout(0.15))
        self.shape_projector = mlp(WORD_FEATURES, WIDTH, WIDTH)
        self.bias = mlp(PAIR, PAIR, 2 * HEADS)
        self.layers = nn.ModuleList(Layer() for _ in range(LAYERS))
        self.norm = nn.LayerNorm(WIDTH)

    def forward(self, meanings: Tensor, features: Tensor, pairs: Tensor, present: Tensor) -> Tensor:
        states = self.text_projector(4 * meanings.flatten(2)) + self.shape_projector(features)
        absent = torch.where(present, 0, NEVER)[:, None, None].to(states.dtype)
        # Layers take turns with two sets of biases: work on pairs is the dearest part of training.
        biases = (8 * self.bias(pairs).permute(0, 3, 1, 2).contiguous() + absent).chunk(2, dim=1)
        for number, layer in enumerate(self.layers):
            states = layer(states, biases[number % 2])
        return torch.as_tensor(self.norm(states))


class Located(NamedTuple):
    """Logits, but for `clues`. `keys` and `anchors` end with a place for "none"."""

    kind: Tensor  # [B, Q, kinds]
    keys: Tensor  # [B, Q, POINTERS, N + 1]
    anchors: Tensor  # [B, Q, N + 1]
    direct: Tensor  # [B, Q, N]: the answer's words without an area, to measure what that step adds
    clues: Tensor  # [B, Q, N, CLUE]


def _with_none(logits: Tensor, none: Tensor) -> Tensor:
    return torch.cat([logits.float(), none.float()], dim=-1)


class AreaStep(nn.Module):
    """Names the kind of question, finds the printed key if there is one, and from it the answer's area."""

    def __init__(self) -> None:
        super().__init__()
        self.question_projector = nn.Sequential(nn.Dropout(0.2), mlp(2 * MEANING, WIDTH, WIDTH))
        self.kind, self.kind_embedding = nn.Linear(WIDTH, len(KINDS)), nn.Linear(len(KINDS), WIDTH)
        self.pair = nn.Sequential(nn.Linear(PAIR, PAIR), nn.ReLU())
        self.evidence = nn.Linear(MATCH_FEATURES + 4, CLUE)
        self.words, self.members = nn.Linear(WIDTH, 4 * CLUE), nn.Linear(WIDTH, CLUE)
        self.key_query, self.key = nn.Linear(WIDTH, 2 * CLUE), nn.Linear(CLUE, POINTERS)
        self.no_key = nn.Linear(WIDTH, POINTERS)
        self.summary = mlp((1 + POINTERS) * WIDTH + POINTERS, WIDTH, 2 * CLUE + 1)
        self.from_keys = nn.Linear(POINTERS * PAIR + MATCH_FEATURES + 4, CLUE)
        self.refine, self.anchor = nn.Linear(CLUE, CLUE), nn.Linear(CLUE, 2)
        self.from_anchor, self.anchor_query = (
            nn.Linear(2 * PAIR + CLUE, CLUE),
            nn.Linear(CLUE + WIDTH, 2 * CLUE),
        )
        self.growth = mlp(CLUE, CLUE // 2, 1)

    def forward(
        self,
        question: Tensor,
        matches: Tensor,
        meanings: Tensor,
        states: Tensor,
        geometry: Tensor,
        present: Tensor,
        pairs: Tensor | None = None,
    ) -> Located:
        """Training passes all `pairs`. Without them, only the likeliest keys are related to the page."""
        asked = self.question_projector(8 * question.flatten(2))
        kind = self.kind(asked)
        asked = asked + self.kind_embedding(kind.softmax(-1))
        likeness = torch.einsum("bqsm,bntm->bqnst", question, meanings).flatten(3)
        lead = likeness[..., :1] - (likeness[..., :1] * present[:, None, :, None]).amax(2, keepdim=True)
        evidence = torch.cat([matches.to(likeness.dtype), 2 * likeness[..., :3], 4 * lead], dim=-1)
        as_key, key_gate, as_answer, answer_gate = self.words(states)[:, None].chunk(4, dim=-1)
        absent = torch.where(present, 0, NEVER)[:, None]

        shift, gate = self.key_query(asked)[:, :, None].chunk(2, dim=-1)
        keys = 4 * self.key(relu(torch.addcmul(self.evidence(evidence) + as_key + shift, key_gate, gate)))
        keys = _with_none(keys.transpose(2, 3) + absent[:, :, None], self.no_key(asked)[..., None])
        weights = keys.softmax(-1)
        pointed = weights[..., :-1].flatten(1, 2)
        key_states = (pointed @ states).unflatten(1, (-1, POINTERS)).flatten(2)
        summary = self.summary(torch.cat([asked, key_states, weights[..., -1]], dim=-1))
        if pairs is None:
            likeliest = pointed[0].sum(0).argsort(descending=True)[:_LIKELIEST_KEYS]
            pointed, pairs = pointed[..., likeliest], relations(geometry[:, likeliest], geometry)
        seen = (pointed @ self.pair(pairs).flatten(2)).unflatten(1, (-1, POINTERS)).unflatten(3, (-1, PAIR))

        shift, gate = summary[:, :, None, 1:].chunk(2, dim=-1)
        placed = self.from_keys(torch.cat([*seen.unbind(2), evidence], dim=-1))
        clues = relu(self.refine(relu(torch.addcmul(placed + as_answer + shift, answer_gate, gate))))
        anchors, direct = (4 * self.anchor(clues)).unbind(-1)
        return Located(kind, keys, _with_none(anchors + absent, 4 * summary[..., :1]), direct, clues)

    def grow(self, clues: Tensor, states: Tensor, geometry: Tensor, anchor: Tensor) -> tuple[Tensor, Tensor]:
        """Logits of each word lying in the area that starts at `anchor` [B, Q], and clues for the answer."""
        pages = torch.arange(states.shape[0])[:, None]
        at_anchor = clues.gather(2, anchor[..., None, None].expand(-1, -1, 1, CLUE))[:, :, 0]
        query = self.anchor_query(torch.cat([at_anchor, states[pages, anchor].to(clues.dtype)], dim=-1))
        shift, gate = query[:, :, None].chunk(2, dim=-1)
        anchors = geometry[pages, anchor]
        both_ways = [relations(anchors, geometry), relations(geometry, anchors).transpose(1, 2)]
        placed = self.from_anchor(torch.cat([clues, *both_ways], dim=-1))
        members = self.members(states)[:, None]
        clues = relu(torch.addcmul(placed + shift + members, members, gate))
        return 4 * self.growth(clues)[..., 0], clues


class AnswerStep(nn.Module):
    """Picks the answer's words, given which words the area holds."""

    def __init__(self) -> None:
        super().__init__()
        self.word, self.area = nn.Linear(CLUE, CLUE // 2), nn.Linear(CLUE + 1, CLUE // 2)
        self.out = nn.Linear(CLUE // 2, 1)

    def forward(self, clues: Tensor, inside: Tensor) -> Tensor:
        weights = inside[:, :, None].to(clues.dtype)
        count = weights.sum(-1, keepdim=True).clamp(min=1)
        area = self.area(torch.cat([weights @ clues / count, count.log()], dim=-1))
        return torch.as_tensor(4 * self.out(relu(self.word(clues) + area))[..., 0])


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.page, self.area, self.answer = PageEncoder(), AreaStep(), AnswerStep()
