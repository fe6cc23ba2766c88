"""Doing a job's parts on this machine's cores."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ProcessPoolExecutor, wait
from itertools import islice
from pathlib import Path

from odl_sdk.errors import OdlError
from odl_sdk.generator import available_cores
from odl_sdk.jobs.job import Outcome, Part, Work, perform


def _follow_parent(on_interrupt: signal.Handlers) -> None:
    """A killed parent must leave no workers behind."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, on_interrupt)
    threading.Thread(target=watch, daemon=True).start()


def process_pool(workers: int, on_interrupt: signal.Handlers = signal.SIG_DFL) -> ProcessPoolExecutor:
    """By default Ctrl-C ends the workers at once, and without a traceback."""
    # Spawned, because the thread pools of engines and of Arrow do not survive a fork.
    return ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _follow_parent, (on_interrupt,))


def outcomes(
    work: Work, parts: Iterator[Part], folder: Path, workers: int | None, total: int
) -> Generator[Outcome, None, None]:
    """In the order they finish. Only a few parts are read ahead, so memory does not grow with the job."""
    workers = min(workers or available_cores(), total)
    if workers <= 1:
        yield from (perform(work, part, folder) for part in parts)
        return
    pool = process_pool(workers)
    running: set[Future[Outcome]] = set()
    try:
        while True:
            more = islice(parts, 2 * workers - len(running))
            running |= {pool.submit(perform, work, part, folder) for part in more}
            if not running:
                return
            finished, running = wait(running, return_when=FIRST_COMPLETED)
            yield from (future.result() for future in finished)
    except BrokenExecutor as error:
        raise OdlError("a worker was killed, perhaps for memory: run the same command to resume") from error
    finally:
        pool.shutdown(cancel_futures=True)
