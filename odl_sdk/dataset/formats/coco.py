"""COCO detection files."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import msgspec

from odl_sdk.dataset.formats.draft import Bbox, Draft, own_category
from odl_sdk.dataset.formats.images import image_name, named_image
from odl_sdk.dataset.formats.parsing import parse_json
from odl_sdk.errors import DataError
from odl_sdk.pages import Positive, Region


class _Image(msgspec.Struct):
    id: int | str
    width: Positive
    height: Positive
    file_name: str = ""
    doc_name: str = ""  # DocLayNet's addition.


class _Category(msgspec.Struct):
    id: int | str
    name: str


class _Annotation(msgspec.Struct, gc=False):
    image_id: int | str
    category_id: int | str
    bbox: Bbox


class _Coco(msgspec.Struct):
    images: list[_Image]
    categories: list[_Category]
    annotations: list[_Annotation]


def read(path: Path, text: str) -> Iterator[Draft]:
    coco = parse_json(text, _Coco)
    _refuse_repeats("images", [image.id for image in coco.images])
    _refuse_repeats("categories", [id for id, _ in {(entry.id, entry.name) for entry in coco.categories}])
    names = {category.id: own_category(category.name) for category in coco.categories}
    regions: dict[int | str, list[Region]] = {image.id: [] for image in coco.images}
    for index, entry in enumerate(coco.annotations):
        if entry.image_id not in regions:
            raise DataError(f"annotations[{index}]: no image has the id {entry.image_id!r}")
        if entry.category_id not in names:
            raise DataError(f"annotations[{index}]: no category has the id {entry.category_id!r}")
        if min(entry.bbox[2:]) < 0:
            raise DataError(f"annotations[{index}]: bbox {list(entry.bbox)} has a negative width or height")
        regions[entry.image_id].append(Region(names[entry.category_id], entry.bbox))
    for image in coco.images:
        yield Draft(
            (image.width, image.height),
            loose=regions[image.id],
            name=image_name(image.file_name or str(image.id)),
            doc=image.doc_name,
            image=named_image(path, image.file_name),
        )


def _refuse_repeats(kind: str, ids: list[int | str]) -> None:
    for id, count in Counter(ids).most_common(1):
        if count > 1:
            raise DataError(f"{count} {kind} share the id {id!r}")
