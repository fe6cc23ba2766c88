"""What an evaluation measures, and on which pages."""

from collections.abc import Sequence
from dataclasses import dataclass

from odl_sdk.errors import DataError, unknown_name
from odl_sdk.evaluation.tasks import TASKS

METRICS = ("detection", "copies", "iou", "miou", "fid", "density", "coverage", "mmd", "alignment", "overlap")
BASELINES = ("real", "sample", "reuse", "noisy")
MOST_ELEMENTS = 1000


@dataclass(frozen=True, kw_only=True)
class Settings:
    """No `types` or `sources` means all. A type may be narrowed to one source: "academic/publaynet_val"."""

    types: Sequence[str] = ()
    sources: Sequence[str] = ()
    tasks: Sequence[str] = TASKS
    metrics: Sequence[str] = METRICS
    baselines: Sequence[str] = BASELINES
    limit: int | None = None
    seed: int = 0
    # Training pages that can be copied, but are too crude to stand for real ones.
    coarse_sources: Sequence[str] = ("publaynet_train128",)
    fid_steps: int = 250
    fid_width: int = 64
    mmd_pages: int = 100

    def __post_init__(self) -> None:
        for kind, valid in {"task": TASKS, "metric": METRICS, "baseline": BASELINES}.items():
            for name in getattr(self, f"{kind}s"):
                if name not in valid:
                    raise DataError(unknown_name(kind, name, valid))
        for name, least in {"limit": 1, "seed": 0, "fid_steps": 1, "fid_width": 4, "mmd_pages": 2}.items():
            if (value := getattr(self, name)) is not None and value < least:
                raise DataError(f"{name} must be at least {least}, not {value}")
        if self.fid_width % 4 or self.fid_width > 1024:
            raise DataError(f"fid_width must be a multiple of 4 up to 1024, not {self.fid_width}")
