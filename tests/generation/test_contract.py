"""Every returned layout meets its request, by a checker that shares nothing with the core's."""

import numpy as np
import pytest
from contract import violations
from hypothesis import given, settings
from hypothesis import strategies as st

import odl_sdk
from odl_sdk.constraints import RELATIONS
from odl_sdk.evaluation.mixtures import mixed_request
from odl_sdk.evaluation.tasks import TASKS, request_for
from odl_sdk.geometry import trimmed
from odl_sdk.pages import Page, read_pages

TYPES = sorted(odl_sdk.Generator().doc_types)


def requests_from(pages, task):
    rng = np.random.default_rng(0)
    return [mixed_request(page, rng) if task == "mixed" else request_for(page, task, rng) for page in pages]


def answered_share(requests):
    answers = odl_sdk.generate_batch(requests, errors="return", seed=0)
    for request, answer in zip(requests, answers, strict=True):
        if isinstance(answer, odl_sdk.OdlError):
            assert not answer.proved, (answer, request)
        else:
            assert violations(request, answer) == [], request
    return np.mean([isinstance(answer, odl_sdk.Layout) for answer in answers])


@pytest.mark.parametrize("task", [*TASKS, "mixed"])
def test_feasible_requests_are_answered(task):
    asked = [{"doc_type": name, "count": count} for name in TYPES for count in (2, 5, 9, 14, 22, 40)]
    witnesses = [
        trimmed(Page.from_layout(layout, "")) for layout in odl_sdk.generate_batch(asked * 2, seed=1)
    ]
    assert answered_share(requests_from(witnesses, task)) >= 0.98


@pytest.mark.parametrize("task", [*TASKS, "mixed"])
def test_requests_from_real_pages_are_answered(shared, task):
    pages = [trimmed(page) for page in list(read_pages(shared / "corpus" / "val"))[::8]]
    assert answered_share(requests_from([page for page in pages if page.elements], task)) >= 0.99


def exact_or_range(values):
    ends = st.tuples(values, values).map(sorted)
    return values | ends | ends.map(lambda pair: [pair[0], None]) | ends.map(lambda pair: [None, pair[1]])


@st.composite
def any_request(draw):
    """Well-formed, but as often impossible as not."""
    unit = draw(st.sampled_from([1e-3, 1.0, 12700.0]))
    width, height = draw(st.sampled_from([(600, 800), (960, 540), (1000, 1000), (300, 1500)]))

    def length(low, high):
        return (st.integers(low, high) | st.floats(low, high)).map(lambda value: value * unit)

    box = st.tuples(length(-20, 500), length(-20, 500), length(5, 250), length(5, 250)).map(list)
    fields = {
        "x": exact_or_range(length(0, 280)),
        "y": exact_or_range(length(0, 450)),
        "width": exact_or_range(length(5, 250)),
        "height": exact_or_range(length(5, 250)),
        "area": exact_or_range(length(500, 30000).map(lambda value: value * unit)),
        "aspect": st.floats(0.3, 4),
        "near": box,
        "background": st.booleans(),
    }
    elements = []
    for index in range(draw(st.integers(1, 7))):
        names = draw(
            st.lists(st.sampled_from(sorted(fields)), max_size=2) | st.just(["x", "y", "width", "height"])
        )
        category = draw(st.sampled_from(["text", "image", "title", "code"]))
        elements.append(
            {"id": f"id{index}", "category": category} | {name: draw(fields[name]) for name in names}
        )
    ids = st.sampled_from([element["id"] for element in elements])
    relations = st.lists(st.tuples(ids, st.sampled_from(RELATIONS), ids), max_size=3)
    options = {
        "count": st.sampled_from(["auto", len(elements) + 3, [len(elements), 12]]),
        "margin": length(0, 60),
        "gap": length(0, 20),
        "keep_out": st.lists(box, max_size=2),
        "columns": st.integers(1, 12),
        "relations": relations.map(lambda triples: [list(t) for t in triples if t[0] != t[2]]),
        "ordered": st.booleans(),
        "overlap": st.booleans(),
        "temperature": st.sampled_from([0, 0.5, 3]),
        "candidates": st.integers(1, 3),
    }
    request = {
        "doc_type": draw(st.sampled_from(TYPES)),
        "page": [width * unit, height * unit],
        "elements": elements,
    }
    return request | {
        name: draw(options[name]) for name in draw(st.lists(st.sampled_from(sorted(options)), max_size=4))
    }


@settings(max_examples=300)
@given(any_request(), st.integers(0, 2**53 - 1))
def test_there_is_no_third_outcome(request_, seed):
    try:
        layout = odl_sdk.generate(request_, seed=seed)
    except odl_sdk.UnsatisfiableError as error:
        assert set(error.ids) <= {element["id"] for element in request_["elements"]}
    else:
        assert violations(request_, layout) == []


def test_a_position_too_small_to_rescale_comes_back_as_given():
    (box,) = odl_sdk.generate({"doc_type": "academic", "elements": [{"y": 2.3e-309}], "count": 1}, seed=0)
    assert box.y == 2.3e-309


@pytest.mark.parametrize("doc_type", ["newspaper", "slide", "academic"])
@pytest.mark.parametrize("extra", [{"count": 256}, {"elements": ["text", "heading"] * 128, "ordered": True}])
def test_the_fullest_page_has_no_slivers(doc_type, extra):
    request = {"doc_type": doc_type} | extra
    layout = odl_sdk.generate(request, seed=2)
    assert violations(request, layout) == []
    assert np.median([box.width * box.height for box in layout]) > 0.0003 * layout.width * layout.height


def test_tiles_that_fill_the_page_exactly_are_packed():
    request = {"doc_type": "report", "page": [600, 800], "elements": [{"width": 200, "height": 200}] * 12}
    assert violations(request, odl_sdk.generate(request, seed=0)) == []


def test_a_page_reaches_its_margin():
    request = {
        "doc_type": "report",
        "page": [600, 800],
        "margin": 40,
        "elements": ["title", "text", "table", "text"],
    }
    for layout in odl_sdk.generate_batch([request] * 20, seed=0):
        assert min(box.y for box in layout) == pytest.approx(40)
        assert max(box.y + box.height for box in layout) == pytest.approx(760)


def test_a_free_background_fills_the_page_under_the_rest():
    elements = ["title", {"id": "photo", "background": True}]
    photo, title = odl_sdk.generate({"doc_type": "slide", "page": [16, 9], "elements": elements}, seed=0)
    assert photo == odl_sdk.Box("photo", "image", 0, 0, 16, 9)
    assert title.category == "title"


def test_candidates_give_fuller_pages():
    def fill(candidates):
        layouts = odl_sdk.generate_batch(
            [{"doc_type": "report", "count": 8}] * 40, seed=0, candidates=candidates
        )
        return sum(box.width * box.height for layout in layouts for box in layout)

    assert fill(8) > 1.05 * fill(1)


PAIR = [{"id": id, "category": "image"} for id in "ab"]
SIDE_BY_SIDE = {"elements": PAIR, "relations": [["a", "same_top", "b"], ["a", "same_width", "b"]]}
PANEL = {"id": "a", "x": 0, "y": 0, "width": 595, "height": 400, "background": True}


@pytest.mark.parametrize(
    "fields",
    [
        SIDE_BY_SIDE | {"margin": 30},
        SIDE_BY_SIDE | {"columns": 2, "gutter": 12, "ordered": True},
        {"margin": 30, "gap": 12, "ordered": True, "elements": ["title", {"width": 444, "height": 781}]},
        {"columns": 3, "gutter": 12, "margin": 36, "elements": [{"width": 166.42667}]},
        {"elements": [{"width": np.float32(595.28).item()}]},
        {"gap": 10, "elements": [PANEL, {"id": "b", "y": 400}], "relations": [["b", "directly_below", "a"]]},
        {
            "page": [210, 297],
            "elements": [
                {"id": "a", "width": 210},
                {"id": "b", "y": 89.1, "area": 43659, "aspect": 210 / 207.9},
            ],
            "relations": [["a", "same_left", "b"], ["a", "same_right", "b"]] * 20,
        },
    ],
)
def test_tight_requests_as_people_type_them_are_answered(fields):
    assert answered_share([{"doc_type": "magazine", "page": "A4"} | fields] * 20) == 1


def test_a_gallery_has_no_stamps():
    pictures = [{"category": "image", "aspect": 1.5}] * 4
    request = {"doc_type": "magazine", "page": "A4", "margin": 36, "gap": 12, "elements": pictures}
    assert min(box.height for layout in odl_sdk.generate_batch([request] * 50, seed=0) for box in layout) > 30


def test_an_upright_picture_leaves_room_for_the_text():
    elements = ["title", {"category": "image", "aspect": 0.8}, "caption", "text", "heading", "text", "text"]
    request = {"doc_type": "magazine", "page": "A5", "margin": 28, "gap": 8, "elements": elements}
    for layout in odl_sdk.generate_batch([request] * 50, seed=0):
        text = sum(box.width * box.height for box in layout if box.category == "text")
        assert text > 0.1 * layout.width * layout.height
