"""The training loop: seeded, resumable, on one or many processes, keeping the best averaged weights."""

import copy
import math
import os
import pickle
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch.distributed as dist
from tqdm import tqdm

from odl_sdk.errors import DataError, ModelError
from odl_sdk.files import replacing
from odl_sdk.training.batches import Source, training_batch
from odl_sdk.training.muon import FloatMuon
from odl_sdk.training.network import Network, Tables


@dataclass(frozen=True)
class Schedule:
    steps: int
    learning_rate: float = 3e-3
    positions: int = 1536  # in a batch, over all processes
    check_every: int = 250
    patience: int | None = None  # checks without a better score before stopping; None keeps the last weights
    seed: int = 0
    blend: int | None = None  # a check whose weights are averaged with the kept ones, which memorise more

    def rate(self, step: int) -> float:
        """A short warm-up, a plateau, and a linear fall over the last half."""
        return self.learning_rate * min((step + 1) / 40, 1.0, 0.02 + 2 * (1 - step / self.steps))


def join_processes() -> tuple[torch.device, int, int]:
    """This process's device, its rank and the number of processes that torchrun or accelerate started."""
    gpu = torch.cuda.is_available()
    device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0))) if gpu else torch.device("cpu")
    if gpu:
        torch.cuda.set_device(device)
    if int(os.environ.get("WORLD_SIZE", 1)) > 1 and not dist.is_initialized():
        dist.init_process_group("nccl" if gpu else "gloo")
    return (device, dist.get_rank(), dist.get_world_size()) if dist.is_initialized() else (device, 0, 1)


def _has_bfloat16(device: torch.device) -> bool:
    cuda = device.type == "cuda"
    return torch.cuda.is_bf16_supported(False) if cuda else torch.cpu._is_avx512_bf16_supported()


def mixed_precision(device: torch.device) -> torch.autocast:
    """bfloat16 where the hardware has it; emulated, it is many times slower than float32."""
    return torch.autocast(device.type, torch.bfloat16, enabled=_has_bfloat16(device))


def moved_to(batch: Tables, device: torch.device) -> Tables:
    return {name: tensor.to(device) for name, tensor in batch.items()}


@torch.no_grad()
def nats_per_element(network: Network, batches: Sequence[Tables]) -> float:
    """The negative log-likelihood of the boxes alone, which compares across vocabularies."""
    device = next(network.parameters()).device
    total = sum(network(moved_to(batch, device))[2:].sum().item() for batch in batches)
    return float(total / sum(len(batch["picks"]) - len(batch["lengths"]) for batch in batches))


def _likelihood(network: Network, batch: Tables, step: int, rng: np.random.Generator) -> torch.Tensor:
    loss: torch.Tensor = network(batch).sum() / len(batch["picks"])
    return loss


def _optimisers(network: Network, device: torch.device) -> list[torch.optim.Optimizer]:
    """Muon for the hidden matrices, AdamW for the rest."""
    named = {name: p for name, p in network.named_parameters() if p.requires_grad}
    hidden = [
        n for n in named if n.endswith(("proj.weight", "first.weight", "second.weight", "spec_out.weight"))
    ]
    sharp = [n for n in named if n.endswith("table.weight")]  # decays fast, or it would memorise pages
    rest = [n for n in named if n not in hidden + sharp]
    groups = [
        {"params": [named[n] for n in sharp], "weight_decay": 0.3},
        {"params": [named[n] for n in rest], "weight_decay": 0.02},
    ]
    muon = torch.optim.Muon if _has_bfloat16(device) else FloatMuon
    return [
        muon([named[n] for n in hidden], weight_decay=0.15, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True),
    ]


def _share_gradients(parameters: Sequence[torch.nn.Parameter], processes: int) -> None:
    gradients = [p.grad for p in parameters if p.grad is not None]
    flat = torch.cat([gradient.flatten() for gradient in gradients])
    dist.all_reduce(flat)
    for gradient, total in zip(gradients, flat.split([g.numel() for g in gradients]), strict=True):
        gradient.copy_(total.view_as(gradient) / processes)


def _read_state(state_file: Path) -> Any:
    try:
        return torch.load(state_file, map_location="cpu", weights_only=True)
    except (RuntimeError, EOFError, KeyError, OSError, pickle.UnpicklingError) as error:
        raise DataError(f"{state_file} is damaged; remove it to train that stage again") from error


def steps_taken(state_file: Path) -> tuple[int, int]:
    """The step whose weights `fit` kept, and the step at which it stopped."""
    progress = _read_state(state_file)["progress"]
    return progress["best_step"], progress["step"]


def fit(
    network: Network,
    sources: Sequence[Source],
    validation: Mapping[str, Sequence[Tables]],
    schedule: Schedule,
    state_file: Path,
    on_check: Callable[[Network], None] = lambda average: None,
    *,
    late_sources: Sequence[Source] = (),
    objective: Callable[[Network, Tables, int, np.random.Generator], torch.Tensor] = _likelihood,
) -> Network:
    """Trains `network` and returns its averaged weights. An existing `state_file` is resumed from.

    After each check, the first process calls `on_check` with the averaged weights so far.
    `late_sources` take over for the last half, while the learning rate falls.
    `objective` gives the loss of each step, from its batch of real pages, its number and random numbers.
    """
    device, rank, processes = join_processes()
    network.to(device).train()
    average, optimisers = copy.deepcopy(network).eval(), _optimisers(network, device)
    parts: list[Any] = [network, average, *optimisers]
    progress: dict[str, Any] = {"step": 0, "best": math.inf, "stale": 0, "weights": None}
    saved = [_read_state(state_file) if rank == 0 and state_file.exists() else None]
    if processes > 1:
        dist.broadcast_object_list(saved)
    if saved[0]:
        progress = saved[0]["progress"]
        for part, state in zip(parts, saved[0]["parts"], strict=True):
            part.load_state_dict(state)

    parameters = list(network.parameters())
    bar = tqdm(total=schedule.steps, initial=progress["step"], unit="step", disable=rank > 0 or None)
    for step in range(progress["step"], schedule.steps):
        if progress["stale"] == schedule.patience:
            break
        rng = np.random.default_rng([schedule.seed, step, rank])
        torch.manual_seed(rng.integers(2**62))
        drawn_from = late_sources if late_sources and 2 * step >= schedule.steps else sources
        batch = moved_to(
            training_batch(drawn_from, network.config, schedule.positions // processes, rng), device
        )
        with mixed_precision(device):
            loss = objective(network, batch, step, rng)
        loss.backward()
        if processes > 1:
            _share_gradients(parameters, processes)
        torch.nn.utils.clip_grad_norm_(parameters, 2.0, foreach=True)
        for optimiser in optimisers:
            for group in optimiser.param_groups:
                group["lr"] = schedule.rate(step)
            optimiser.step()
            optimiser.zero_grad()
        with torch.no_grad():
            torch._foreach_lerp_(list(average.parameters()), list(parameters), max(10 / (step + 10), 0.004))
        bar.update()

        if (step + 1) % schedule.check_every == 0 or step + 1 == schedule.steps:
            with mixed_precision(device):
                scores = [{name: nats_per_element(average, batches) for name, batches in validation.items()}]
            if processes > 1:
                dist.broadcast_object_list(scores)  # all must stop at the same step
            score = sum(scores[0].values())
            if not math.isfinite(score):
                raise ModelError(f"training diverged by step {step + 1}; lower the learning rate")
            progress.update(step=step + 1, stale=progress["stale"] + 1)
            if score < progress["best"] or schedule.patience is None:
                progress.update(
                    best=score, best_step=step + 1, stale=0, weights=copy.deepcopy(average.state_dict())
                )
            if step + 1 == schedule.blend:
                progress["blend"] = copy.deepcopy(average.state_dict())
            if rank == 0:
                report = ", ".join(f"{name} {nats:.2f}" for name, nats in scores[0].items())
                bar.write(f"step {step + 1}: held-out nats per element: {report}", sys.stderr)
                with replacing(state_file) as scratch:
                    torch.save(
                        {"progress": progress, "parts": [part.state_dict() for part in parts]}, scratch
                    )
                on_check(average)
    bar.close()
    kept, earlier = progress["weights"], progress.get("blend", progress["weights"])
    average.load_state_dict({name: (kept[name].cpu() + earlier[name].cpu()) / 2 for name in kept})
    return average.cpu()
