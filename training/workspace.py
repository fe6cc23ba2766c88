"""`MODEL.training`, the folder where an unfinished run keeps what it needs to resume."""

import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from odl_sdk.errors import DataError
from odl_sdk.files import replacing

_RUN, _LOCK = "run.json", ".lock"
_OURS = ("*.state", ".*.partial*", "samples.png")


def workspace_of(output: Path) -> Path:
    target = output.resolve()
    return target.with_name(f"{target.name}.training")


@contextmanager
def working_in(folder: Path, run: Mapping[str, object], restart: bool) -> Iterator[bool]:
    """Holds `folder` for the one run that `run` describes, and yields whether that is being resumed.

    The folder goes when the block succeeds, or fails with nothing to resume from.
    """
    if folder.exists() and not (folder.is_dir() and _is_workspace(folder)):
        raise DataError(f"{folder}: training keeps its state under this name; move it, or name another model")
    folder.mkdir(exist_ok=True)
    lock = FileLock(folder / _LOCK, blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise DataError(f"{folder}: another run is training this model now") from None
    try:
        if restart:
            _clear(folder)
        if resumed := any(folder.glob("*.state")):
            _check_same(folder, run)
        with replacing(folder / _RUN) as scratch:
            scratch.write_text(json.dumps({"odl train": run}, indent=1))
        yield resumed
        _clear(folder)
    finally:
        lock.release()
        if not any(folder.glob("*.state")):
            _clear(folder)
            for name in (_RUN, _LOCK):
                (folder / name).unlink(missing_ok=True)
            with suppress(OSError):  # the user has put a file there
                folder.rmdir()


def _saved_run(folder: Path) -> dict[str, object] | None:
    try:
        return dict(json.loads((folder / _RUN).read_bytes())["odl train"])
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _is_workspace(folder: Path) -> bool:
    just_made = all(path.name == _LOCK or path.match(".*.partial*") for path in folder.iterdir())
    return just_made or _saved_run(folder) is not None


def _check_same(folder: Path, run: Mapping[str, object]) -> None:
    saved = _saved_run(folder) or {}
    if changed := [name for name, value in run.items() if saved.get(name) != value]:
        raise DataError(
            f"{folder} holds an unfinished run that differs in: {', '.join(changed)}. "
            "Repeat that run's command to finish it, or add --restart to discard it"
        )


def _clear(folder: Path) -> None:
    for path in [path for pattern in _OURS for path in folder.glob(pattern)]:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
