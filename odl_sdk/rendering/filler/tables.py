"""Tables of made-up figures."""

from collections.abc import Callable
from random import Random

from odl_sdk.rendering.filler.phrases import Phrases
from odl_sdk.rendering.marks import Rect, Table
from odl_sdk.rendering.tables import set_table
from odl_sdk.rendering.theme import Theme

_FIGURES: list[Callable[[Random], str]] = [
    lambda random: f"{random.randint(120, 9800):,}",
    lambda random: f"{random.uniform(1, 99):.1f}",
    lambda random: f"{random.uniform(1, 60):.1f}%",
    lambda random: f"{random.random():.2f}",
    lambda random: str(random.randint(4, 480)),
]


def table(phrases: Phrases, frame: Rect, theme: Theme) -> Table | None:
    random = phrases.random
    size = min(theme.type("table").size, frame.width / 12, frame.height / 3.7)
    ems = frame.width / size
    wordy = ems > 34
    columns = max(1, min(8, int((ems - (15 if wordy else 6.5)) / random.uniform(5.2, 7.5))))
    figures = random.choices(_FIGURES, k=columns)
    count = max(2, int(frame.height / size / random.uniform(1.85, 2.2)))
    rows = [["Item", *phrases.some("column", columns)]]
    for number in range(count - 1):
        name = phrases(("things", "thing")[number % 2] if wordy else "label")
        rows.append([name[0].upper() + name[1:], *(figure(random) for figure in figures)])
    return set_table(rows, frame, theme, size) or set_table(rows, frame, theme, 0.8 * size, stretch=2)
