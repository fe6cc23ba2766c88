"""Whole evaluations through the Python interface, with methods whose scores are known."""

import dataclasses

import pytest
from evaluation.drawn import column_pages, page
from msgspec.structs import replace
from PIL import Image
from pytest import approx

from odl_sdk import DataError, OdlError, UnsatisfiableError
from odl_sdk.evaluation.methods import noisy_input
from odl_sdk.evaluation.run import Evaluation
from odl_sdk.evaluation.settings import Settings

REAL = column_pages(60, seed=1)
TRAINING = column_pages(300, seed=2)
QUICK = Settings(tasks=["sizes"], metrics=["detection", "copies", "iou", "miou", "alignment", "overlap"])


def evaluate(methods=None, real=REAL, training=TRAINING, layouts=None, gallery=None, **changes):
    evaluation = Evaluation(real, training, dataclasses.replace(QUICK, **changes))
    return evaluation.run(methods, layouts=layouts, gallery=gallery)


def oracle(job):
    """Finds the real page by the width of its title."""
    by_width = {round(real.elements[0].bbox[2], 6): real.to_layout() for real in REAL}
    titles = [next(e for e in request["elements"] if e["category"] == "title") for request in job.requests]
    return [by_width[round(title["width"], 6)] for title in titles]


def heap(job):
    return [replace(one, elements=[replace(box, x=0, y=0) for box in one]) for one in oracle(job)]


def every_third_fails(job):
    return [UnsatisfiableError("no room") if i % 3 == 0 else one for i, one in enumerate(oracle(job))]


def test_true_pages_score_perfectly_and_a_heap_does_not():
    metrics = [*QUICK.metrics, "fid", "density", "coverage", "mmd"]
    report = evaluate({"oracle": oracle, "heap": heap}, metrics=metrics, fid_steps=20, fid_width=16)
    good, bad = (report.row("report", name, "sizes") for name in ("oracle", "heap"))
    perfect = {"answered": 1, "iou": 1, "miou": 1, "miou_matched": 1, "coverage": 1, "fid": 0, "overlap": 0}
    assert {key: good[key] for key in perfect} == approx(perfect, abs=1e-4)
    assert good["mmd"] == approx(0, abs=1e-9)
    assert good["detection"] < 0.65 and bad["detection"] > 0.95
    assert bad["overlap"] > 100 and bad["fid"] > 0.01 and bad["mmd"] > 0.05 and bad["miou_ratio"] < 0.5

    reuse = report.row("report", "reuse")
    assert good["detection_reuse"] == reuse["detection"]
    assert bad["detection_excess"] == approx(bad["detection"] - max(reuse["detection"], 0.5))
    assert good["copies"] == good["copies_real"] == report.row("report", "real")["copies"] < 0.2
    assert reuse["copies"] == 1
    assert good["miou_real"] == approx(report.row("report", "sample")["miou"], abs=0.05)
    assert good["miou_ratio"] == approx(1 / good["miou_real"])


def test_other_real_pages_have_a_ratio_near_one():
    others = [real.to_layout() for real in column_pages(200, seed=3)]
    row = evaluate(layouts={"others": others}, metrics=["miou", "iou"]).row("report", "others")
    assert row["pages"] == len(REAL) and "iou" not in row
    assert (row["miou_ratio"], row["miou_ratio_alike"]) == approx((1, 1), abs=0.08)


def test_failures_are_counted_and_the_rest_scored():
    def slivers(job):
        return [replace(one, elements=[replace(one.elements[0], width=-1)]) for one in oracle(job)]

    report = evaluate({"some": every_third_fails, "none": slivers})
    some, none = (report.row("report", name, "sizes") for name in ("some", "none"))
    assert (some["answered"], some["iou"]) == approx((2 / 3, 1))
    assert (some["failures"], some["first_failure"]) == ({"UnsatisfiableError": 20}, "no room")
    assert none["answered"] == 0 and "detection" not in none
    assert "none answered nothing: element 'e0' has a negative size" in report.to_markdown()


def test_refinement_stands_beside_its_own_input():
    report = evaluate({"idle": noisy_input}, tasks=["refinement"], metrics=["iou"])
    row = report.row("report", "idle", "refinement")
    assert 0.7 < row["iou"] == row["iou_noisy"] == report.row("report", "noisy", "refinement")["iou"] < 0.9
    assert row["iou_gain"] == 0


def test_reuse_takes_the_closest_counts_and_leaves_out_coarse_sources():
    text, image = ("text", 0, 0, 50, 50), ("image", 50, 50, 50, 50)
    training = [
        page(text, image, source="snapped"),
        page(("text", 0, 0, 25, 50), image),
        page(text, image, ("title", 60, 0, 10, 10)),
    ]
    report = evaluate(real=[page(text, image)], training=training, coarse_sources=["snapped"])
    assert report.row("report", "reuse")["miou"] == approx(0.75)
    assert report.row("report", "real")["copies"] == 1


def test_figures_depend_on_the_seed_and_not_on_what_else_is_selected():
    real = REAL + column_pages(12, seed=4, doc_type="slide")
    alone, among, reseeded = (
        evaluate({"idle": noisy_input}, real, tasks=["refinement"], limit=30, **changes).row(
            "report", "idle", "refinement"
        )
        for changes in ({"types": ["report"], "baselines": []}, {}, {"seed": 1})
    )
    assert alone == among != reseeded
    assert alone["pages"] == 30


def test_types_and_sources_select_pages():
    real = REAL + column_pages(4, seed=4, source="other") + column_pages(6, seed=5, doc_type="Slide")

    def sizes(**changes):
        return {row["type"]: row["pages"] for row in evaluate(real=real, metrics=[], **changes).rows}

    assert sizes() == {"report": 64, "slide": 6}
    assert sizes(sources=["other"]) == {"report": 4}
    assert sizes(types=["report/other", "slide"], limit=5) == {"report/other": 4, "slide": 5}


def test_one_document_is_split_by_page_and_says_so():
    report = evaluate(real=[replace(real, doc="only") for real in REAL], metrics=["detection"])
    assert "folds are split by page" in report.to_markdown()
    assert evaluate(metrics=["detection"]).row("report", "reuse")["detection_folds_by"] == "document"


def test_a_single_page_without_training_gets_what_can_be_measured():
    report = evaluate({"oracle": oracle}, REAL[:1], [], metrics=Settings().metrics)
    assert [row["method"] for row in report.rows] == ["real", "oracle"]
    assert set(report.rows[1]) == {
        *("type", "task", "method", "pages", "answered"),
        *("iou", "miou", "miou_matched", "alignment", "overlap"),
    }


def test_the_gallery_shows_failures_as_blank_pages(tmp_path):
    evaluate({"some": every_third_fails}, metrics=[], baselines=["real"], gallery=tmp_path)
    real, some = (Image.open(path) for path in sorted(tmp_path.iterdir()))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["report-real.png", "report-sizes-some.png"]
    first, second = (8, 8, 188, 248), (196, 8, 376, 248)
    assert len(some.crop(first).getcolors()) == 1 < len(real.crop(first).getcolors())
    assert some.crop(second).tobytes() == real.crop(second).tobytes()


def test_real_pages_count_as_labelled_unless_a_box_is_broken(tmp_path):
    crossing = page(("text", 0, 0, 20, 10), ("text", 10, 0, 20, 10))
    broken = page(("text", 0, 0, 20, 10), ("text", 50, 50, -20, 10))
    assert evaluate(real=[crossing, broken], gallery=tmp_path).row("report", "real")["overlap"] == approx(25)


def test_names_from_files_stay_text(tmp_path):
    real = [replace(REAL[0], doc_type="../a|<b>")]
    report = evaluate(real=real, metrics=[], gallery=tmp_path / "sheets")
    assert r"| ../a\|\<b\> |" in report.to_markdown()
    assert [path.name for path in tmp_path.rglob("*.png")] == ["a-b-real.png"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"metrics": ["detecton"]}, "did you mean 'detection'"),
        ({"types": ["reprot"]}, "did you mean 'report'"),
        ({"types": ["report/drwan"]}, "did you mean 'drawn'"),
        ({"sources": ["drwan"]}, "did you mean 'drawn'"),
        ({"limit": 0}, "limit must be at least 1"),
        ({"fid_width": 30}, "multiple of 4"),
        ({"real": []}, "no real pages"),
        ({"real": [page()]}, "has an element"),
        ({"real": [page(*[("text", 0, 0, 1, 1)] * 1001)]}, "limit of 1000"),
        ({"methods": {"reuse": oracle}}, "name of a baseline"),
    ],
)
def test_mistakes_are_named(arguments, message):
    with pytest.raises(DataError, match=message):
        evaluate(**arguments)


def test_a_method_must_answer_every_request():
    with pytest.raises(OdlError, match="59 answers to 60 requests"):
        evaluate({"short": lambda job: oracle(job)[1:]})
