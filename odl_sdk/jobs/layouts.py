"""The job of `odl batch`: a layout for each request, and on demand its rendered page."""

from collections.abc import Iterator, Sequence
from contextlib import chdir, nullcontext
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from odl_sdk.errors import ConstraintError, DataError
from odl_sdk.files import PathLike, replacing
from odl_sdk.jobs.job import Failure, Job, Part, attempt
from odl_sdk.jobs.models import JobModel, fingerprint
from odl_sdk.jobs.request_files import RequestFiles, Row
from odl_sdk.layout import Layout
from odl_sdk.seeds import row_seed
from odl_sdk.wire import decode_request, layout_fields, take_dressing

LAYOUTS, PAGES = "layouts.jsonl", "pages"


class _Order(NamedTuple):
    label: dict[str, Any]  # what ties the output to the input
    request: dict[str, Any]
    dressing: dict[str, Any]


def _order(row: Row, number: int, seed: int) -> _Order:
    request = decode_request(row) if isinstance(row, str) else dict(row)
    if isinstance(request.get("request"), str):  # A column of JSON text holds what a typed column cannot.
        request = decode_request(request.pop("request")) | request
    label: dict[str, Any] = {"row": number}
    if "id" in request:
        label["id"] = request.pop("id")
        if not isinstance(label["id"], str | int):
            raise ConstraintError("id: expected text or a whole number")
    if request.get("seed") is None:
        request["seed"] = row_seed(seed, number)
    return _Order(label, request, take_dressing(request))


@dataclass(frozen=True)
class _LayoutWork:
    model: JobModel
    render: str | None
    height: int
    base: Path  # of the pictures and fonts that rows name

    def __call__(self, part: Part, folder: Path) -> list[Any]:
        orders = [attempt(_order, row, number, part.seed) for number, row in enumerate(part.rows, part.start)]
        requests = [order.request for order in orders if isinstance(order, _Order)]
        generator = self.model.load()
        batch = attempt(lambda: generator.generate_batch(requests, errors="return"))
        if isinstance(batch, Failure):  # One by one, so that only the row at fault fails.
            batch = [attempt(generator.generate, request) for request in requests]
        layouts, results = iter(batch), []
        for order in orders:
            if isinstance(order, Failure):
                results.append(order)
                continue
            result = attempt(self._record, order, next(layouts), folder)
            results.append(
                result._replace(id=order.label.get("id")) if isinstance(result, Failure) else result
            )
        return results

    def _record(self, order: _Order, layout: Layout | Exception | Failure, folder: Path) -> Any:
        if not isinstance(layout, Layout):
            return layout if isinstance(layout, Failure) else Failure(layout)
        record = {**order.label, **layout_fields(layout)}
        if self.render:
            from odl_sdk.rendering import render

            record["file"] = name = f"{PAGES}/{order.label['row']:06}.{self.render}"
            with chdir(self.base) if self.base.is_dir() else nullcontext():
                render(layout, folder / name, height=self.height, **order.dressing)
        return record


def _gather(records: Iterator[bytes], folder: Path) -> None:
    with replacing(folder / LAYOUTS) as scratch, scratch.open("wb") as file:
        file.writelines(records)


def layout_job(
    paths: Sequence[PathLike], *, model: str | None = None, render: str | None = None, height: int = 1600
) -> Job:
    """Rows are numbered from 0 across all `paths`. `render` is a document format, such as "pdf"."""
    if render:
        import_module("odl_sdk.rendering")  # A missing extra is not each row's failure.
    rows = RequestFiles(paths)
    if not (total := sum(1 for _ in rows)):
        raise DataError(f"{', '.join(map(str, paths))}: no requests")
    work = _LayoutWork(JobModel.named(model), render, height, rows.paths[0].absolute().parent)
    settings = {"input": fingerprint(rows.paths), "model": work.model.fingerprint, "render": render}
    return Job(
        rows,
        total,
        work,
        part_size=16 if render else 2048,
        gather=_gather,
        outputs=(LAYOUTS, PAGES),
        settings={"command": "batch", **settings, "height": height if render == "png" else None},
    )
