"""Times curation on sets grown from real pages, and counts the twins that its index misses.

usage: python tests/dataset/measure_curation.py PAGES SIZE...

A grown page is a real one with a little or much noise, so each has many near relatives: the hard case.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from odl_sdk.dataset.curation.same_layout import MAX_IOU, layout_twins
from odl_sdk.dataset.table import PageTable
from odl_sdk.evaluation.matching import matched_iou
from odl_sdk.pages import Region, read_pages, write_pages


def shaken(page, noise, rng):
    boxes = np.array([region.bbox for region in page.elements]).reshape(-1, 4)
    boxes += rng.normal(0, noise, boxes.shape) * np.tile(boxes[:, 2:], 2)
    moved = zip(page.elements, abs(boxes).round(2).tolist(), strict=True)
    return replace(page, elements=[Region(region.category, tuple(box)) for region, box in moved])


def grown(real, size, rng):
    for index in range(size):
        page = shaken(real[rng.integers(len(real))], rng.uniform(0, 0.06), rng)
        yield replace(page, id=str(index), doc=str(index // 20))


def missed_twins(real, rng):
    """Among pairs just above the limit, where a miss is likeliest."""
    pairs = [(page, shaken(page, 0.015, rng)) for page in real[::2] if page.elements]
    pairs = [pair for pair in pairs if MAX_IOU + 1e-5 < matched_iou(*pair) < MAX_IOU + 0.01]
    table = PageTable.of(page for pair in pairs for page in pair)
    kept = layout_twins(table, np.arange(len(table))).reshape(-1, 2) < 0
    return f"{kept.all(axis=1).sum()} of {len(pairs)} pairs within 0.01 of the limit were both kept"


def main(pages, *sizes):
    real, rng = list(read_pages(pages)), np.random.default_rng(0)
    for size in map(int, sizes):
        with tempfile.TemporaryDirectory() as folder:
            write_pages(grown(real, size, rng), path := Path(folder, "pages.jsonl"))
            command = [sys.executable, "-m", "odl_sdk", "dataset", "curate", path, "-o", Path(folder, "out")]
            usage = os.wait4(subprocess.Popen(command).pid, 0)[2]
            print(f"{size} pages: {usage.ru_utime + usage.ru_stime:.1f} CPU s, {usage.ru_maxrss >> 10} MiB")
    print(missed_twins(real, rng))


if __name__ == "__main__":
    main(*sys.argv[1:])
