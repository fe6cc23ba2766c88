"""The optimisation loop that both stages share."""

import sys
from collections import Counter
from collections.abc import Iterator

import torch
from torch import nn
from tqdm import tqdm

from odl_sdk.training.reading.examples import Batch

_RATE, _WARM_UP, _REPORT_EVERY = 3e-3, 40, 250


def fit(task: nn.Module, batches: Iterator[Batch], steps: int, name: str) -> None:
    """Lowers the sum of the losses that `task` returns: by Muon for the large matrices, else by Adam."""
    matrices = [p for p in task.parameters() if p.ndim == 2 and min(p.shape) >= 48]
    others = [p for p in task.parameters() if p.ndim != 2 or min(p.shape) < 48]
    optimisers = [
        torch.optim.Muon(matrices, _RATE, weight_decay=0.05, momentum=0.9, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, _RATE, betas=(0.9, 0.98), weight_decay=0, fused=True),
    ]
    # Without the instructions for it, bfloat16 is many times slower than float32.
    half = bool(torch.cpu._is_avx512_bf16_supported())
    recent = Counter[str]()
    task.train()
    for step in tqdm(range(steps), name, disable=None):
        batch = next(batches)
        if not half:
            batch = {
                key: values.float() if values.is_floating_point() else values for key, values in batch.items()
            }
        with torch.autocast("cpu", torch.bfloat16, enabled=half):
            losses = task(batch)
        torch.stack([loss.float() for loss in losses.values()]).sum().backward()
        nn.utils.clip_grad_norm_(task.parameters(), 1, foreach=True)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = _RATE * min((step + 1) / _WARM_UP, 1, (1 - step / steps) / 0.7)
            optimiser.step()
            optimiser.zero_grad()
        recent.update({key: loss.item() / _REPORT_EVERY for key, loss in losses.items()})
        if (step + 1) % _REPORT_EVERY == 0:
            tqdm.write(
                f"{name} {step + 1}: " + ", ".join(f"{key} {loss:.3f}" for key, loss in recent.items()),
                sys.stderr,
            )
            recent.clear()
    task.eval()
