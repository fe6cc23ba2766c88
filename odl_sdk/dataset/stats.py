"""The OmniDocLayout paper's plots for sets of pages side by side, and a contact sheet of each."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, PercentFormatter
from tqdm import tqdm

from odl_sdk.dataset.sets import read_set, set_names
from odl_sdk.dataset.table import Numbering, PageTable
from odl_sdk.errors import DataError
from odl_sdk.evaluation.boxes import Floats, Integers, area
from odl_sdk.files import PathLike, replacing
from odl_sdk.layout import Box, Layout
from odl_sdk.wireframe import contact_sheet

MAX_SETS = 24
_SHEET_PAGES = 40
_HEAT_CELLS = 100
_HEAT_COLUMNS = 6
_INK = "#4a78b5"


@dataclass(frozen=True, eq=False)
class _Profile:
    name: str
    counts: Integers
    fill: Floats
    overlap: Floats
    page_aspects: Floats
    box_aspects: Floats
    heat: Floats
    categories: dict[str, int]
    samples: list[Layout]

    def summary(self) -> dict[str, Any]:
        measures: dict[str, Floats | Integers] = {
            "elements": self.counts,
            "fill": self.fill,
            "overlap": self.overlap,
        }
        measures |= {"page_aspect": self.page_aspects, "box_aspect": self.box_aspects}
        spreads = {name: _spread(values) for name, values in measures.items()}
        return {"set": self.name, "pages": len(self.counts), **spreads, "categories": self.categories}


def describe(
    paths: Sequence[PathLike], output: PathLike | None = None, by: Literal["doc_type", "source"] | None = None
) -> list[dict[str, Any]]:
    """A summary of each path, or of each value of `by` in it. Pictures go to the folder `output`."""
    profiles = []
    for path, name in zip(paths, set_names(paths), strict=True):
        for profile in _profiles(path, name, by, several=len(paths) > 1):
            profiles.append(profile)
            if output and len(profiles) > MAX_SETS:
                raise DataError(f"at most {MAX_SETS} sets fit side by side")
    if output:
        with (
            replacing(Path(output, "stats.png")) as scratch,
            matplotlib.rc_context({"text.parse_math": False}),
        ):
            _figure(profiles).savefig(scratch, dpi=100)
        for number, profile in enumerate(profiles, 1):
            stem = re.sub(r"\W+", "-", profile.name).strip("-")[-50:]
            with replacing(Path(output, f"sheet-{number}-{stem}.png")) as scratch:
                contact_sheet(profile.samples).save(scratch)
    return [profile.summary() for profile in profiles]


def _profiles(path: PathLike, name: str, by: str | None, several: bool) -> Iterator[_Profile]:
    numbering, groups = Numbering(), []

    def noted(page: Any) -> Any:
        groups.append(numbering[getattr(page, by) if by else ""])
        return page

    table = PageTable.of(map(noted, tqdm(read_set(path), name, unit="page", disable=None)))
    if not len(table):
        raise DataError(f"{path}: no pages")
    fill, overlap = table.fill_and_overlap()
    group_of_page = np.array(groups)
    for value, group in sorted(numbering.items()):
        pages = np.flatnonzero(group_of_page == group)
        heat, aspects = np.zeros((_HEAT_CELLS + 1,) * 2), [np.zeros(0)]
        labels = np.zeros(len(table.categories), np.int64)
        page_aspects = table.sizes[pages, 0] / table.sizes[pages, 1]
        for places, rows in table.batches(pages):
            edges = table.on_page(rows)
            heat += _corners(edges.reshape(-1, 4))
            sides = (edges[..., 2:] - edges[..., :2]) * table.sizes[pages[places], None]
            aspects.append(np.divide(*sides[area(edges) > 0].T))
            labels += np.bincount(table.labels[rows].ravel(), minlength=len(labels))
        drawn = random.Random(0).sample(pages.tolist(), min(len(pages), _SHEET_PAGES))
        yield _Profile(
            (f"{name}: {value}" if several else value) if value else name,
            table.counts[pages],
            fill[pages],
            overlap[pages],
            page_aspects,
            np.concatenate(aspects),
            heat.cumsum(axis=0).cumsum(axis=1)[:-1, :-1] / len(pages),
            {
                str(table.categories[label]): int(labels[label])
                for label in (-labels).argsort()
                if labels[label]
            },
            [_layout(table, page) for page in drawn],
        )


def _corners(edges: Floats) -> Floats:
    """Marks whose running sums, down and across, count the boxes over each cell."""
    left, top, right, bottom = np.rint(edges * _HEAT_CELLS).astype(np.int64).T
    side = _HEAT_CELLS + 1
    cells = np.concatenate(
        [top * side + left, bottom * side + right, top * side + right, bottom * side + left]
    )
    marks = np.bincount(cells, np.repeat([1, 1, -1, -1], len(edges)), side**2)
    return np.asarray(marks, np.float64).reshape(side, side)


def _layout(table: PageTable, page: int) -> Layout:
    width, height = table.sizes[page].tolist()
    rows = table.rows(page)
    edges = (table.on_page(rows) * (width, height, width, height)).tolist()
    categories = table.categories[table.labels[rows]].tolist()
    boxes = [
        Box("", name, x, y, right - x, low - y)
        for name, (x, y, right, low) in zip(categories, edges, strict=True)
    ]
    return Layout("", width, height, 0, boxes)


def _spread(values: Floats | Integers) -> dict[str, float] | None:
    if not len(values):
        return None
    return dict(
        zip(("p5", "median", "p95"), np.percentile(values, (5, 50, 95)).round(3).tolist(), strict=True)
    )


def _figure(profiles: Sequence[_Profile]) -> Figure:
    heat_rows = -(-len(profiles) // _HEAT_COLUMNS)
    heights = (1.1 + 0.5 * len(profiles), 0.4 + 2.7 * heat_rows)
    figure = Figure(figsize=(15, sum(heights)), layout="constrained")
    spreads, heats = figure.subfigures(2, 1, squeeze=False, height_ratios=heights).ravel()
    counts, fills, pages, boxes = spreads.subplots(1, 4, sharey=True)
    most = max(np.percentile(profile.counts, 99) for profile in profiles) + 1
    bins = np.arange(-0.5, most + most // 60 + 1, 1 + most // 60)
    _ridges(counts, "Elements per page", [profile.counts for profile in profiles], bins)
    _ridges(fills, "Covered area", [profile.fill for profile in profiles], np.linspace(0, 1, 41))
    fills.xaxis.set_major_formatter(PercentFormatter(1))
    for axes, title, values, ticks in (
        (pages, "Page width / height", [profile.page_aspects for profile in profiles], (0.5, 0.7, 1, 1.4, 2)),
        (boxes, "Box width / height", [profile.box_aspects for profile in profiles], (0.1, 1, 10, 100)),
    ):
        _ridges(axes, title, values, np.geomspace(ticks[0] / 1.2, ticks[-1] * 1.2, 46))
        axes.set_xscale("log")
        axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
        axes.xaxis.set_minor_locator(NullLocator())
    names = [f"{profile.name[-30:]}\n{len(profile.counts):,} pages" for profile in profiles]
    counts.set_yticks(0.4 - np.arange(len(profiles)), names)
    heats.suptitle("Where boxes fall")
    panels = heats.subplots(heat_rows, min(len(profiles), _HEAT_COLUMNS), squeeze=False).ravel()
    for axes, profile in zip(panels, profiles, strict=False):
        shape = 1 / float(np.median(profile.page_aspects))
        picture = axes.imshow(profile.heat, cmap="Blues", vmin=0, vmax=1, aspect=shape)
        axes.set(xticks=[], yticks=[], xlabel=profile.name[-30:])
    heats.colorbar(picture, ax=list(panels), label="boxes covering the spot, per page", shrink=0.7, pad=0.02)
    for axes in panels[len(profiles) :]:
        axes.set_axis_off()
    return figure


def _ridges(axes: Axes, title: str, sets: Sequence[Floats | Integers], bins: Floats) -> None:
    """A histogram a row, with a mark at its median. Values beyond the ends count in the outer bins."""
    for row, values in enumerate(sets):
        if len(values):
            heights = np.histogram(values.clip(bins[0], bins[-1]), bins)[0]
            axes.stairs(
                0.85 * heights / heights.max() - row, bins, baseline=-row, fill=True, color=_INK, alpha=0.7
            )
            axes.vlines(
                np.median(values).clip(bins[0], bins[-1]), -row, 0.85 - row, color="black", linewidth=1
            )
        axes.axhline(-row, color="#ccc", linewidth=0.6)
    axes.set(title=title, xlim=(bins[0], bins[-1]))
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.tick_params(left=False)
