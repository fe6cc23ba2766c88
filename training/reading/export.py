"""Writes a network as the three ONNX graphs that `odl_sdk.reading` runs."""

from pathlib import Path

import torch
from torch import Tensor, nn

from odl_sdk.files import replacing
from odl_sdk.reading.encoder import MEANING
from odl_sdk.reading.features import GEOMETRY, WORD_FEATURES
from odl_sdk.reading.matching import MATCH_FEATURES
from odl_sdk.training.reading.network import CLUE, NEVER, WIDTH, Network, relations

_WORDS = 37  # a length that no other axis has marks the axes whose length varies


class _Page(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.page = network.page

    def forward(self, meanings: Tensor, features: Tensor, geometry: Tensor) -> Tensor:
        present = torch.ones_like(geometry[..., 0], dtype=torch.bool)
        return torch.as_tensor(self.page(meanings, features, relations(geometry, geometry), present))


class _Area(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.area = network.area

    def forward(
        self,
        question: Tensor,
        matches: Tensor,
        meanings: Tensor,
        states: Tensor,
        geometry: Tensor,
        allowed: Tensor,
    ) -> tuple[Tensor, ...]:
        located = self.area(question, matches, meanings, states, geometry, torch.ones_like(allowed))
        anchors = located.anchors[..., :-1] + torch.where(allowed, 0, NEVER)
        growth, clues = self.area.grow(located.clues, states, geometry, anchors.argmax(-1))
        anchors = torch.cat([anchors, located.anchors[..., -1:]], dim=-1)
        return located.kind, located.keys.softmax(-1), anchors, growth, clues, located.direct


def _write(graph: nn.Module, path: Path, **inputs: Tensor) -> None:
    words = torch.export.Dim("words")
    varying = {
        name: {x.shape.index(_WORDS): words} if _WORDS in x.shape else None for name, x in inputs.items()
    }
    program = torch.onnx.export(
        graph.eval(), kwargs=inputs, dynamic_shapes=varying, dynamo=True, verbose=False
    )
    assert program is not None
    for node in program.model.graph:
        node.metadata_props.clear()  # stack traces, with this machine's paths
    with replacing(path) as scratch:
        program.save(scratch, external_data=False)


def export(network: Network, folder: Path) -> None:
    page = {"meanings": torch.zeros(1, _WORDS, 2, MEANING), "geometry": torch.zeros(1, _WORDS, GEOMETRY)}
    _write(_Page(network), folder / "page.onnx", features=torch.zeros(1, _WORDS, WORD_FEATURES), **page)
    _write(
        _Area(network),
        folder / "area.onnx",
        question=torch.zeros(1, 1, 2, MEANING),
        matches=torch.zeros(1, 1, _WORDS, MATCH_FEATURES),
        states=torch.zeros(1, _WORDS, WIDTH),
        allowed=torch.ones(1, _WORDS, dtype=torch.bool),
        **page,
    )
    inside = torch.ones(1, 1, _WORDS, dtype=torch.bool)
    _write(network.answer, folder / "answer.onnx", clues=torch.zeros(1, 1, _WORDS, CLUE), inside=inside)
