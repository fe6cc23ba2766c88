"""Requests made from pages: the five tasks and the random mixtures."""

import json

import numpy as np
import pytest
from contract import violations
from evaluation.drawn import column_pages, page

from odl_sdk import DataError
from odl_sdk.evaluation.mixtures import mixed_request, witnessed_request
from odl_sdk.evaluation.tasks import TASKS, request_for
from odl_sdk.pages import read_pages

PAGES = column_pages(40, seed=1)
ROW = page(*[("text", 2 * i, 40, 1, 20) for i in range(50)], size=(100, 200))


@pytest.mark.parametrize("task", TASKS)
def test_a_page_answers_its_own_request(task):
    rng = np.random.default_rng(0)
    for real in [*PAGES, ROW, page(("text", 1, 1, 5, 5))]:
        request = json.loads(json.dumps(request_for(real, task, rng)))
        assert violations(request, real.to_layout()) == []


def test_tasks_give_away_no_more_than_they_should():
    rng = np.random.default_rng(0)
    given = {task: request_for(ROW, task, rng).get("elements", [{}]) for task in TASKS}
    assert {task: set(elements[0]) - {"id", "category"} for task, elements in given.items()} == {
        "unconditional": set(),
        "categories": set(),
        "sizes": {"width", "height"},
        "completion": {"x", "y", "width", "height"},
        "refinement": {"near"},
    }
    assert [element["id"] for element in given["categories"]] != [box.id for box in ROW.to_layout()]
    assert {len(request_for(ROW, "completion", rng)["elements"]) for _ in range(100)} == set(range(1, 11))
    assert np.std([element["near"][1] for element in given["refinement"]]) == pytest.approx(2, rel=0.25)


def test_a_misspelt_task_gets_the_nearest_name():
    with pytest.raises(DataError, match="did you mean 'refinement'"):
        request_for(ROW, "refinment", np.random.default_rng(0))


def test_mixtures_are_feasible_and_use_every_constraint():
    rng = np.random.default_rng(0)
    untrimmed = page(("image", -5, 0, 60, 60), ("text", 50, 50, 70, 20), ("text", 10, 80, 0, 5))
    fields, element_fields, relations = set(), set(), set()
    for real in [*PAGES, untrimmed, page(("text", 0.1, 0.1, 0.5, 0.5), size=(1, 1))] * 15:
        request, witness = witnessed_request(real, rng)
        assert violations(json.loads(json.dumps(request)), witness) == []
        fields.update(request)
        element_fields.update(*(element for element in request["elements"] if isinstance(element, dict)))
        relations.update(name for _, name, _ in request.get("relations", ()))
    assert fields == {
        *("doc_type", "page", "elements", "count", "categories", "ordered", "margin", "gap"),
        *("keep_out", "columns", "gutter", "relations", "overlap"),
    }
    assert element_fields == {
        "id",
        "category",
        "x",
        "y",
        "width",
        "height",
        "area",
        "aspect",
        "near",
        "background",
    }
    assert len(relations) == 13


def test_a_seed_fixes_a_mixture():
    first, again, other = (mixed_request(PAGES[0], np.random.default_rng(seed)) for seed in (3, 3, 4))
    assert first == again != other


def test_mixtures_of_real_pages_are_feasible(shared):
    rng = np.random.default_rng(0)
    for real in list(read_pages(shared / "corpus" / "val"))[::5]:
        assert violations(*witnessed_request(real, rng)) == []
