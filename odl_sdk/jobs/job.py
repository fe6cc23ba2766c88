"""What a job is, whatever it makes and wherever it runs."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from odl_sdk.errors import ModelError
from odl_sdk.wire import error_fields


class Part(NamedTuple):
    """Consecutive rows, of which the first has the number `start`."""

    start: int
    rows: list[Any]
    seed: int  # the job's


class Failure(NamedTuple):
    """A row that failed, and the user's name for it if it has one."""

    error: Exception
    id: str | int | None = None


class Outcome(NamedTuple):
    """A finished part, as JSON lines."""

    start: int
    records: bytes
    failures: bytes


class Summary(msgspec.Struct, frozen=True):
    rows: int
    failed: int
    seed: int


# Gives each row's record or its Failure, and may write files under the folder. It must pickle,
# and a row's result may depend only on the row, its number and the seed.
Work = Callable[[Part, Path], Sequence[Any]]


@dataclass(frozen=True)
class Job:
    rows: Iterable[Any]
    total: int
    work: Work
    part_size: int  # at most: about a second's work
    gather: Callable[[Iterator[bytes], Path], None]  # writes the output from all records, in order, as JSON
    outputs: tuple[str, ...]  # the names that `work` and `gather` write in the folder
    settings: Mapping[str, Any]  # all that decides the output; a resume must match it


def perform(work: Work, part: Part, folder: Path) -> Outcome:
    records, failures = [], []
    for row, result in enumerate(work(part, folder), part.start):
        if isinstance(result, Failure):
            label = {} if result.id is None else {"id": result.id}
            failures.append({"row": row, **label, **error_fields(result.error)})
        else:
            records.append(result)
    encoder = msgspec.json.Encoder()
    return Outcome(part.start, encoder.encode_lines(records), encoder.encode_lines(failures))


def attempt(function: Callable[..., Any], *arguments: Any) -> Any:
    """One row's result or Failure. A full disk is not the row's fault, so that stops the job instead."""
    try:
        return function(*arguments)
    except (OSError, MemoryError, ModelError):
        raise
    except Exception as error:
        return Failure(error)
