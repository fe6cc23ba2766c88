"""Muon for hardware without bfloat16."""

from typing import Any

import torch
from torch import Tensor


def _orthogonalised(update: Tensor, group: dict[str, Any]) -> Tensor:
    a, b, c = group["ns_coefficients"]
    tall = update.size(0) > update.size(1)
    wide: Tensor = (update.T if tall else update) / update.norm().clamp(min=group["eps"])
    for _ in range(group["ns_steps"]):
        gram = wide @ wide.T
        wide = torch.addmm(wide, torch.addmm(gram, gram, gram, beta=b, alpha=c), wide, beta=a)
    return wide.T if tall else wide


class FloatMuon(torch.optim.Muon):
    """torch's Muon, with Nesterov momentum and `match_rms_adamw`, but in float32. Their states are alike.

    torch's always multiplies in bfloat16, which takes seconds a step where that is emulated.
    """

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for weight in group["params"]:
                momentum = self.state[weight].setdefault("momentum_buffer", torch.zeros_like(weight))
                momentum.lerp_(weight.grad, 1 - group["momentum"])
                update = _orthogonalised(weight.grad.lerp(momentum, group["momentum"]), group)
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                weight.add_(update, alpha=-group["lr"] * 0.2 * max(weight.shape) ** 0.5)
