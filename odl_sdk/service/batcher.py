"""Turning concurrent requests into batches, without letting a slow one hold up its neighbours."""

import asyncio
import copy
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from odl_sdk.errors import OdlError
from odl_sdk.generator import Generator
from odl_sdk.layout import Layout

_MOST_IN_BATCH = 64
_MOST_CANDIDATES_IN_BATCH = 4
_SPARE_THREADS = 8  # for work that is late; more would only take the cores from what is not
_LEAST_PATIENCE = 0.05  # seconds
_WORTH_A_LANE = 0.004  # seconds of work: less is done sooner as part of a busy lane's next batch


class _Waiting(NamedTuple):
    request: dict[str, Any]
    answer: asyncio.Future[Layout]

    def settle(self, result: Layout | BaseException) -> None:
        if self.answer.done():
            return
        if isinstance(result, Layout):
            self.answer.set_result(result)
        else:
            self.answer.set_exception(result)


class Batcher:
    """An idle service starts at once on whatever has arrived; a busy one opens up to a lane a core.

    Which request will be slow cannot be known beforehand. So a batch that is late gives up its lane, its
    requests start again one by one, and each takes the first answer that it gets.
    Only the event loop touches the state.
    """

    def __init__(self, generator: Generator, on_batch: Callable[[int], None]) -> None:
        self._lanes = self._free_lanes = lanes = generator.threads
        self._free_threads = lanes + _SPARE_THREADS
        self._generator = copy.copy(generator)
        self._generator.threads = 1  # The lanes share the cores out.
        self._on_batch = on_batch
        self._waiting: deque[_Waiting] = deque()
        self._usual_seconds, self._usual_size = 0.0, 1.0  # of recent batches
        self._dispatch_due = False
        self._batches = ThreadPoolExecutor(self._free_threads)
        self._retries = ThreadPoolExecutor(self._free_threads)
        self._costly = ThreadPoolExecutor(lanes)

    def submit(self, request: dict[str, Any]) -> asyncio.Future[Layout]:
        loop = asyncio.get_running_loop()
        candidates = request.get("candidates")
        if isinstance(candidates, int) and candidates > _MOST_CANDIDATES_IN_BATCH:
            return loop.run_in_executor(self._costly, self._generator.generate, request)
        if self._free_lanes and not self._dispatch_due:
            self._dispatch_due = True
            loop.call_soon(self._dispatch)  # after the others that arrived with it
        self._waiting.append(_Waiting(request, answer := loop.create_future()))
        return answer

    def close(self) -> None:
        for pool in self._batches, self._retries, self._costly:
            pool.shutdown(wait=False, cancel_futures=True)

    def _dispatch(self) -> None:
        self._dispatch_due = False
        while self._waiting and self._free_lanes and self._free_threads:
            work = len(self._waiting) * self._usual_seconds / self._usual_size
            if self._free_lanes < self._lanes and work < _WORTH_A_LANE:
                return
            self._start([self._waiting.popleft() for _ in range(min(len(self._waiting), _MOST_IN_BATCH))])

    def _start(self, batch: list[_Waiting]) -> None:
        loop = asyncio.get_running_loop()
        started, late = loop.time(), False

        def overrun() -> None:
            nonlocal late
            late = True
            self._free_lanes += 1
            if len(batch) > 1:
                self._retry(batch)
            self._dispatch()

        def finish(done: asyncio.Future[list[Layout | OdlError]]) -> None:
            timer.cancel()
            self._free_threads += 1
            self._free_lanes += not late
            # One slow batch moves the estimate little; a slow model or machine soon does.
            self._usual_seconds += (min(loop.time() - started, patience) - self._usual_seconds) / 8
            self._usual_size += (len(batch) - self._usual_size) / 8
            if done.cancelled():
                return
            self._dispatch()
            if done.exception():
                return self._retry(batch)  # so that only the request at fault fails
            for waiting, result in zip(batch, done.result(), strict=True):
                waiting.settle(result)

        self._free_lanes -= 1
        self._free_threads -= 1
        self._on_batch(len(batch))
        patience = max(_LEAST_PATIENCE, 4 * self._usual_seconds)
        timer = loop.call_later(patience, overrun)
        loop.run_in_executor(self._batches, self._together, batch).add_done_callback(finish)

    def _together(self, batch: list[_Waiting]) -> list[Layout | OdlError]:
        if len(batch) == 1:  # A batch call starts a thread, which costs more than a small page.
            try:
                return [self._generator.generate(batch[0].request)]
            except OdlError as error:
                return [error]
        return self._generator.generate_batch([waiting.request for waiting in batch], errors="return")

    def _retry(self, batch: list[_Waiting]) -> None:
        loop = asyncio.get_running_loop()

        def alone(waiting: _Waiting) -> None:
            if not waiting.answer.done():
                try:
                    loop.call_soon_threadsafe(waiting.settle, self._generator.generate(waiting.request))
                except Exception as error:
                    loop.call_soon_threadsafe(waiting.settle, error)

        for waiting in batch:
            self._retries.submit(alone, waiting)
