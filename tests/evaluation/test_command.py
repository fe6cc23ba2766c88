"""`odl evaluate`, on files."""

import json

import pytest
from evaluation.drawn import column_pages

from odl_sdk.cli import main
from odl_sdk.evaluation.methods import Job, noisy_input
from odl_sdk.evaluation.tasks import TASKS
from odl_sdk.pages import write_pages

REAL = column_pages(12, seed=1)
LINES = [json.dumps(page.to_layout().to_dict()) for page in REAL]


@pytest.fixture
def odl(tmp_path, monkeypatch, capsys):
    """Runs the command on twelve real pages; returns its status, stdout and stderr."""
    monkeypatch.chdir(tmp_path)
    write_pages(REAL, "real.jsonl")
    write_pages(column_pages(40, seed=2), "train/pages.jsonl.gz")

    def run(words):
        status = main(f"evaluate real.jsonl --train train --metrics iou miou copies {words}".split())
        return status, *capsys.readouterr()

    return run


def rows(output):
    return {(row["task"], row["method"]): row for row in json.loads(output)["rows"]}


def test_the_shipped_model_on_every_task(odl, tmp_path):
    status, table, _ = odl("--temperature 0.8 -o report.json -o report.md --gallery sheets")
    assert status == 0 and table == (tmp_path / "report.md").read_text(encoding="utf-8")
    found = rows((tmp_path / "report.json").read_bytes())
    assert set(found) == {
        *((None, name) for name in ("real", "sample", "reuse")),
        *((task, name) for task in TASKS for name in ("model t=0.8", "unmasked t=0.8")),
        ("refinement", "noisy"),
    }
    assert len(list((tmp_path / "sheets").iterdir())) == len(found)
    assert found["categories", "model t=0.8"]["miou_matched"] == 1
    assert found["refinement", "model t=0.8"]["iou"] > found["categories", "model t=0.8"]["iou"]


def test_a_file_of_layouts_or_of_pages_however_it_was_saved(odl, tmp_path):
    (tmp_path / "plain.jsonl").write_text("\n".join(LINES))
    (tmp_path / "WINDOWS.JSONL").write_bytes("\r\n\r\n".join(LINES).encode("utf-8-sig"))
    outputs = {odl(f"--json --layouts {name}")[1] for name in ("plain.jsonl", "WINDOWS.JSONL", "real.jsonl")}
    assert len(outputs) == 1
    assert rows(outputs.pop())[None, "layouts"]["miou"] == pytest.approx(1)


def test_categories_ignore_letter_case_and_strange_ones_are_named(odl, tmp_path):
    (tmp_path / "capitals.jsonl").write_text("\n".join(LINES).replace('"text"', '"Text"'))
    (tmp_path / "renamed.jsonl").write_text("\n".join(LINES).replace('"text"', '"body"'))
    assert odl("--layouts capitals.jsonl") == odl("--layouts real.jsonl")
    assert "match no real page's: 'body'" in odl("--layouts renamed.jsonl")[1]


def test_another_program_answers_the_requests(odl, tmp_path):
    assert odl("--tasks refinement --write-requests requests.jsonl")[:2] == (0, "")
    requests = [json.loads(line) for line in (tmp_path / "requests.jsonl").read_text().splitlines()]
    answers = [json.dumps(layout.to_dict()) for layout in noisy_input(Job("", "refinement", 0, requests))]
    (tmp_path / "answers.jsonl").write_text("\n".join(["null", '{"error": "no"}', "[]", *answers[3:]]))

    row = rows(odl("--tasks refinement --answers answers.jsonl --json")[1])["refinement", "answers"]
    assert (row["answered"], row["iou_gain"]) == (0.75, 0)
    status, _, message = odl("--answers answers.jsonl")
    assert status == 2 and "12 answers for 60 requests" in message


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no layout"),
        (f"{LINES[0]}\n{LINES[1][:50]}", "line 2: not JSON lines"),
        (f"{LINES[0]}\n\nnull", "line 3: not a layout"),
        (LINES[0].replace('"height": 30.0', '"height": -30.0'), ">= 0.0 - at `$.elements[0].height`"),
        (LINES[0].replace('"width": 600', '"width": 0'), "line 1: not a layout: Expected `float` > 0.0"),
        (LINES[0].replace("report", "slide"), "unknown type 'slide'"),
    ],
)
def test_a_bad_file_is_named_and_nothing_is_written(odl, tmp_path, text, message):
    (tmp_path / "bad.jsonl").write_text(text)
    status, output, complaint = odl("--layouts bad.jsonl -o report.json")
    assert (status, output) == (2, "") and message in complaint
    assert not (tmp_path / "report.json").exists()


def test_a_wrong_suffix_is_refused_before_any_work(odl):
    assert odl("-o report.csv") == (2, "", "odl: report.csv: a report saves as .json or .md\n")
