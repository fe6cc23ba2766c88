"""COCO: `annotations.json`, whose file names are relative to `images`."""

import json
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

import msgspec

from odl_sdk.categories import parent_of
from odl_sdk.files import replacing
from odl_sdk.synthesis.formats.classes import Classes
from odl_sdk.synthesis.labels import PageLabels, RegionLabel


def _annotation(region: RegionLabel, order: int) -> dict[str, object]:
    x, y, width, height = region.bbox
    return {
        "bbox": region.bbox,
        "area": width * height,
        "iscrowd": 0,
        "segmentation": [[x, y, x + width, y, x + width, y + height, x, y + height]],
        "element": region.id,
        "order": order,
        **({"lines": msgspec.to_builtins(region.lines)} if region.lines else {}),
    }


def write(pages: Iterable[PageLabels], folder: Path) -> None:
    classes, count = Classes(), 0
    with (
        replacing(folder / "annotations.json") as scratch,
        scratch.open("w", encoding="ascii") as file,
        tempfile.TemporaryFile("w+", encoding="ascii", dir=folder) as annotations,
    ):
        file.write('{"info": {"description": "Synthetic pages from odl synth"}, "licenses": [],\n"images": [')
        for number, page in enumerate(pages):
            image = {
                "id": page.index + 1,
                "file_name": page.image,
                "width": page.width,
                "height": page.height,
            }
            file.write(
                "," * (number > 0)
                + "\n"
                + json.dumps({**image, "doc_type": page.doc_type, "seed": page.seed})
            )
            for order, region in enumerate(page.regions):
                count += 1
                ids = {"id": count, "image_id": image["id"], "category_id": classes[region.category] + 1}
                annotations.write("," * (count > 1) + "\n" + json.dumps(ids | _annotation(region, order)))
        file.write('],\n"annotations": [')
        annotations.seek(0)
        shutil.copyfileobj(annotations, file)
        names = [{"id": n + 1, "name": name, "supercategory": parent_of(name)} for name, n in classes.items()]
        file.write(f'],\n"categories": {json.dumps(names)}}}\n')
