"""Timing calls, and printing the times."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from odl_sdk.generator import Generator


@dataclass(frozen=True)
class Settings:
    """`effort` scales every time budget. `cpu_time` reads one thread's times from the processor's clock."""

    generator: Generator
    effort: float = 1.0
    cpu_time: bool = False
    pages: Sequence[str] = ()

    def clock(self, threads: int = 1) -> Callable[[], float]:
        return time.process_time if self.cpu_time and threads == 1 else time.perf_counter

    def with_threads(self, threads: int) -> Generator:
        return Generator(self.generator.folder, device=self.generator.device, threads=threads)


@dataclass
class Times:
    seconds: list[float] = field(default_factory=list)

    def percentile(self, rank: int) -> float:
        """By nearest rank, so with under 100 runs the 99th is the slowest."""
        return sorted(self.seconds)[math.ceil(rank / 100 * len(self.seconds)) - 1]

    @property
    def mean(self) -> float:
        return sum(self.seconds) / len(self.seconds)

    def add(self, call: Callable[[int], object], budget: float, clock: Callable[[], float]) -> None:
        """Times `call(run)`, numbering the runs, for `budget` seconds and at least once."""
        end = time.perf_counter() + budget
        while True:
            start = clock()
            call(len(self.seconds))
            self.seconds.append(clock() - start)
            if time.perf_counter() >= end:
                return


def figure(value: float) -> str:
    """About three significant digits, and no exponent."""
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2 if value >= 1 else 3}f}"


def milliseconds(seconds: float) -> str:
    return figure(1000 * seconds)


def table(rows: Iterable[dict[str, str]], names: int) -> str:
    """Markdown that reads in a terminal too. The first `names` columns are text, and the rest figures."""
    rows = list(rows)
    columns = []
    for index, heading in enumerate(dict.fromkeys(heading for row in rows for heading in row)):
        cells = [row.get(heading, "") for row in rows]
        width = max(map(len, [heading, "---", *cells]))
        pad, rule = (str.ljust, "-" * width) if index < names else (str.rjust, ":".rjust(width, "-"))
        columns.append([pad(text, width) for text in (heading, rule, *cells)])
    return "\n".join(f"| {' | '.join(line)} |" for line in zip(*columns, strict=True))
