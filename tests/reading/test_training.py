import json

import pytest
from reading.sample_pages import FORM, RECEIPT, as_words

from odl_sdk import cli
from odl_sdk.reading import ask
from odl_sdk.reading.evaluation import EVERYDAY, evaluate, key_rule, similarity
from odl_sdk.reading.model import SHIPPED
from odl_sdk.reading.questions import read_questions
from odl_sdk.reading.words import checked_page
from odl_sdk.training.reading.__main__ import main
from odl_sdk.training.reading.synthetic import MAKERS, synthetic_pages
from odl_sdk.training.reading.wording import RECEIPT as TRAINED_WORDINGS


def questions_file(path, source):
    asked = {
        "question": 'What is the "total price" in the given receipt?',
        "key": "total price",
        "answers": ["16.20"],
    }
    path.write_text((json.dumps(as_words(RECEIPT) | {"source": source, "questions": [asked]}) + "\n") * 10)
    return path


def test_anls():
    assert similarity("TOTAL", ["other", "total"]) == 1
    assert similarity("16.21", ["16.20"]) == pytest.approx(0.8)
    assert similarity("abxy", ["abcd"]) == 0


def test_the_rule_looks_right_and_then_down():
    rule = key_rule(checked_page(as_words(FORM)))
    assert rule("Skipper:") == "Priya Raman"
    assert rule("Remarks:") == FORM[-2][2]


def test_odl_evaluate_reports_anls(tmp_path, capsys):
    pages, table = questions_file(tmp_path / "receipts.jsonl", "cord"), tmp_path / "scores.md"
    assert cli.main(["evaluate", "--reading", str(pages), "--limit", "2", "--json", "-o", str(table)]) == 0
    (row,) = json.loads(capsys.readouterr().out)
    assert (row["questions"], row["anls"], row["layoutllm"]) == (2, 100, 63.1)
    assert "| receipts.jsonl | 2 | 100.00 |" in table.read_text()
    pages.write_text('{"width": 1}')
    assert cli.main(["evaluate", "--reading", str(pages)]) == 2
    assert "not a file of pages with questions" in capsys.readouterr().err


def test_the_scored_wordings_are_never_trained_on():
    trained = {question for questions in TRAINED_WORDINGS.values() for question in questions}
    assert trained.isdisjoint(question for questions in EVERYDAY.values() for question in questions)


def test_the_trained_part_is_small():
    assert 0 < sum(path.stat().st_size for path in SHIPPED.iterdir()) <= 5 * 2**20


@pytest.mark.parametrize("name", ["cord", "sroie"])
def test_the_shipped_model_reads_real_receipts(shared, name):
    assert evaluate(read_questions(shared / "reading" / f"{name}-dev.jsonl.gz")[:30])["anls"] >= 85


@pytest.mark.parametrize("kind", MAKERS)
def test_synthetic_pages_repeat_and_keep_keys_apart_from_answers(kind):
    pages = list(synthetic_pages(kind, 20, seed=1))
    assert pages == list(synthetic_pages(kind, 20, seed=1))
    for page in pages:
        assert len(page.places) == len(page.words)
        for question in page.questions:
            assert all(set(answer).isdisjoint(question.key or []) for answer in question.answers)
    assert {bool(question.answers) for page in pages for question in page.questions} == {True, False}


def test_training_writes_a_model_that_has_learnt(tmp_path, capsys):
    pages = questions_file(tmp_path / "receipts.jsonl", "cord")
    sizes = ["--synthetic", "10", "--pretraining-steps", "2", "--steps", "40"]
    assert main([str(pages), "-o", str(tmp_path / "model"), *sizes]) == 0
    assert json.loads(capsys.readouterr().out)["questions"] == 1
    assert "16.20" in ask(as_words(RECEIPT), "What is the total?", model=tmp_path / "model").text


def test_training_refuses_funsd(tmp_path, capsys):
    assert main([str(questions_file(tmp_path / "forms.jsonl", "funsd")), "-o", str(tmp_path / "model")]) == 2
    assert "non-commercial" in capsys.readouterr().err
