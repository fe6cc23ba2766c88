"""A general language model as a method: each request in words, after some solved examples."""

import json
import re
from collections.abc import Callable, Sequence

import msgspec
import numpy as np
from tqdm import tqdm

from odl_sdk.errors import DataError
from odl_sdk.evaluation.methods import Answer, Job, Method
from odl_sdk.evaluation.tasks import Request, request_for
from odl_sdk.geometry import in_reading_order, trimmed
from odl_sdk.layout import Box, Layout
from odl_sdk.pages import Page

Message = dict[str, str]
# Takes the messages so far, how many elements the reply should hold, and a seed. Gives the reply.
Chat = Callable[[list[Message], int, int], str]

_HEIGHT = 1000
_FIELDS = ("x", "y", "width", "height")
_ROWS = list[tuple[str, float, float, float, float]]
_LIST_OF_ROWS = re.compile(r'\[\s*\[\s*"')
_FORMAT = (
    "Answer with only a JSON list of all the page's elements in reading order, each as "
    '["category", x, y, width, height] from the top-left corner. Elements must not overlap.'
)
_INSTRUCTIONS = {
    "unconditional": "Design the page.",
    "categories": "Choose a size and a position for each of these elements:",
    "sizes": 'Choose a position for each of these elements, given as ["category", width, height]:',
    "completion": "Keep these elements exactly, and add the rest:",
    "refinement": "Tidy up these roughly placed elements:",
}


class UnparsableAnswer(DataError):
    """The reply holds no layout. It is counted as a failure."""


class PromptTooLong(DataError):
    """The prompt leaves the model no room to reply. It is counted as a failure."""


def _count(request: Request) -> int:
    return int(request.get("count") or len(request["elements"]))


def _question(request: Request, task: str, usual: Sequence[str]) -> str:
    width, height = request["page"]
    scale, rows = _HEIGHT / height, []
    for element in request.get("elements", ()):
        numbers = element.get("near") or [element[field] for field in _FIELDS if field in element]
        category = element["category"]
        rows.append([category, *(round(scale * number) for number in numbers)] if numbers else category)
    given = {element["category"] for element in request.get("elements", ())}
    valid = sorted(request.get("categories") or given.union(usual if task == "completion" else ()))
    return (
        f"Lay out a page. Document type: {request['doc_type']}. Canvas: {round(scale * width)} x {_HEIGHT}. "
        f"Elements: {_count(request)}. Categories: {', '.join(valid)}.\n"
        f"{_INSTRUCTIONS[task]} {json.dumps(rows, ensure_ascii=False) if rows else ''}\n{_FORMAT}"
    )


def _solution(page: Page) -> str:
    scale = _HEIGHT / page.height
    rows = [[r.category, *(round(scale * number) for number in r.bbox)] for r in page.elements]
    return json.dumps(rows, ensure_ascii=False)


def _layout(reply: str, request: Request) -> Layout:
    """Reads the first list of rows in a reply, whatever prose or code fence surrounds it."""
    start = _LIST_OF_ROWS.search(reply)
    try:
        rows = msgspec.convert(
            json.JSONDecoder().raw_decode(reply, start.start() if start else len(reply))[0], _ROWS
        )
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise UnparsableAnswer(f"no list of boxes in the reply {reply[:80]!r}") from error
    width, height = request["page"]
    boxes = [
        Box(f"e{index}", category.strip().lower(), *(number * height / _HEIGHT for number in numbers))
        for index, (category, *numbers) in enumerate(rows)
    ]
    return Layout(request["doc_type"], width, height, 0, boxes)


def prompted(chat: Chat, training: Sequence[Page], shots: int) -> Method:
    """Each request follows `shots` random training pages of its type, solved for the same task."""

    def answer(job: Job) -> list[Answer]:
        doc_type = job.requests[0]["doc_type"].lower()
        pool = [page for page in training if page.doc_type.lower() == doc_type and page.elements]
        pool = [page for page in pool if job.group.endswith(f"/{page.source}")] or pool
        if len(pool) < shots:
            raise DataError(f"{shots} examples need as many training pages of {doc_type}, not {len(pool)}")
        usual = sorted({region.category for page in pool for region in page.elements})
        answers: list[Answer] = []
        for index, request in enumerate(tqdm(job.requests, desc=job.task, leave=False, disable=None)):
            rng = np.random.default_rng([job.seed, index])
            messages = []
            for place in rng.choice(len(pool), shots, replace=False) if shots else ():
                page = trimmed(pool[place] if pool[place].ordered else in_reading_order(pool[place]))
                question = _question(request_for(page, job.task, rng), job.task, usual)
                messages += [
                    {"role": "user", "content": question},
                    {"role": "assistant", "content": _solution(page)},
                ]
            messages.append({"role": "user", "content": _question(request, job.task, usual)})
            try:
                answers.append(_layout(chat(messages, _count(request), int(rng.integers(2**31))), request))
            except (UnparsableAnswer, PromptTooLong) as failure:
                answers.append(failure)
        return answers

    return answer
