"""What a designer would object to, though no constraint forbids it."""

from itertools import pairwise

import numpy as np
import pytest

import odl_sdk
from odl_sdk.evaluation.matching import matched_iou
from odl_sdk.evaluation.methods import Job, noisy_input
from odl_sdk.evaluation.tasks import request_for
from odl_sdk.pages import Page, Region


def columns_page(rng, columns, gutter, doc_type):
    """Columns of paragraphs that all end level."""
    width, regions = (540 - gutter * (columns - 1)) / columns, []
    for column in range(columns):
        tops = [60, *(60 + 24 * np.sort(rng.choice(np.arange(1, 28), 3, replace=False))), 60 + 24 * 28]
        left = 36 + column * (width + gutter)
        regions += [Region("text", (left, float(a), width, float(b - a - 3))) for a, b in pairwise(tops)]
    return Page(id="page", doc_type=doc_type, width=612, height=792, elements=regions)


def answered(task, count=150, **look):
    rng = np.random.default_rng(0)
    pages = [columns_page(rng, **look) for _ in range(count)]
    requests = [request_for(page, task, rng) for page in pages]
    return pages, requests, odl_sdk.generate_batch(requests, seed=0)


@pytest.mark.parametrize("columns", [2, 5])
def test_refining_tight_columns_squeezes_no_box(columns):
    _, requests, layouts = answered("refinement", columns=columns, gutter=1, doc_type="newspaper")
    for request, layout in zip(requests, layouts, strict=True):
        boxes = {box.id: box for box in layout}
        for element in request["elements"]:
            box, (*_, width, height) = boxes[element["id"]], element["near"]
            assert box.width > width - 0.08 * 612 and box.height > height - 0.08 * 792


@pytest.mark.parametrize("bottom", range(534, 547, 2))
def test_a_rough_box_that_loses_its_room_stays_near_its_place(bottom):
    rough = {
        "title": [30, 20, 900, 30],
        "image": [300, 64, 360, bottom - 64],
        "footer": [430, 526, 100, 12],
        "page_number": [900, 526, 45, 12],
    }
    elements = [{"category": category, "near": near} for category, near in rough.items()]
    elements[1]["height"] = bottom - 64
    for box in odl_sdk.generate({"doc_type": "slide", "elements": elements}, seed=0):
        assert [box.x, box.y] == pytest.approx(rough[box.category][:2], abs=30)


@pytest.mark.parametrize(("doc_type", "columns"), [("academic", 2), ("newspaper", 5)])
def test_refinement_comes_nearer_the_true_page(doc_type, columns):
    pages, requests, layouts = answered("refinement", columns=columns, gutter=10, doc_type=doc_type)

    def iou(answers):
        return np.mean([matched_iou(Page.from_layout(a, ""), b) for a, b in zip(answers, pages, strict=True)])

    assert iou(layouts) > iou(noisy_input(Job("", "refinement", 0, requests))) + 0.04


def test_columns_of_given_sizes_end_level():
    *_, layouts = answered("sizes", columns=2, gutter=18, doc_type="academic")
    level = 0
    for layout in layouts:
        left, right = (
            max(box.y + box.height for box in layout if (box.x + box.width / 2 > 306) == side)
            for side in (False, True)
        )
        level += abs(left - right) < 1
    assert level >= 0.8 * len(layouts)


def test_a_slide_left_to_the_model_is_lined_up_and_seldom_bare():
    def lines_up(box, layout):
        guides = [(other.x, other.x + other.width) for other in layout if other is not box] + [
            (0, layout.width)
        ]
        misses = np.array(guides) - (box.x, box.x + box.width)
        return min(abs(misses).min(), abs(misses.mean(1)).min()) < 0.003 * layout.width

    tidy, layouts = 0, odl_sdk.generate_batch([{"doc_type": "slide"}] * 100, seed=0)
    for layout in layouts:
        body = [box for box in layout if box.category not in ("header", "footer")]
        tidy += np.mean([lines_up(box, layout) for box in body]) > 0.75
    assert tidy >= 95
    assert sum(len(layout.elements) <= 2 for layout in layouts) < 50


@pytest.mark.parametrize(
    ("request_", "least"),
    [
        ({"doc_type": "newspaper", "count": 120}, 0.55),
        ({"doc_type": "academic", "count": 70, "margin": 30}, 0.45),
    ],
)
def test_crowded_pages_have_no_gaping_holes(request_, least):
    layouts = odl_sdk.generate_batch([request_] * 40, seed=0)
    fills = [sum(box.width * box.height for box in page) / page.width / page.height for page in layouts]
    assert np.quantile(fills, 0.1) > least


def test_a_large_count_is_not_made_up_with_footers():
    for layout in odl_sdk.generate_batch([{"doc_type": "academic", "count": 150}] * 20, seed=0):
        assert sum(box.category in ("header", "footer") for box in layout) <= 6


def texts(*heights):
    return [{"id": f"t{i}", "category": "text", "width": 250, "height": h} for i, h in enumerate(heights)]


def test_levelling_keeps_equal_boxes_in_their_order():
    request = {"doc_type": "academic", "page": [612, 792], "elements": texts(*[90] * 5, 200, 140, 55, 230)}
    for layout in odl_sdk.generate_batch([request] * 100, seed=0):
        assert [box.id for box in layout if box.height == 90] == ["t0", "t1", "t2", "t3", "t4"]
