"""A fresh interpreter's way to its first page."""

import subprocess
import sys
from statistics import median

from odl_sdk.benchmark.timing import Settings, milliseconds, table

_FIRST_PAGE = """
import sys, time
start = time.{clock}()
import odl_sdk
imported = time.{clock}()
generator = odl_sdk.Generator(sys.argv[1], device=sys.argv[2])
loaded = time.{clock}()
generator.generate(dict(doc_type=next(iter(generator.doc_types)), count=12), seed=0)
done = time.{clock}()
import psutil
print(imported - start, loaded - imported, done - loaded, done - start, psutil.Process().memory_info().rss)
"""
_HEADINGS = ("Import ms", "Load ms", "First page ms", "Import to first page ms")


def report(settings: Settings) -> str:
    generator, script = settings.generator, _FIRST_PAGE.format(clock=settings.clock().__name__)
    command = [sys.executable, "-P", "-c", script, str(generator.folder), generator.device]
    runs = [subprocess.check_output(command).split() for _ in range(max(1, round(7 * settings.effort)))]
    *seconds, resident = (median(map(float, column)) for column in zip(*runs, strict=True))
    row = dict(zip(_HEADINGS, map(milliseconds, seconds), strict=True))
    return table([row | {"MiB": f"{resident / 2**20:.0f}", "Runs": str(len(runs))}], 0)
