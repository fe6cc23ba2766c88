import random

import pytest
from contract import violations
from hypothesis import given, settings
from hypothesis import strategies as st

import odl_sdk
from odl_sdk import ConstraintError, UnsatisfiableError


def check(request, pages):
    """Each element is on one page, in order, and each page meets its share of the request."""
    elements = {element["id"]: element for element in request["elements"]}
    assert [box.id for page in pages for box in page] == list(elements)
    for page in pages:
        relations = [r for r in request.get("relations", []) if r[0] in page or r[2] in page]
        assert all(r[0] in page and r[2] in page for r in relations)
        share = {
            **request,
            "elements": [elements[box.id] for box in page],
            "relations": relations,
            "ordered": True,
        }
        assert violations(share, page) == []


def texts(count, **fields):
    return [{"id": f"t{n}", "category": "text", **fields} for n in range(count)]


@settings(max_examples=40)
@given(st.integers(0, 10**6))
def test_every_constraint_holds_on_every_page(seed):
    rng = random.Random(seed)
    unit = rng.choice([1, 1 / 842, 12_700])
    request = {
        "doc_type": rng.choice(["report", "magazine", "slide", "newspaper"]),
        "page": [595 * unit, 842 * unit],
    }
    for options in {"margin": 40 * unit}, {"gap": 6 * unit}, {"columns": rng.randint(1, 4)}:
        request |= options if rng.random() < 0.5 else {}
    kinds = [
        lambda: {"category": "text", "area": rng.uniform(5000, 30000) * unit**2},
        lambda: {"category": "text", "area": [rng.uniform(5000, 30000) * unit**2, None]},
        lambda: {"category": "image", "aspect": rng.uniform(0.8, 2.5)},
        lambda: {"category": "table", "height": [60 * unit, 200 * unit]},
        lambda: {"category": "heading", "height": 17.3 * unit},
        lambda: {"category": rng.choice(["title", "caption", "list", "formula"])},
        lambda: {},
    ]
    request["elements"] = [{"id": f"e{n}", **rng.choice(kinds)()} for n in range(rng.randint(2, 40))]
    request["relations"] = [["e1", rng.choice(["below", "directly_below"]), "e0"]]
    check(request, odl_sdk.paginate(request, seed=seed))


def test_pages_are_full_and_figures_keep_their_captions():
    elements = []
    for n, text in enumerate(texts(300)):
        elements.append({**text, "area": 9000 + n * 7919 % 20000})
        if n % 6 == 0:
            elements += [
                {"id": f"i{n}", "category": "image", "aspect": 1.5},
                {"id": f"c{n}", "category": "caption", "height": 12},
            ]
        if n % 7 == 0:
            elements.append({"id": f"h{n}", "category": "heading", "height": 14})
    request = {"doc_type": "magazine", "page": [600, 800], "margin": 50, "columns": 2, "elements": elements}
    pages = odl_sdk.paginate(request, seed=3)
    check(request, pages)
    for page in pages[:-1]:
        assert sum(box.width * box.height for box in page) > 0.65 * 500 * 700
        assert page.elements[0].category != "caption" and page.elements[-1].category != "heading"


def test_the_model_sets_pages_that_a_flow_cannot():
    elements = texts(24, area=25000)
    elements[0] = {"id": "logo", "category": "image", "x": 480.5, "y": 20.25, "width": 80, "height": 40}
    base = {"doc_type": "report", "page": "A4", "margin": 40, "elements": elements}
    for more in {"keep_out": [[0, 700, 300, 142]]}, {"relations": [["t15", "left_of", "t16"]]}:
        pages = odl_sdk.paginate(base | more, seed=1)
        check(base | more, pages)
        assert len(pages) <= 5


def test_a_seed_gives_the_same_document():
    request = {"doc_type": "academic", "elements": ["heading", "text", "text", "image"] * 10}
    pages = odl_sdk.paginate(request)
    assert len(pages) > 1 and sum(map(len, pages)) == 40
    assert odl_sdk.paginate(request, seed=pages[0].seed) == pages


def test_an_element_too_large_for_any_page_is_named():
    elements = [*texts(30, area=20000), {"id": "huge", "category": "text", "area": 10**6}]
    with pytest.raises(UnsatisfiableError) as caught:
        odl_sdk.paginate({"doc_type": "report", "page": "A4", "elements": elements})
    assert caught.value.ids == ["huge"]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"elements": []}, "elements"),
        ({"count": "auto"}, "count"),
        ({"doc_type": "reprot"}, "report"),
        ({"elements": texts(2, area=-1)}, "area"),
        ({"elements": texts(300) + texts(1)}, "t0"),
        ({"elements": [{"category": "txet", "width": 9, "height": 9}], "margin": 9}, "text"),
        ({"relations": [["t0", "above", "nobody"]]}, "nobody"),
        ({"elements": ["text"] * 10**6}, "elements"),
    ],
)
def test_malformed_requests_are_refused(fields, message):
    with pytest.raises(ConstraintError, match=message):
        odl_sdk.paginate({"doc_type": "report", "page": "A4", "elements": texts(3, area=9000), **fields})
