"""The key/value cache and the batching of every device but the native one.

A device only runs a `Forward`. From float32 `embeddings` [batch, length, width], each row's int64 first
position `starts` [batch], and the cache `past` [batch, planes, window, head size], of which a row sees the
positions before its start, it gives `states` [batch, length, width] and the new cache `entries`
[batch, length, planes, head size]. The planes are each layer's key heads, then its value heads.
"""

from collections import defaultdict
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from itertools import pairwise
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from odl_sdk.model_folder import Shape

INPUTS, OUTPUTS = ("embeddings", "starts", "past"), ("states", "entries")
MOST_ROWS, MOST_LENGTH, LEAST_WINDOW, MOST_WINDOW = 256, 32, 16, 1024
_LENGTH_STEP = 8

Array = Any  # a NumPy array or a torch tensor, which index alike
Forward = Callable[[Array, Array, Array], tuple[Array, Array]]


def past_shape(shape: Shape, rows: int, window: int) -> tuple[int, int, int, int]:
    return rows, 2 * shape.layers * shape.kv_heads, window, shape.width // shape.heads


class Memory(Protocol):
    """Where a device keeps its arrays."""

    is_gpu: bool

    def zeros(self, shape: tuple[int, ...], /) -> Array: ...
    def upload(self, array: NDArray[Any], /) -> Array: ...
    def download(self, array: Array, /) -> NDArray[Any]: ...
    def turn(self) -> AbstractContextManager[object]:
        """Held by a thread while it uses the device."""


class HostMemory:
    is_gpu = False
    upload = download = staticmethod(np.asarray)

    def zeros(self, shape: tuple[int, ...]) -> Array:
        return np.zeros(shape, np.float32)

    def turn(self) -> AbstractContextManager[object]:
        return nullcontext()


def _window(positions: int) -> int:
    return max(LEAST_WINDOW, 1 << (positions - 1).bit_length())


class CachedBackbone:
    """The `step` of csrc/model/backbone.h, for one thread.

    A row's padding depends on that row alone, and only rows of one padded shape share a call. So its
    sums run in the same order in any batch, which keeps a seed's layout the same.
    """

    def __init__(self, forward: Forward, memory: Memory, shape: Shape) -> None:
        self._forward, self._memory, self._shape = forward, memory, shape
        with memory.turn():
            self._cache = memory.zeros(past_shape(shape, 1, LEAST_WINDOW))

    def step(
        self, rows: NDArray[np.int32], positions: NDArray[np.int32], embeddings: NDArray[np.float32]
    ) -> NDArray[np.float32]:
        row_list, position_list = rows.tolist(), positions.tolist()
        ends = [i for i in range(1, len(row_list)) if row_list[i] != row_list[i - 1]]
        calls = defaultdict(list)
        for begin, end in pairwise([0, *ends, len(row_list)]):
            for piece, first in enumerate(range(begin, end, MOST_LENGTH)):
                count, start = min(end - first, MOST_LENGTH), position_list[first]
                length = 1 if count == 1 else -(-count // _LENGTH_STEP) * _LENGTH_STEP
                calls[piece, length, _window(start)].append((row_list[first], start, first, count))
        states = np.empty_like(embeddings)
        with self._memory.turn():
            for (_, length, window), pieces in sorted(calls.items()):
                row, start, first, count = np.array(pieces, np.int64).T[..., None]
                offsets = np.arange(length)
                sources, is_real = first + np.minimum(offsets, count - 1), offsets < count
                outputs = self._call(row, start + offsets, embeddings[sources], window)
                states[sources[is_real]] = outputs[is_real]
        return states

    def _call(
        self, rows: NDArray[Any], positions: NDArray[Any], embeddings: NDArray[Any], window: int
    ) -> NDArray[Any]:
        """Padding is cached too, past the row's end, where it is overwritten before anything sees it."""
        self._reserve(int(rows.max()) + 1, _window(int(positions.max()) + 1))
        upload = self._memory.upload
        slots = upload(rows)
        past = self._cache[slots[:, 0], :, :window]
        states, entries = self._forward(upload(embeddings), upload(positions[:, 0].copy()), past)
        self._cache[slots, :, upload(positions)] = entries
        return self._memory.download(states)

    def _reserve(self, rows: int, window: int) -> None:
        old = self._cache
        old_rows, _, old_window, _ = old.shape
        if rows > old_rows or window > old_window:
            self._cache = self._memory.zeros(
                past_shape(self._shape, max(rows, old_rows), max(window, old_window))
            )
            self._cache[:old_rows, :, :old_window] = old
