"""The label formats. Each writer takes the pages one at a time, so memory does not grow with the job."""

from collections.abc import Iterable
from pathlib import Path

from odl_sdk.errors import DataError, unknown_name
from odl_sdk.synthesis.formats import coco, page_xml, yolo
from odl_sdk.synthesis.labels import PageLabels

FORMATS = {"coco": coco.write, "yolo": yolo.write, "page-xml": page_xml.write}


def write_labels(pages: Iterable[PageLabels], folder: Path, format: str) -> None:
    """Writes the labels of pages whose images are in `folder/images`."""
    if format not in FORMATS:
        raise DataError(unknown_name("label format", format, FORMATS))
    FORMATS[format](pages, folder)
