"""Whatever turns requests into layouts or failures: a model, a baseline, a file of answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from odl_sdk.errors import ConstraintError
from odl_sdk.evaluation.tasks import Request
from odl_sdk.layout import Box, Layout

if TYPE_CHECKING:
    from odl_sdk.generator import Generator


@dataclass(frozen=True)
class Job:
    """One task's requests for the pages of one group, and a seed to answer them with."""

    group: str
    task: str
    seed: int
    requests: list[Request]


Answer = Layout | Exception
# Gives an answer for each request, in order. A failure is returned, and counted; one raised ends the run.
Method = Callable[[Job], Sequence[Answer]]


def constrained(generator: "Generator", **sampling: Any) -> Method:
    """The model as users get it. `sampling` is `temperature` or `candidates`."""
    return lambda job: generator.generate_batch(job.requests, errors="return", seed=job.seed, **sampling)


def unmasked(generator: "Generator", **sampling: Any) -> Method:
    """The model without masks and repair. `sampling` is `temperature`."""

    def answer(job: Job) -> Sequence[Answer]:
        try:
            return generator.sample_unmasked(job.requests, seed=job.seed, **sampling)
        except ConstraintError as error:
            return [error] * len(job.requests)

    return answer


def noisy_input(job: Job) -> list[Layout]:
    """Answers a refinement request with its own rough boxes."""
    layouts = []
    for request in job.requests:
        boxes = [Box(element["id"], element["category"], *element["near"]) for element in request["elements"]]
        width, height = request["page"]
        layouts.append(Layout(request["doc_type"], width, height, 0, boxes))
    return layouts
