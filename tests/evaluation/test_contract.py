"""The independent checker passes what the contract allows and catches each kind of breach."""

import pytest
from contract import violations


def layout(*boxes, size=(100, 200), doc_type="report", seed=1):
    fields = ("id", "category", "x", "y", "width", "height")
    elements = [dict(zip(fields, box, strict=True)) for box in boxes]
    return {"doc_type": doc_type, "width": size[0], "height": size[1], "seed": seed, "elements": elements}


def broken_fields(request, page):
    return [fault.split(":")[0] for fault in violations({"doc_type": "report", **request}, page)]


A, B, C = ("a", "title", 10, 10, 80, 20), ("b", "text", 10, 34, 35, 100), ("c", "image", 55, 34, 35, 50)
PAGE = layout(A, B, C)
ABC = [{"id": "a"}, {"id": "b"}, {"id": "c"}]


def pin(box, **more):
    return dict(zip(("id", "category", "x", "y", "width", "height"), box, strict=True)) | more


def of_b(**fields):
    return {"elements": [{"id": "b", **fields}], "count": 3}


@pytest.mark.parametrize(
    ("field", "met", "broken"),
    [
        ("doc_type", {"doc_type": "Report"}, {"doc_type": "slide"}),
        ("page", {"page": [100, 200]}, {"page": [100, 200.00001]}),
        ("page", {"page": "1:2"}, {"page": "1:2 landscape"}),
        ("count", {"count": 3}, {"count": 4}),
        ("count", {"count": [2, 3]}, {"count": [1, 2]}),
        ("count", {"elements": ["text"], "count": "auto"}, {"elements": ["text"]}),
        ("elements", {"elements": ["image", "TEXT", "title"]}, {"elements": ["text", "text", "title"]}),
        ("elements", of_b(), of_b(id="z")),
        ("categories", of_b() | {"categories": ["title", "image"]}, of_b() | {"categories": ["title"]}),
        ("category", of_b(category="text"), of_b(category="list")),
        ("x", of_b(x=10), of_b(x=10 + 1e-12)),
        ("y", of_b(y=[34.0001, None]), of_b(y=[34.001, None])),
        ("width", of_b(width=[None, 35]), of_b(width=[None, 34.999])),
        ("height", of_b(height=[90, 110]), of_b(height=[101, 110])),
        ("area", of_b(area=3500.01), of_b(area=3501)),
        ("aspect", of_b(aspect=0.35), of_b(aspect=0.3501)),
        ("margin", {"margin": 10}, {"margin": [10.01, 10, 66, 10]}),
        ("margin", {"margin": [10, 10, 66, 10]}, {"margin": [10, 10, 67, 10]}),
        ("gap", {"gap": 4}, {"gap": 4.01}),
        ("gap", {"gap": 4, "overlap": True}, {"gap": 4.01, "overlap": True}),
        ("keep_out", {"keep_out": [[45, 30, 10, 170]]}, {"keep_out": [[44, 30, 10, 170]]}),
        ("columns", {"columns": 2, "gutter": 10, "margin": 10}, {"columns": 2, "gutter": 9, "margin": 10}),
        ("columns", {"columns": 2, "margin": 10}, {"columns": 2, "margin": 9}),
        ("columns", {"columns": 2, "gutter": 10}, {"columns": 2, "gutter": 9}),
        ("columns", {"columns": 4}, {"columns": 3}),
        ("ordered", {"elements": ABC, "ordered": True}, {"elements": ABC[::-1], "ordered": True}),
    ],
)
def test_each_field_is_checked(field, met, broken):
    assert broken_fields(met, PAGE) == []
    assert set(broken_fields(broken, PAGE)) == {field}


@pytest.mark.parametrize(
    ("relation", "true_of", "false_of"),
    [
        ("above", "ab", "cb"),
        ("below", "ca", "bc"),
        ("left_of", "bc", "ba"),
        ("right_of", "cb", "ca"),
        ("directly_below", "ba", "ca"),
        ("larger_than", "bc", "bb"),
        ("smaller_than", "ac", "bb"),
        ("same_left", "ab", "ac"),
        ("same_right", "ac", "ab"),
        ("same_top", "bc", "ab"),
        ("same_bottom", "bb", "bc"),
        ("same_width", "bc", "ab"),
        ("same_height", "cc", "bc"),
    ],
)
def test_each_relation_is_checked(relation, true_of, false_of):
    for (first, second), expected in ((true_of, []), (false_of, ["relations"])):
        assert broken_fields({"elements": ABC, "relations": [[first, relation, second]]}, PAGE) == expected


def test_a_caption_may_be_the_gap_plus_a_fiftieth_of_the_page_away():
    page = layout(A, ("b", "caption", 10, 36, 30, 5))
    request = {"elements": ABC[:2], "relations": [["b", "directly_below", "a"]]}
    assert broken_fields(request, page) == ["relations"]
    assert broken_fields(request | {"gap": 2}, page) == []


@pytest.mark.parametrize(
    ("page", "field"),
    [
        (layout(A, ("a", *B[1:])), "id"),
        (layout(("a", "text", 0, 0, 0, 5)), "size"),
        (layout(("a", "text", float("nan"), 0, 5, 5)), "size"),
        (layout(("a", "text", 96, 0, 5, 5)), "page"),
        (layout(A, ("b", "text", 10, 29, 5, 5)), "overlap"),
        (layout(A, seed=2**53), "seed"),
    ],
)
def test_what_every_layout_owes(page, field):
    assert broken_fields({}, page) == [field]


def test_paper_sizes_are_known_by_name():
    assert broken_fields({"page": "A3 landscape"}, layout(A, size=(1190.55, 841.89))) == []
    assert broken_fields({"page": "A4"}, layout(A, size=(612, 792))) == ["page"]


def test_only_pinned_elements_may_break_the_page_rules():
    bleed, badge = ("a", "image", -5, -5, 60, 30), ("b", "text", 3, 3, 9, 9)
    rules = {"margin": 10, "keep_out": [[0, 0, 9, 9]], "columns": 2, "gutter": 10, "gap": 5}
    page = layout(bleed, badge)
    assert broken_fields({"elements": [pin(bleed), pin(badge)], **rules}, page) == []
    loose = {"elements": [pin(bleed), pin(badge, x=[3, 4])], **rules}
    assert broken_fields(loose, page) == ["margin", "keep_out", "overlap", "columns"]


def test_overlap_is_allowed_over_a_background_or_on_request():
    page = layout(("small", "image", 20, 20, 5, 5), ("photo", "image", 0, 0, 100, 200), C)
    assert broken_fields({"overlap": True, "gap": 3}, page) == []
    assert broken_fields({"elements": ["image", {"background": True}, "image"]}, page) == []
    assert broken_fields({"elements": ["image"] * 3}, page) == ["overlap", "overlap"]


def test_reading_order_binds_only_boxes_in_line_however_far():
    def faults(later):
        page = layout(("a", "text", 50, 150, 20, 20), ("b", "text", *later, 20, 20))
        return violations({"doc_type": "report", "elements": ["text", "text"], "ordered": True}, page)

    assert faults((40, 0)) == ["ordered: b lies directly over a"]
    assert faults((0, 160)) == ["ordered: b lies directly left of a"]
    assert faults((30, 0)) == faults((75, 0)) == faults((0, 170)) == []


def test_elements_without_ids_are_matched_as_a_whole():
    # Taking the first box that fits would give the title to the element that accepts anything.
    assert broken_fields({"elements": [{}, {"x": 10}, "title"]}, PAGE) == []
    assert broken_fields({"elements": [{}], "count": 3, "categories": ["title", "text"]}, PAGE) == []
