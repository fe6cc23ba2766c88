"""Where a call's time goes: the network, the rest of the C++ decoder, or Python."""

import time
from functools import partial

from odl_sdk import _core
from odl_sdk.benchmark.timing import Settings, Times, milliseconds, table
from odl_sdk.benchmark.workloads import ONE_CORE
from odl_sdk.generator import Generator


class _TimedGenerator(Generator):
    """A one-thread generator that adds up its time in the core, and in the engine within that."""

    def __init__(self, like: Generator) -> None:
        super().__init__(like.folder, device=like.device, threads=1)
        self.engine = _core.TimedEngine(self._engines.make())
        self.core_seconds = 0.0

    def _work(self, batch: _core.Batch, rows: int) -> None:
        start = time.perf_counter()
        batch.work(self.engine, rows)
        self.core_seconds += time.perf_counter() - start


def report(settings: Settings) -> str:
    rows = []
    for workload in ONE_CORE:
        generator, times = _TimedGenerator(settings.generator), Times()
        times.add(partial(workload.run, generator), settings.effort, time.perf_counter)
        whole, core, engine = sum(times.seconds), generator.core_seconds, generator.engine.seconds
        parts = {"Engine": engine, "Masks, sampling and search": core - engine, "Python": whole - core}
        shares = {
            name: f"{milliseconds(seconds / len(times.seconds))} ms, {seconds / whole:.0%}"
            for name, seconds in parts.items()
        }
        rows.append({"Job": workload.name, "Mean ms": milliseconds(times.mean), **shares})
    return table(rows, 1)
