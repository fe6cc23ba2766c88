"""Threads that share out the chunks of a batch, and all stop when one fails or Ctrl-C is pressed."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from odl_sdk import _core


class Crew:
    def __init__(self, chunks: Sequence[range], threads: int) -> None:
        self._chunks, self._threads = iter(chunks), min(threads, len(chunks))
        self._running: set[_core.Batch] = set()
        self._failures: list[BaseException] = []
        self._stopped = False

    def run(self, job: Callable[[range], None]) -> None:
        """Calls `job` on every chunk, and raises the first thing that a call raised."""

        def work() -> None:
            try:
                while not self._stopped and (chunk := next(self._chunks, None)):
                    job(chunk)
            except BaseException as failure:
                self._fail(failure)

        # The main thread only waits, so that Ctrl-C reaches it at once; the workers then stop by themselves.
        waits = threading.current_thread() is threading.main_thread()
        workers = [threading.Thread(target=work) for _ in range(self._threads - (not waits))]
        try:
            for worker in workers:
                worker.start()
            if not waits:
                work()
            for worker in workers:
                worker.join()
        except BaseException as interruption:
            self._fail(interruption)
        if self._failures:
            raise self._failures[0]

    def stop(self) -> None:
        """Lets the chunks that have begun end, and begins no other."""
        self._stopped = True

    @contextmanager
    def watching(self, batch: _core.Batch) -> Iterator[None]:
        """Cancels `batch` if the crew fails."""
        self._running.add(batch)
        if self._failures:
            batch.cancel()
        yield
        self._running.remove(batch)

    def _fail(self, failure: BaseException) -> None:
        self._failures.append(failure)
        self.stop()
        for batch in self._running.copy():
            batch.cancel()
