"""The figures of docs/batch-jobs.md: `PYTHONPATH=tests python tests/jobs/measure_jobs.py [ROWS [WAY...]]`."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from jobs.running import command, killed_when, progress_bytes, two_ray_nodes

from odl_sdk.jobs.models import fingerprint

_TYPES = ("slide", "report", "magazine")


def finish(way, words, folder, count, environment=None):
    started = time.perf_counter()
    job = subprocess.Popen(command(*words), env=environment)
    _, status, usage = os.wait4(job.pid, 0)
    seconds = time.perf_counter() - started
    assert status == 0
    files = [folder / "layouts.jsonl", folder / "errors.jsonl"]
    seen = bytearray(count)
    for path in files:
        with path.open() as lines:
            for line in lines:
                seen[json.loads(line)["row"]] += 1
    assert set(seen) == {1}, "a row is lost or doubled"
    cost = f"{usage.ru_utime + usage.ru_stime:.1f} CPU-s, largest process {usage.ru_maxrss / 1024:.0f} MB"
    print(f"{way}: {count:,} rows, {seconds:.0f} s, {cost}, output {fingerprint(files)}", flush=True)


def main(scratch, count, ways):
    with (scratch / "requests.jsonl").open("w") as file:
        for row in range(count):
            category = "txet" if row % 1000 == 999 else "text"
            print(json.dumps({"doc_type": _TYPES[row % 3], "elements": ["title", category]}), file=file)
    for way in ways:
        folder = scratch / way
        words = ["batch", scratch / "requests.jsonl", "--seed", 1, "-o", folder]
        if way == "ray":
            with two_ray_nodes() as (address, environment):
                finish(way, [*words, "--ray", address], folder, count, environment)
            continue
        for size in (100 * count, 200 * count) if way == "killed" else ():  # a row is about 330 bytes
            with killed_when(lambda: progress_bytes(folder) > size, *words):  # noqa: B023
                pass
        finish(way, words, folder, count)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(
            Path(name),
            int(sys.argv[1]) if sys.argv[1:] else 100_000,
            sys.argv[2:] or ["local", "killed", "ray"],
        )
