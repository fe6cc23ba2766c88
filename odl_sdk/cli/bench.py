"""`odl bench`: speed and memory, as Markdown tables."""

import argparse
import math
from importlib import import_module

from odl_sdk import _core
from odl_sdk.errors import DataError, needs_extra, unknown_name
from odl_sdk.generator import Generator, available_cores

EXAMPLE = "odl bench comparison split > speed.md"

_SECTIONS = {
    "comparison": "Beside general engines",
    "split": "Where the time goes",
    "startup": "Start-up",
    "grid": "Tasks and sizes",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sections", nargs="*", metavar="SECTION", help=f"{', '.join(_SECTIONS)} (default: all)"
    )
    parser.add_argument("--model", help="a model folder or Hugging Face name (default: the shipped model)")
    parser.add_argument("--device", default="cpu", help="one that `odl info` lists (default: cpu)")
    parser.add_argument("--effort", type=float, default=1.0, help="scales the time spent (default: 1)")
    parser.add_argument("--pages", nargs="+", default=[], help="real pages to make the grid's requests from")
    parser.add_argument(
        "--sizes", nargs="+", type=int, help="the grid's elements a page (default: 5 25 75 256)"
    )
    parser.add_argument(
        "--cpu-time", action="store_true", help="on a busy machine: time one-core calls by CPU time"
    )


def run(args: argparse.Namespace) -> None:
    from odl_sdk.benchmark.timing import Settings

    for name in args.sections:
        if name not in _SECTIONS:
            raise DataError(unknown_name("section", name, _SECTIONS))
    if not 0 < args.effort < math.inf:
        raise DataError(f"--effort: expected a number above 0, got {args.effort}")
    if not all(2 <= size <= _core.MAX_ELEMENTS for size in args.sizes or ()):
        raise DataError(f"--sizes: expected numbers from 2 to {_core.MAX_ELEMENTS}")
    generator = Generator(args.model, device=args.device)
    settings = Settings(generator, args.effort, args.cpu_time, args.pages)
    clock = "CPU time for one-core calls" if args.cpu_time else "wall-clock time"
    with needs_extra("bench"):
        import psutil  # noqa: F401  (start-up imports it in another process)

        print(
            f"{generator.parameters:,} weights on device {generator.device}; "
            f"{available_cores()} cores with {_core.instruction_set()}; {clock}."
        )
        for name in args.sections or _SECTIONS:
            options = {"sizes": args.sizes} if name == "grid" and args.sizes else {}
            text = import_module(f"odl_sdk.benchmark.{name}").report(settings, **options)
            print(f"\n## {_SECTIONS[name]}\n\n{text}", flush=True)
