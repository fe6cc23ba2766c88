"""The job of `odl synth`: pages are drawn part by part, and their labels are written at the end."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from odl_sdk.jobs.job import Job, Part, attempt
from odl_sdk.jobs.models import fingerprint
from odl_sdk.rendering.fonts import BUNDLED
from odl_sdk.synthesis.formats import write_labels
from odl_sdk.synthesis.labels import PageLabels
from odl_sdk.synthesis.synthesiser import Synthesiser

_OUTPUTS = ("images", "annotations.json", "labels", "words", "page", "data.yaml", "train.txt", "val.txt")


def _draw(make: Synthesiser, part: Part, folder: Path) -> list[Any]:
    make = replace(make, folder=folder)
    return [attempt(make, index, part.seed) for index in part.rows]


def _gather(format: str, records: Iterator[bytes], folder: Path) -> None:
    write_labels(map(msgspec.json.Decoder(PageLabels).decode, records), folder, format)


def synthesis_job(make: Synthesiser, count: int, format: str) -> Job:
    make.check()
    settings = {
        "command": "synth",
        "request": make.request,
        "model": make.model.fingerprint,
        "format": format,
        "height": make.height,
        "words": make.words,
        "image_format": make.image_format,
        "fonts": [font if font.lower() in BUNDLED else fingerprint([Path(font)]) for font in make.fonts],
    }
    return Job(range(count), count, partial(_draw, make), 16, partial(_gather, format), _OUTPUTS, settings)
