"""The words of a photo or a scan, by RapidOCR."""

import io
import threading
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from PIL import Image, ImageSequence, UnidentifiedImageError

import odl_sdk.engines.ort  # noqa: F401  RapidOCR starts ONNX Runtime too
from odl_sdk.bitmaps import as_seen
from odl_sdk.errors import DataError, needs_extra
from odl_sdk.reading.words import Segment, WordPage

_LOCK = threading.Lock()
_LONGEST_SIDE, _SHORTEST_SIDE = 2000, 320


@cache
def _engine() -> Any:
    with needs_extra("reading"):
        from rapidocr import RapidOCR

    return RapidOCR(params={"Global.log_level": "error", "Det.limit_type": "max"})


def pictures(data: bytes) -> Iterator[Image.Image]:
    """The pages of an image file, as a viewer shows them. Only a TIFF has more than one."""
    try:
        with Image.open(io.BytesIO(data)) as image:
            for frame in ImageSequence.Iterator(image) if image.format == "TIFF" else [image]:
                yield as_seen(frame).convert("RGB")
    except UnidentifiedImageError as error:
        raise DataError("not a PDF, an image or a .json page of words, or it is damaged") from error
    except Image.DecompressionBombError as error:
        raise DataError(f"the image is too large: {error}") from error
    except (OSError, ValueError, SyntaxError, EOFError, TypeError) as error:
        raise DataError(f"the image is damaged: {error}") from error


def recognised(picture: Image.Image, width: float, height: float) -> WordPage:
    """A picture's lines of text, on a page of the given size."""
    shrink = min(1, _LONGEST_SIDE / max(picture.size))
    small = picture.resize((max(1, round(picture.width * shrink)), max(1, round(picture.height * shrink))))
    # The engine fails on a thin strip.
    canvas = Image.new("RGB", (max(small.width, _SHORTEST_SIDE), max(small.height, _SHORTEST_SIDE)), "white")
    canvas.paste(small)
    with _LOCK:
        found = _engine()(canvas)
    lines = []
    for text, corners in zip(found.txts or (), found.boxes if found.txts else (), strict=True):
        points = corners * (width / small.width, height / small.height)
        lines.append(Segment(text, (*points.min(0).tolist(), *np.ptp(points, axis=0).tolist())))
    return WordPage(width, height, lines)
