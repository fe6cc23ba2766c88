"""Us beside general engines and the floor. Each has a process of its own, and they take turns."""

import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import cache
from multiprocessing import get_context

import psutil
from tqdm import tqdm

from odl_sdk.benchmark import peers
from odl_sdk.benchmark.timing import Settings, Times, figure, milliseconds, table
from odl_sdk.benchmark.workloads import ONE_CORE, TWO_CORES, Workload
from odl_sdk.engines.loading import why_missing
from odl_sdk.generator import Generator, available_cores

OURS, ONNX, FLOOR = "odl_sdk", "odl_sdk, ONNX Runtime int8", "Floor"
CTRANSLATE2, TRANSFORMERS = "CTranslate2 int8", "transformers generate"
_ROUNDS, _TURN = 8, 0.2  # a turn is in seconds

Runner = Callable[[Workload, int], object]
_settings: Settings  # of a contender's process


def _enter(name: str, settings: Settings) -> None:
    global _settings
    _settings = settings
    if name == CTRANSLATE2:  # it would load these for its converters, and be charged for their memory
        sys.modules.update(torch=None, transformers=None)  # type: ignore[call-overload]


@cache
def _runner(name: str, threads: int) -> Runner:
    ours = _settings.generator
    if name == FLOOR:
        # Searching for an absent byte is the C library's fastest way to read memory.
        weights = b"\1" * ours.parameters
        return lambda workload, _: [weights.find(0) for _ in range(workload.elements)]
    if name in (CTRANSLATE2, TRANSFORMERS):
        shape = peers.PeerShape.like(ours.config)
        is_torch = name == TRANSFORMERS
        write = peers.transformers_writer(shape) if is_torch else peers.ctranslate2_writer(shape, threads)
        return lambda workload, _: write(workload.pages, workload.elements)
    generator = Generator(ours.folder, device="onnx" if name == ONNX else ours.device, threads=threads)
    return lambda workload, seed: workload.run(generator, seed)


def _take_turn(name: str, workload: Workload, times: Times) -> tuple[Times, int]:
    """Adds to `times`, and reads the process's resident bytes."""
    run = _runner(name, workload.threads)
    if not times.seconds:
        run(workload, 0)
    budget = _TURN * min(1, _settings.effort)
    times.add(lambda seed: run(workload, seed), budget, _settings.clock(workload.threads))
    return times, psutil.Process().memory_info().rss


def _takes_part(name: str, workload: Workload) -> bool:
    """A batch shares one pass over the weights. torch's threads spin for minutes if a core is busy."""
    return {FLOOR: workload.pages == 1, TRANSFORMERS: workload.threads == 1}.get(name, True)


def report(settings: Settings) -> str:
    no_onnx = why_missing("onnx", settings.generator.folder)
    names = [OURS, *[ONNX] * (not no_onnx), CTRANSLATE2, TRANSFORMERS, FLOOR]
    workloads = [*ONE_CORE, *[TWO_CORES] * (available_cores() > 1)]
    times = {(w, name): Times() for w in workloads for name in names if _takes_part(name, w)}
    memory: dict[tuple[Workload, str], int] = {}
    with ExitStack() as stack:
        processes = {
            name: stack.enter_context(ProcessPoolExecutor(1, get_context("spawn"), _enter, (name, settings)))
            for name in names
        }
        turns = list(times) * max(1, round(_ROUNDS * settings.effort))
        for key in tqdm(turns, "engines", disable=None, leave=False):
            workload, name = key
            times[key], resident = processes[name].submit(_take_turn, name, workload, times[key]).result()
            memory.setdefault(key, resident)

    rows = [
        {
            "Job": workload.name,
            "Engine": name,
            "p50 ms": milliseconds(taken.percentile(50)),
            "p99 ms": milliseconds(taken.percentile(99)),
            "Pages/s": figure(workload.pages / taken.mean),
            "Times CTranslate2": figure(times[workload, CTRANSLATE2].percentile(50) / taken.percentile(50)),
            "MiB": "" if name == FLOOR else f"{memory[workload, name] / 2**20:.0f}",
            "Runs": str(len(taken.seconds)),
        }
        for (workload, name), taken in times.items()
    ]
    shape = peers.PeerShape.like(settings.generator.config)
    notes = (
        f"The general engines sample {peers.TOKENS_PER_ELEMENT} tokens an element, unmasked, from a decoder "
        f"of {shape.weights:,} random weights ({shape.layers} layers of width {shape.width}). The floor "
        "reads our weights, a byte each, once an element. Ratios are of p50; memory is the resident process."
    )
    if TWO_CORES in workloads:
        one, two = (times[workload, OURS].percentile(50) for workload in (ONE_CORE[-1], TWO_CORES))
        notes += f" Two cores give us {one / two:.2f} times one."
    if no_onnx:
        notes += f" Our ONNX Runtime path is left out: {no_onnx}."
    return f"{table(rows, 2)}\n\n{notes}"
