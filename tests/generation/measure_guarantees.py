"""Measures what docs/guarantees.md reports. `python tests/generation/measure_guarantees.py -h` lists how."""

import argparse
import contextlib
import itertools
import sys
import time
from pathlib import Path

import numpy as np
import psutil

import odl_sdk
from odl_sdk.evaluation.mixtures import mixed_request
from odl_sdk.evaluation.tasks import TASKS, request_for
from odl_sdk.geometry import trimmed
from odl_sdk.pages import read_pages

sys.path.insert(0, str(Path(__file__).parents[1]))
from contract import violations

GENERATOR = odl_sdk.Generator(threads=1)
RNG = np.random.default_rng(0)


def ask(page, task):
    return mixed_request(page, RNG) if task == "mixed" else request_for(page, task, RNG)


def tally(requests):
    """How many were answered, how many broke a constraint, and how many were wrongly proved impossible."""
    answers = GENERATOR.generate_batch(requests, errors="return", seed=int(RNG.integers(2**53)))
    counts = np.zeros(3, int)
    for request, answer in zip(requests, answers, strict=True):
        answered = isinstance(answer, odl_sdk.Layout)
        faults = violations(request, answer) if answered else []
        counts += answered, bool(faults), not answered and getattr(answer, "proved", True)
        if faults or (not answered and getattr(answer, "proved", True)):
            print(faults or answer, getattr(answer, "seed", None), request, file=sys.stderr)
    return counts


def rates(pages):
    for task in (*TASKS, "mixed"):
        for name, dense in (("up to 30", False), ("over 30", True)):
            group = [page for page in pages if (len(page.elements) > 30) == dense] * (5 if dense else 1)
            print(
                task,
                name,
                len(group),
                "answered, broken, wrongly proved:",
                tally([ask(p, task) for p in group]),
            )


def million(pages):
    """Half mixtures and half the five tasks, each with four seeds. Small pages are drawn more often."""
    weights = np.array([len(page.elements) ** -1.0 for page in pages])
    tasks, counts = itertools.cycle([*TASKS, *["mixed"] * 5]), np.zeros(3, int)
    for done in range(1000, 1_000_001, 1000):
        chosen = RNG.choice(len(pages), 250, p=weights / weights.sum())
        counts += tally([ask(pages[index], next(tasks)) for index in chosen] * 4)
        if done % 50_000 == 0:
            print(done, "answered, broken, wrongly proved:", counts, flush=True)


def memory(pages):
    small = [page for page in pages if len(page.elements) <= 8][:600]
    requests = [ask(page, task) for page, task in zip(small, itertools.cycle([*TASKS, "mixed"]))]
    for call in range(100_001):
        with contextlib.suppress(odl_sdk.UnsatisfiableError):
            GENERATOR.generate(requests[call % len(requests)])
        if call in (5000, 50_000, 100_000):
            print(call, f"calls: {psutil.Process().memory_info().rss / 2**20:.1f} MiB")


def refusals(_):
    """Squares that have the area but not the room, which no cheap proof sees; and too much area."""
    for (count, side), oversize in itertools.product([(30, 170), (256, 59)], (1, 1.2)):
        page = (5.6 if count == 30 else 15.9) * side
        elements = [{"width": side * oversize, "height": side * oversize}] * count
        start = time.process_time()
        try:
            GENERATOR.generate({"doc_type": "report", "page": [page, 1.06 * page], "elements": elements})
        except odl_sdk.UnsatisfiableError as error:
            print(count, "proved" if error.proved else "gave up", f"{time.process_time() - start:.3f} s")


if __name__ == "__main__":
    measures = {measure.__name__: measure for measure in (rates, million, memory, refusals)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages")
    parser.add_argument("measures", nargs="+", choices=measures)
    args = parser.parse_args()
    real = [page for page in map(trimmed, read_pages(args.pages)) if page.elements]
    for name in args.measures:
        measures[name](real)
