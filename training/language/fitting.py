"""The language model's training loop: coarse categories first, then the pages' own. Seeded and resumable."""

import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
import torch.distributed as dist
from torch.nn.parallel import DistributedDataParallel
from tqdm import tqdm

from odl_sdk.engines.language_format import CAT_START
from odl_sdk.errors import ModelError
from odl_sdk.files import replacing
from odl_sdk.training.language.examples import NO_TARGET, Example, by_length, padded, training_batch
from odl_sdk.training.language.network import LanguageNetwork
from odl_sdk.training.loop import Schedule, join_processes, mixed_precision
from odl_sdk.training.sheet import Sheet

COARSE_SHARE = 0.25  # of the steps


@torch.no_grad()
def nats_per_element(network: LanguageNetwork, examples: Sequence[Example], positions: int) -> float:
    """The negative log-likelihood of the boxes alone."""
    device, nats = next(network.eval().parameters()).device, []
    for batch in by_length(examples, positions):
        ids, targets = padded(network.script, batch)
        with mixed_precision(device):
            nats.append(network(ids.to(device), targets.where(targets < CAT_START, NO_TARGET).to(device)))
    return 4 * torch.cat(nats).mean().item()


def fit(
    network: LanguageNetwork,
    by_type: Sequence[Sequence[Sheet]],
    held_out: Sequence[Example],
    schedule: Schedule,
    lora: bool,
    state_file: Path,
) -> None:
    """`schedule` scales each group's own learning rate. An existing `state_file` is resumed from."""
    device, rank, processes = join_processes()
    groups = network.choose_weights(lora)
    network.to(device)
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.0, fused=True)
    weights = {name: weight for name, weight in network.named_parameters() if weight.requires_grad}
    saved = [torch.load(state_file, map_location="cpu") if rank == 0 and state_file.exists() else None]
    if processes > 1:
        dist.broadcast_object_list(saved)
    done = 0
    if state := saved.pop():
        done = state["step"]
        network.load_state_dict(state.pop("weights"), strict=False)
        optimiser.load_state_dict(state.pop("optimiser"))
        print(f"resuming after step {done}", file=sys.stderr)

    shared = DistributedDataParallel(network) if processes > 1 else network
    for step in tqdm(range(done, schedule.steps), unit="step", disable=rank > 0 or None):
        rng = np.random.default_rng([schedule.seed, step, rank])
        torch.manual_seed(rng.integers(2**62))
        coarse = step < int(COARSE_SHARE * schedule.steps)
        batch = training_batch(network.script, by_type, schedule.positions, coarse, rng)
        with mixed_precision(device):
            loss = shared.train()(*(table.to(device) for table in padded(network.script, batch))).mean()
        loss.backward()
        if not torch.nn.utils.clip_grad_norm_(weights.values(), 1.0, foreach=True).isfinite():
            raise ModelError(f"training diverged at step {step + 1}")
        for group in optimiser.param_groups:
            group["lr"] = group["peak"] * schedule.rate(step)
        optimiser.step()
        optimiser.zero_grad()

        if rank == 0 and ((step + 1) % schedule.check_every == 0 or step + 1 == schedule.steps):
            with replacing(state_file) as scratch:
                torch.save(
                    {"step": step + 1, "weights": weights, "optimiser": optimiser.state_dict()}, scratch
                )
            nats = nats_per_element(network, held_out, schedule.positions)
            tqdm.write(f"step {step + 1}: held-out nats per element: {nats:.2f}", sys.stderr)
