"""Pages whose picture repeats an earlier page's, by a perceptual hash of 32 x 32 bits."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from imagehash import phash
from numpy.typing import NDArray
from PIL import Image
from tqdm import tqdm

from odl_sdk.bitmaps import as_seen
from odl_sdk.dataset.curation.buckets import NONE, earlier_twins
from odl_sdk.evaluation.boxes import Integers

_SIDE = 32
MAX_DISTANCE = int(0.05 * _SIDE**2)
_BANDS = MAX_DISTANCE + 1  # So hashes within the distance agree in a whole band.
_BITS_A_BAND = -(-(_SIDE**2) // _BANDS)
_IMAGES_A_STEP = 1024


def image_twins(paths: Sequence[str]) -> tuple[Integers, list[str]]:
    """For each image the index of a kept one that looks the same, or NONE; and the unreadable images."""
    keys, readable = np.zeros((len(paths), _BANDS), np.uint32), np.zeros(len(paths), bool)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        steps = (
            pool.map(_keys, paths[at : at + _IMAGES_A_STEP]) for at in range(0, len(paths), _IMAGES_A_STEP)
        )
        hashed = (row for step in steps for row in step)
        for index, row in enumerate(tqdm(hashed, "hashing", len(paths), unit="image", disable=None)):
            if row is not None:
                keys[index], readable[index] = row, True
    indices, keys = np.flatnonzero(readable), keys[readable]

    def find_twin(item: int, candidates: Integers) -> int:
        distances = np.unpackbits((keys[candidates] ^ keys[item]).view(np.uint8), axis=1).sum(axis=1)
        return int(candidates[distances.argmin()]) if distances.min() <= MAX_DISTANCE else NONE

    found = earlier_twins(keys, find_twin, "images")
    twins = np.full(len(paths), NONE)
    twins[indices] = np.where(found == NONE, NONE, indices[found])
    return twins, [paths[index] for index in np.flatnonzero(~readable).tolist()]


def _keys(path: str) -> NDArray[np.uint32] | None:
    """The hash's bits, dealt out among the bands."""
    try:
        with Image.open(path) as image:
            image.draft("L", (16 * _SIDE, 16 * _SIDE))  # A JPEG decodes several times faster when small.
            bits = phash(as_seen(image), _SIDE).hash.ravel()
    except (OSError, ValueError, Image.DecompressionBombError):
        return None
    dealt = np.pad(bits, (0, _BANDS * _BITS_A_BAND - len(bits))).reshape(_BITS_A_BAND, _BANDS)
    return np.asarray((1 << np.arange(_BITS_A_BAND)) @ dealt, np.uint32)
