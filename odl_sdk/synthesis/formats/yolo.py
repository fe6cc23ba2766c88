"""YOLO: a text file a page in `labels`, and `data.yaml`, which holds out every tenth page."""

import json
from collections.abc import Iterable
from pathlib import Path

import msgspec

from odl_sdk.files import replacing
from odl_sdk.synthesis.formats.classes import Classes
from odl_sdk.synthesis.labels import PageLabels


def _save(path: Path, data: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(data)


def _write_page(page: PageLabels, folder: Path, classes: Classes) -> None:
    rows = []
    for region in page.regions:
        x, y, width, height = region.bbox
        shares = (
            (x + width / 2) / page.width,
            (y + height / 2) / page.height,
            width / page.width,
            height / page.height,
        )
        rows.append(f"{classes[region.category]} {' '.join(f'{share:.6f}' for share in shares)}\n")
    stem = Path(page.image).stem
    _save(folder / "labels" / f"{stem}.txt", "".join(rows).encode())
    if any(region.lines for region in page.regions):
        _save(folder / "words" / f"{stem}.json", msgspec.json.encode(page))


def write(pages: Iterable[PageLabels], folder: Path) -> None:
    classes = Classes()
    with (
        replacing(folder / "train.txt") as train_path,
        replacing(folder / "val.txt") as val_path,
        train_path.open("w", encoding="utf-8") as train,
        val_path.open("w", encoding="utf-8") as val,
    ):
        for page in pages:
            _write_page(page, folder, classes)
            # One page of every ten, at a moving place: types take turns, and all belong in both parts.
            held_out = (page.index + page.index // 10) % 10 == 1
            (val if held_out else train).write(f"./images/{page.image}\n")
    names = "".join(
        f"  {number}: {json.dumps(name, ensure_ascii=False)}\n" for name, number in classes.items()
    )
    _save(
        folder / "data.yaml", f"train: train.txt\nval: val.txt\nnc: {len(classes)}\nnames:\n{names}".encode()
    )
