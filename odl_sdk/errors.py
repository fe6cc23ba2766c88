"""Every error that the package raises on purpose."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class OdlError(Exception):
    """The base of all our errors. Its message is meant for the user."""


class ConstraintError(OdlError, ValueError):
    """The request is malformed or past a limit."""


class DataError(OdlError, ValueError):
    """A file or other input cannot be read or written as asked."""


class ModelError(OdlError):
    """The model or the device cannot be had."""


class UnsatisfiableError(OdlError):
    """No layout meets the request. `proved` is false when the search gave up instead."""

    def __init__(self, message: str, ids: Iterable[str] = (), proved: bool = False) -> None:
        super().__init__(message)
        self.ids = list(ids)
        self.proved = proved


def unknown_name(kind: str, name: str, valid: Iterable[str]) -> str:
    """A message for a misspelt name that offers the nearest valid one."""
    names = list(valid)
    nearest = get_close_matches(name[:80], names, n=1)
    hint = f"did you mean {nearest[0]!r}?" if nearest else f"choose from: {', '.join(names[:40])}"
    return f"unknown {kind} {name[:80]!r}; {hint}"


@contextmanager
def needs_extra(extra: str, error: Callable[[str], OdlError] = OdlError) -> Iterator[None]:
    """Turns a failed import of an optional dependency into advice on what to install."""
    try:
        yield
    except ModuleNotFoundError as missing:
        raise error(
            f"{missing.name} is not installed; it comes with the {extra!r} extra: "
            f'run pip install ".[{extra}]" in the odl_sdk checkout'
        ) from missing
