"""Putting a finished model in its place, so that no failure or kill costs what was there before."""

import ctypes
import os
import shutil
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from odl_sdk.errors import DataError, ModelError
from odl_sdk.model_folder import SHIPPED, read_config

_AT_FDCWD, _RENAME_EXCHANGE = -100, 2


def check_output(output: Path) -> Path:
    """The real path of `output`, if it is free, an empty folder or a model folder."""
    target = output.resolve()
    if Path.cwd().is_relative_to(target) or os.path.ismount(target):
        raise DataError(
            f"{output}: the current folder or a mount point cannot be replaced; name a folder inside it"
        )
    if target.is_relative_to(SHIPPED.resolve()):
        raise DataError(f"{output}: that is the shipped model; name another folder")
    if target.exists() and not target.is_dir():
        raise DataError(f"{output}: is a file, and a model is a folder")
    if target.exists() and any(target.iterdir()):
        try:
            read_config(target)
        except ModelError:
            raise DataError(f"{output}: holds files but no model; name a new or an empty folder") from None
    target.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(target.parent, os.W_OK):
        raise DataError(f"{output}: {target.parent} cannot be written to")
    return target


@contextmanager
def publishing(output: Path, scratch_in: Path | None = None) -> Iterator[Path]:
    """Yields an empty folder, which becomes `output` if the block succeeds.

    The new model inherits no file, and so no graph of older weights. An earlier model stays whole beside it,
    as `NAME.previous`. `scratch_in` is a folder on the same disk, by default the one that holds `output`.
    """
    target = check_output(output)
    scratch = (scratch_in or target.parent) / f".{uuid.uuid4().hex}.partial"
    scratch.mkdir()
    try:
        yield scratch
        check_output(target)  # hours may have passed
        if target.exists() and any(target.iterdir()):
            names = (target.with_name(f"{target.name}.previous{n if n > 1 else ''}") for n in count(1))
            previous = next(name for name in names if not os.path.lexists(name))
            _swap_in(scratch, target, previous)
            print(f"the earlier model is kept as {previous}", file=sys.stderr)
        else:
            if target.exists():
                target.rmdir()
            scratch.rename(target)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _swap_in(new: Path, target: Path, previous: Path) -> None:
    """Where the system can exchange two folders, `target` is a whole model at every instant."""
    new.rename(previous)
    exchange = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    if exchange is None or exchange(_AT_FDCWD, bytes(previous), _AT_FDCWD, bytes(target), _RENAME_EXCHANGE):
        previous.rename(new)
        target.rename(previous)
        new.rename(target)
