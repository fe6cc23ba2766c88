"""The choices of a training run. `--help` reads their defaults here, so this imports nothing heavy."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from odl_sdk.errors import DataError


@dataclass(frozen=True, kw_only=True)
class Options:
    start: str | None = None  # the model to fine-tune, by default the shipped one
    scratch: bool = False
    parents: Mapping[str, str] = field(default_factory=dict)
    steps: int | None = None  # at most; by default it grows with the pages
    batch: int = 768  # positions, over all processes
    learning_rate: float | None = None
    replay: float = 0.25  # the share of pages that the starting model makes of its other types
    augment: float = 0.2
    seed: int = 0

    def __post_init__(self) -> None:
        limits = {
            "steps": (2 if self.scratch else 1, 10**8),
            "batch": (16, 65536),
            "learning_rate": (1e-7, 1),
            "replay": (0, 0.9),
            "augment": (0, 1),
            "seed": (0, 2**53 - 1),
        }
        for name, (least, most) in limits.items():
            if (value := getattr(self, name)) is not None and not least <= value <= most:
                raise DataError(f"--{name.replace('_', '-')} must be from {least} to {most}, not {value}")
        if self.scratch and self.start is not None:
            raise DataError("--scratch starts from no model, so it cannot go with --from")

    def steps_for(self, pages: int) -> int:
        fine_tuning = 50 * max(math.ceil(pages**0.6 / 6), 2)  # 200 steps for 200 pages, 2,100 for 10,000
        return self.steps or min(fine_tuning * (6 if self.scratch else 1), 30000)

    @property
    def rate(self) -> float:
        return self.learning_rate or (3e-3 if self.scratch else 1.5e-3)
