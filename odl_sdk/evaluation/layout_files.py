"""Files of layouts that something else made: JSON lines of layouts, or of pages in the corpus format."""

import gzip
import zlib
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import msgspec

from odl_sdk.errors import DataError
from odl_sdk.evaluation.methods import Answer, Job, Method
from odl_sdk.evaluation.settings import MOST_ELEMENTS
from odl_sdk.files import PathLike, replacing
from odl_sdk.layout import Layout
from odl_sdk.pages import Page, page_files

_FARTHEST_PAGES = 100


def flaw(layout: Layout) -> str | None:
    """Why a layout cannot be scored, if it cannot."""
    if not (layout.width > 0 and layout.height > 0):
        return "the page has no size"
    if len(layout) > MOST_ELEMENTS:
        return f"{len(layout)} elements are past the limit of {MOST_ELEMENTS}"
    for box in layout:
        shares = (
            box.x / layout.width,
            box.y / layout.height,
            box.width / layout.width,
            box.height / layout.height,
        )
        if box.width < 0 or box.height < 0 or not all(abs(share) < _FARTHEST_PAGES for share in shares):
            return f"element {box.id!r} has a negative size or lies far off the page"
    return None


def read_layouts(*paths: PathLike) -> list[Layout]:
    """The layouts of files and folders. Any other line is a DataError that names it."""
    layouts = []
    for path in page_files(paths):
        for answer in _answers(path):
            if isinstance(answer, Exception):
                raise answer
            layouts.append(answer)
    return layouts


def write_requests(jobs: Sequence[Job], path: PathLike) -> None:
    """A request a line, for another program to answer in the same order."""
    with replacing(path) as scratch:
        scratch.write_bytes(msgspec.json.Encoder().encode_lines([r for job in jobs for r in job.requests]))


def recorded(path: PathLike, jobs: Sequence[Job]) -> Method:
    """The answers to `write_requests`, a line each. JSON that is no layout, such as `null`, is a failure."""
    answers = list(_answers(Path(path)))
    requests = [request for job in jobs for request in job.requests]
    advice = "use the pages and options that wrote the requests"
    if len(answers) != len(requests):
        raise DataError(f"{path}: holds {len(answers)} answers for {len(requests)} requests; {advice}")
    for number, (answer, request) in enumerate(zip(answers, requests, strict=True), 1):
        if isinstance(answer, Layout) and [answer.width, answer.height] != request["page"]:
            raise DataError(f"{path}: answer {number} is not on a page of {request['page']}; {advice}")
    remaining = iter(answers)
    by_job = {(job.group, job.task): list(islice(remaining, len(job.requests))) for job in jobs}
    return lambda job: by_job[job.group, job.task]


def _answers(path: Path) -> Iterator[Answer]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    place = str(path)
    try:
        with opener(path, "rt", encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, 1):
                place = f"{path}, line {number}"
                if line.strip():
                    yield _answer(msgspec.json.decode(line), place)
    except msgspec.DecodeError as error:
        raise DataError(f"{place}: not JSON lines, one layout a line: {error}") from error
    except (OSError, EOFError, UnicodeError, RecursionError, zlib.error) as error:
        raise DataError(f"{path}: {error}") from error


def _answer(data: object, place: str) -> Answer:
    try:
        is_page = isinstance(data, dict) and "id" in data and "format" not in data
        layout = msgspec.convert(data, Page).to_layout() if is_page else Layout.from_dict(data)
    except (DataError, msgspec.ValidationError) as error:
        return DataError(f"{place}: {error}")
    reason = flaw(layout)
    return DataError(f"{place}: {reason}") if reason else layout
