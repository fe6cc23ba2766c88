"""The net whose features FID, density and coverage compare: FIDNetV3, changed to learn in seconds."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence
from tqdm import trange

from odl_sdk.evaluation.boxes import Boxes, Floats, positions

_HEADS = 4
_LAYERS = 4
_NOISE = 0.05
_BATCH_PAGES = 32
_BATCH_ELEMENTS = 256
_LEARNING_RATE = 1e-3
_FREQUENCIES = torch.tensor([3.0, 6.0, 12.0, 24.0, 48.0])
_PADDING = -1


def _transformer(width: int) -> nn.TransformerEncoder:
    layer = nn.TransformerEncoderLayer(width, _HEADS, max(width // 2, 64), dropout=0.0, batch_first=True)
    return nn.TransformerEncoder(layer, _LAYERS, enable_nested_tensor=False)


def _waves(boxes: Tensor) -> Tensor:
    """Sines of edges and sizes. With the four plain numbers, a short training learns no geometry."""
    centres, sizes = boxes.chunk(2, dim=-1)
    measures = torch.cat([centres - sizes / 2, centres + sizes / 2, sizes], dim=-1)
    angles = (measures[..., None] * _FREQUENCIES).flatten(-2)
    return 3 * torch.cat([angles.sin(), angles.cos()], dim=-1)


class FeatureNet(nn.Module):
    """Learns to tell noisy pages from clean ones, and to rebuild a page from its feature."""

    def __init__(self, categories: Sequence[str], longest: int, width: int) -> None:
        super().__init__()
        # Code 0 stands for any category that the training pages lack.
        self._codes = {category: code for code, category in enumerate(categories, 1)}
        self.label_in = nn.Embedding(len(categories) + 1, width)
        self.box_in = nn.Linear(12 * len(_FREQUENCIES), width)
        self.element_in = nn.Linear(2 * width, width)
        self.summary = nn.Parameter(torch.randn(1, 1, width))
        self.encoder = _transformer(width)
        self.is_clean = nn.Linear(width, 1)
        self.places = nn.Parameter(torch.rand(1, longest, width))
        self.place_in = nn.Linear(2 * width, width)
        self.decoder = _transformer(width)
        self.label_out = nn.Linear(width, len(categories) + 1)
        self.box_out = nn.Linear(width, 4)

    @classmethod
    def trained_on(cls, pages: Sequence[Boxes], steps: int, width: int) -> "FeatureNet":
        """The same pages and settings give the same net, so that scores compare between runs."""
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            net = cls(
                sorted({label for page in pages for label in page.multiset}), max(map(len, pages)), width
            )
            net._fit(sorted(pages, key=len), steps)
        return net.eval()

    def _fit(self, by_length: Sequence[Boxes], steps: int) -> None:
        optimiser = torch.optim.Adam(self.parameters(), _LEARNING_RATE, fused=True)
        rng = np.random.default_rng(0)
        for _ in trange(steps, desc="feature net", leave=False, disable=None):
            # Pages of about one length, so that little is spent on padding.
            centre = int(rng.integers(len(by_length)))
            size = int(np.clip(_BATCH_ELEMENTS // len(by_length[centre]), 4, _BATCH_PAGES))
            near = centre + rng.integers(-len(by_length) // 20 - 1, len(by_length) // 20 + 2, size)
            batch = [by_length[index] for index in near.clip(0, len(by_length) - 1)]
            optimiser.zero_grad()
            self._loss(*self._tensors(batch)).backward()
            optimiser.step()

    def _tensors(self, pages: Sequence[Boxes]) -> tuple[Tensor, Tensor]:
        """Padded labels and (cx, cy, w, h), each page sorted from the top left."""
        labels, boxes = [], []
        for page in pages:
            order = np.lexsort((page.edges[:, 0], page.edges[:, 1]))
            codes = [self._codes.get(label, 0) for label in page.labels[order].tolist()]
            labels.append(torch.tensor(codes, dtype=torch.long))
            boxes.append(torch.from_numpy(page.edges[order]))
        starts, ends = pad_sequence(boxes, batch_first=True).float().chunk(2, dim=-1)
        padded = pad_sequence(labels, batch_first=True, padding_value=_PADDING)
        return padded, torch.cat([(starts + ends) / 2, ends - starts], dim=-1)

    def forward(self, labels: Tensor, boxes: Tensor) -> Tensor:
        parts = torch.cat([self.box_in(_waves(boxes)), self.label_in(labels.clamp(min=0))], dim=-1)
        tokens = torch.cat([self.summary.expand(len(labels), 1, -1), self.element_in(parts).relu()], dim=1)
        encoded: Tensor = self.encoder(
            tokens, src_key_padding_mask=functional.pad(labels == _PADDING, (1, 0))
        )
        return encoded[:, 0]

    def _loss(self, labels: Tensor, boxes: Tensor) -> Tensor:
        # Each page comes both clean and noisy, so that only the noise tells the two classes apart.
        labels, boxes = labels.repeat_interleave(2, dim=0), boxes.repeat_interleave(2, dim=0)
        is_noisy = (torch.arange(len(labels)) % 2).float()
        boxes = boxes + _NOISE * is_noisy[:, None, None] * torch.randn_like(boxes)
        features = self(labels, boxes)
        pairs = torch.broadcast_tensors(features[:, None], self.places[:, : labels.shape[1]])
        present = labels != _PADDING
        tokens = self.place_in(torch.cat(pairs, dim=-1)).relu()
        rebuilt = self.decoder(tokens, src_key_padding_mask=~present)[present]
        return (
            functional.binary_cross_entropy_with_logits(self.is_clean(features)[:, 0], 1 - is_noisy)
            + functional.cross_entropy(self.label_out(rebuilt), labels[present])
            + 10 * functional.mse_loss(self.box_out(rebuilt).sigmoid(), boxes[present])
        )

    @torch.inference_mode()
    def accuracy(self, pages: Sequence[Boxes]) -> float:
        """How often it tells these pages from noisy copies. Near 0.5, its features say little."""
        hits = 0
        noise = torch.Generator().manual_seed(0)
        for start in range(0, len(pages), _BATCH_PAGES):
            labels, boxes = self._tensors(pages[start : start + _BATCH_PAGES])
            noisy = boxes + _NOISE * torch.randn(boxes.shape, generator=noise)
            hits += int((self.is_clean(self(labels, boxes)) > 0).sum())
            hits += int((self.is_clean(self(labels, noisy)) <= 0).sum())
        return hits / (2 * len(pages))

    @torch.inference_mode()
    def features(self, pages: Sequence[Boxes]) -> Floats:
        rows = np.empty((len(pages), self.summary.shape[-1]))
        for indices in positions(map(len, pages)).values():
            for start in range(0, len(indices), _BATCH_PAGES):
                some = indices[start : start + _BATCH_PAGES]
                rows[some] = self(*self._tensors([pages[index] for index in some])).numpy()
        return rows
