"""A job's folder: `job.json` says what the job is, and a database holds its finished parts until the end."""

import json
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Literal

import msgspec

from odl_sdk.errors import DataError
from odl_sdk.files import replacing
from odl_sdk.jobs.job import Job, Outcome, Summary

MANIFEST, FAILURES, PROGRESS = "job.json", "errors.jsonl", "progress.sqlite"
_LEAST_PARTS = 64  # so that a small job is still shared among cores


class Manifest(msgspec.Struct):
    settings: dict[str, Any]
    seed: int
    part_size: int
    finished: Summary | None = None


def _earlier(folder: Path) -> Manifest | None:
    try:
        return msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Manifest)
    except FileNotFoundError:
        return None
    except msgspec.DecodeError as error:
        raise DataError(
            f"{folder / MANIFEST} is not a job's record ({error}): choose another folder"
        ) from error


def _manifest(folder: Path, job: Job, seed: int | None) -> Manifest:
    """The record of the job that the folder holds, if it is this one; of a new job, if it holds none."""
    settings = msgspec.json.decode(msgspec.json.encode({**job.settings, "rows": job.total}))
    earlier = _earlier(folder)
    if earlier is None:
        for name in (*job.outputs, FAILURES):
            if (folder / name).exists():
                raise DataError(f"{folder / name} exists and would be overwritten: choose another folder")
    elif not (earlier.finished and earlier.finished.failed == earlier.finished.rows):  # else nothing to lose
        was = earlier.settings | {"seed": earlier.seed}
        now = settings | {"seed": earlier.seed if seed is None else seed}
        changes = [f"{k} was {was.get(k)!r:.60}, now {now[k]!r:.60}" for k in now if was.get(k) != now[k]]
        if changes:
            raise DataError(
                f"{folder} holds another job ({'; '.join(changes)}): "
                "repeat its input and options to resume it, or choose another folder"
            )
        return earlier
    part_size = max(1, min(job.part_size, job.total // _LEAST_PARTS))
    return Manifest(settings, secrets.randbits(53) if seed is None else seed, part_size)


class Ledger:
    def __init__(self, folder: Path, database: sqlite3.Connection, job: Job, seed: int | None) -> None:
        self._folder, self._database = folder, database
        self.manifest = _manifest(folder, job, seed)
        if self.manifest != _earlier(folder):
            database.execute("DELETE FROM parts")
            self.save()

    def save(self) -> None:
        with replacing(self._folder / MANIFEST) as scratch:
            scratch.write_text(json.dumps(msgspec.to_builtins(self.manifest), indent=1) + "\n")

    def starts(self) -> set[int]:
        return {start for (start,) in self._database.execute("SELECT start FROM parts")}

    def add(self, outcome: Outcome) -> None:
        self._database.execute("INSERT OR REPLACE INTO parts VALUES (?, ?, ?)", outcome)

    def lines(self, column: Literal["records", "failures"]) -> Iterator[bytes]:
        for (lines,) in self._database.execute(f"SELECT {column} FROM parts ORDER BY start"):
            yield from lines.splitlines(keepends=True)


@contextmanager
def opened(folder: Path, job: Job, seed: int | None) -> Iterator[Ledger]:
    """Holds the folder against other runs. The lock is the database's, so it ends with the process."""
    _manifest(folder, job, seed)  # A refusal leaves no trace.
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(folder / PROGRESS, timeout=0, isolation_level=None)) as database:
            database.executescript(
                "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE;"
                "CREATE TABLE IF NOT EXISTS parts (start INTEGER PRIMARY KEY, records, failures); COMMIT;"
            )
            yield (ledger := Ledger(folder, database, job, seed))
    except sqlite3.Error as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise DataError(f"{folder}: another process is running this job") from error
        raise DataError(f"{folder / PROGRESS}: {error}") from error
    if ledger.manifest.finished:
        (folder / PROGRESS).unlink(missing_ok=True)
