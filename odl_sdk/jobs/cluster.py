"""Doing a job's parts on Ray Data. Rows go out and files come back through Ray, so no disk is shared."""

import logging
import os
import pickle
import tempfile
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow
import ray
import ray.data

from odl_sdk.errors import OdlError
from odl_sdk.files import replacing
from odl_sdk.jobs.job import Outcome, Part, Work, perform

_PARTS_PER_CORE = 16  # in one dataset: more would hold more of the input in memory, fewer would idle cores


def _remotely(work: Work, row: dict[str, Any]) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        outcome = perform(work, pickle.loads(row["part"]), folder)
        files = {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}
    return {"result": pickle.dumps((outcome, files))}


@contextmanager
def _connected(address: str) -> Iterator[None]:
    """Keeps a connection that the caller has already made."""
    if ray.is_initialized():
        yield
        return
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        ray.init(address, logging_level=logging.WARNING, log_to_driver=False)
    except (ConnectionError, ValueError) as error:
        raise OdlError(f"cannot reach Ray at {address}: {error}") from error
    try:
        ray.data.DataContext.get_current().enable_progress_bars = False
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        yield
    finally:
        ray.shutdown()


def outcomes(work: Work, parts: Iterator[Part], folder: Path, address: str) -> Generator[Outcome, None, None]:
    """Tasks rather than actors: their processes, and so the loaded model, outlive each dataset."""
    with _connected(address):
        while wave := list(islice(parts, _PARTS_PER_CORE * int(ray.cluster_resources().get("CPU", 0) or 1))):
            blocks = [pyarrow.table({"part": [pickle.dumps(part)]}) for part in wave]
            try:
                for row in ray.data.from_arrow(blocks).map(partial(_remotely, work)).iter_rows():
                    outcome, files = pickle.loads(row["result"])
                    for name, data in files.items():
                        with replacing(folder / name) as scratch:
                            scratch.write_bytes(data)
                    yield outcome
            except ray.exceptions.RayError as error:
                cause = str(error).strip().splitlines()[-1]
                raise OdlError(f"Ray stopped the job, which the same command resumes: {cause}") from error
