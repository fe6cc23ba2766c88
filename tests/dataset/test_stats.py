import json

import numpy as np
import pytest
from dataset.made import odl, page, written
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from odl_sdk.pages import write_pages


def test_sets_are_summed_up_and_drawn_side_by_side(tmp_path):
    pages = [page("a", [(0, 0, 50, 25), (25, 0, 50, 25)], "$\\odd/../type$"), page("b", [], "blank")]
    write_pages(pages, tmp_path / "real.jsonl")
    generated = written(tmp_path / "model.jsonl", json.dumps(pages[0].to_layout().to_dict()))
    result = odl("stats", tmp_path / "real.jsonl", generated, "--by", "doc_type", "-o", tmp_path / "plots")
    odd, blank, model = result.rows
    medians = [odd[name]["median"] for name in ("elements", "fill", "overlap", "page_aspect", "box_aspect")]
    assert medians == pytest.approx([2, 0.1875, 0.25, 1, 2], abs=1e-3)
    assert (odd["categories"], blank["box_aspect"]) == ({"text": 2}, None)
    assert model | {"set": odd["set"]} == odd
    pictures = sorted((tmp_path / "plots").iterdir())
    names = ["sheet-1-real-odd-type", "sheet-2-real-blank", "sheet-3-model-odd-type", "stats"]
    assert [path.stem for path in pictures] == names
    assert all(np.asarray(Image.open(path)).std() > 0 for path in pictures)


@settings(max_examples=40)
@given(st.lists(st.tuples(*[st.integers(-20, 110)] * 2, *[st.integers(0, 80)] * 2), max_size=12))
def test_fill_is_the_share_of_painted_cells(tmp_path_factory, boxes):
    painted = np.zeros((220, 220))
    for x, y, width, height in boxes:
        painted[20 + y : 20 + y + height, 20 + x : 20 + x + width] = 1
    write_pages([page("a", boxes)], file := tmp_path_factory.mktemp("fill") / "in.jsonl")
    assert odl("stats", file).rows[0]["fill"]["median"] == pytest.approx(
        painted[20:120, 20:120].mean(), abs=1e-3
    )
