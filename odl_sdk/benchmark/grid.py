"""Every task and mixed constraints, at several sizes, through each way in."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from tqdm import tqdm

from odl_sdk.benchmark.timing import Settings, Times, figure, milliseconds, table
from odl_sdk.benchmark.workloads import plain_request
from odl_sdk.constraints import MAX_ELEMENTS
from odl_sdk.errors import OdlError, UnsatisfiableError
from odl_sdk.evaluation.mixtures import mixed_request
from odl_sdk.evaluation.tasks import PAPER_NAMES, Request, request_for
from odl_sdk.generator import Generator
from odl_sdk.geometry import trimmed
from odl_sdk.layout import Layout
from odl_sdk.pages import Page, read_pages

SIZES = (5, 25, 75, 256)
_KINDS = {"plain": "Count only", **PAPER_NAMES, "mixed": "Mixed"}
_ROUNDS, _TURN = 4, 0.15  # a turn is in seconds
_BATCH = 64


@dataclass
class _Cell:
    generator: Generator
    requests: list[Request]
    times: Times = field(default_factory=Times)
    failures: int = 0

    def generate(self, run: int) -> None:
        try:
            self.generator.generate(self.requests[run % len(self.requests)], seed=run)
        except UnsatisfiableError:
            self.failures += 1

    def batch_rate(self, settings: Settings) -> float:
        """Requests a second. A batch is as large as its time allows, so that slow cells end too."""
        size = min(_BATCH, max(2, round(_ROUNDS * _TURN * settings.effort / self.times.mean)))
        requests, times = (self.requests * size)[:size], Times()

        def run(seed: int) -> None:
            self.generator.generate_batch(requests, errors="return", seed=seed)

        times.add(run, _TURN * settings.effort, settings.clock())
        return size / times.mean

    def command_seconds(self) -> float:
        """A whole `odl generate` process, on the first request."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "request.json")
            path.write_text(json.dumps(self.requests[0]))
            command = [sys.executable, "-P", "-m", "odl_sdk", "generate", str(path), "--seed", "0"]
            command += ["--model", str(self.generator.folder), "--device", self.generator.device]
            start = time.perf_counter()
            process = subprocess.run(command, capture_output=True, text=True)
        if process.returncode not in (0, 3):
            raise OdlError(f"odl generate failed: {process.stderr.strip()}")
        return time.perf_counter() - start


def _witnesses(generator: Generator, real: Sequence[Page], size: int, count: int) -> tuple[list[Page], str]:
    """Pages that prove the requests feasible, and their source: real ones near `size`, else our own."""
    near = [page for page in real if abs(len(page.elements) - size) <= 0.1 * size]
    if len(near) >= 5:
        return [near[index] for index in np.random.default_rng(0).permutation(len(near))[:count]], "real"
    requests = [plain_request(generator, size, index) for index in range(count)]
    layouts = generator.generate_batch(requests, errors="return", seed=0)
    return [Page.from_layout(layout, "") for layout in layouts if isinstance(layout, Layout)], "generated"


def _request(kind: str, page: Page, rng: np.random.Generator) -> Request:
    if kind == "plain":
        return {"doc_type": page.doc_type, "count": len(page.elements)}
    if kind != "mixed":
        return request_for(page, kind, rng)
    # A mixture may add a background and two pinned boxes, which must fit under the limit.
    return mixed_request(replace(page, elements=page.elements[: MAX_ELEMENTS - 3]), rng)


def report(settings: Settings, sizes: Sequence[int] = SIZES) -> str:
    generator = settings.with_threads(1)
    known = generator.config
    real = [
        trimmed(page)
        for page in read_pages(*settings.pages)
        if page.doc_type in known.doc_types and all(e.category in known.categories for e in page.elements)
    ]
    real = [page for page in real if len(page.elements) <= MAX_ELEMENTS]
    rows, rng = [], np.random.default_rng(0)
    for size in tqdm(sizes, "tasks", disable=None, leave=False):
        count = max(2, round(min(1, settings.effort) * min(100, 2500 / size)))
        pages, source = _witnesses(generator, real, size, count)
        if not pages:
            raise OdlError(f"the model made no page of {size} elements to take requests from")
        cells = {kind: _Cell(generator, [_request(kind, page, rng) for page in pages]) for kind in _KINDS}
        for cell in list(cells.values()) * max(1, round(_ROUNDS * settings.effort)):
            cell.times.add(cell.generate, _TURN * min(1, settings.effort), settings.clock())
        for kind, cell in cells.items():
            times, plain = cell.times, cells["plain"].times
            rows.append(
                {
                    "Elements": f"{size}, {source}",
                    "Request": _KINDS[kind],
                    "p50 ms": milliseconds(times.percentile(50)),
                    "p99 ms": milliseconds(times.percentile(99)),
                    "p50 ratio": f"{times.percentile(50) / plain.percentile(50):.1f}",
                    "p99 ratio": f"{times.percentile(99) / plain.percentile(50):.1f}",
                    "Answered": f"{1 - cell.failures / len(times.seconds):.1%}",
                    "Runs": str(len(times.seconds)),
                    "Batch pages/s": figure(cell.batch_rate(settings)),
                    "Command ms": milliseconds(cell.command_seconds()),
                }
            )
    return (
        f"{table(rows, 2)}\n\nOne core. Each request is made from a real or generated page that meets it. "
        'Times include the requests that failed. Both ratios are to the p50 of "Count only" at that size.'
    )
