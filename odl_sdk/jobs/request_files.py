"""The rows of JSON-lines and Parquet files, streamed."""

import gzip
import zlib
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from odl_sdk.errors import DataError, needs_extra
from odl_sdk.files import PathLike

Row = str | dict[str, Any]  # JSON text is left for the workers to decode
_ROWS_PER_READ = 256


def _lines(path: Path) -> Iterator[Row]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    # A byte that is not UTF-8 then fails its own row, and no other.
    with opener(path, "rt", encoding="utf-8-sig", errors="surrogateescape") as lines:
        yield from (line for line in lines if line.strip())


def _as_written(value: Any) -> Any:
    """Undoes what tables do to requests: nulls for keys that a row lacks, floats for gapped whole numbers."""
    if isinstance(value, dict):
        return {key: _as_written(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_as_written(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() and 0 < abs(value) < 2**53 else value


def _parquet(path: Path) -> Iterator[Row]:
    with needs_extra("batch"):
        from pyarrow import parquet

    with parquet.ParquetFile(path, buffer_size=2**20, pre_buffer=False) as file:
        columns = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
        for batch in file.iter_batches(_ROWS_PER_READ, columns=columns, use_threads=False):
            yield from map(_as_written, batch.to_pylist(maps_as_pydicts="strict"))


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


class RequestFiles:
    """Can be read more than once, and refuses to go on if a file changes meanwhile."""

    def __init__(self, paths: Iterable[PathLike]) -> None:
        self.paths = [Path(path) for path in paths]
        for path in self.paths:
            if not path.is_file():
                raise DataError(f"{path}: {'not a regular file' if path.exists() else 'no such file'}")
        self._stamps = {path: _stamp(path) for path in self.paths}

    def __iter__(self) -> Iterator[Row]:
        for path in self.paths:
            rows = _parquet(path) if path.suffix.lower() in (".parquet", ".pq") else _lines(path)
            while True:
                try:
                    some = list(islice(rows, _ROWS_PER_READ))
                except (OSError, EOFError, KeyError, ValueError, zlib.error) as error:
                    raise DataError(f"{path}: {error}") from error
                if _stamp(path) != self._stamps[path]:
                    raise DataError(f"{path} changed while the job was reading it")
                if not some:
                    break
                yield from some
