import copy
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reading.sample_pages import FORM, RECEIPT, as_words, holds, prose

from odl_sdk import DataError, ModelError
from odl_sdk.reading import ask, read


@pytest.mark.parametrize(
    ("lines", "question", "expected"),
    [
        (FORM, 'What is the content in the "Skipper:" field?', "Priya Raman"),
        (FORM, "What is the vessel?", "Blue Heron"),
        (FORM, "When was she born?", "12/05/1979"),
        (FORM, "What number can I call?", "0117 496 0321"),
        (FORM, "What are the remarks?", f"{FORM[-2][2]} {FORM[-1][2]}"),
        (RECEIPT, "How much did I pay?", "16.20"),
        (RECEIPT, 'What is the "tax amount" in the given receipt?', "1.20"),
        (RECEIPT, "How much was the soup?", "6.50"),
        (RECEIPT, "Which shop is this from?", "Harbour Cafe"),
    ],
)
def test_answers(lines, question, expected):
    assert ask(as_words(lines), question).text == expected


def test_an_answer_carries_its_three_steps():
    answer = ask(as_words(RECEIPT), "How much did I pay?")
    assert "amount" in answer.analysis
    assert "Total" in answer.analysis
    assert holds(answer.area, 212, 190)
    assert answer.area[3] < 16
    assert 0.5 < answer.confidence <= 1


@pytest.mark.parametrize(
    "question", ["What is the passport number?", 'What is the "Mooring"?', "Who scored?", "____", "caf\udce9"]
)
def test_a_page_that_does_not_say_gives_nothing(question):
    answer = ask(as_words(FORM), question)
    assert (answer.text, answer.area, answer.page_number) == ("", None, None)


def test_a_corrected_area_decides_the_answer():
    page, question = as_words(RECEIPT), "How much did I pay?"
    corrected = ask(page, question, area=[40, 199, 220, 14])
    assert (corrected.text, corrected.area) == ("20.00", [40, 199, 220, 14])
    assert ask(page, question, area=ask(page, question).area).text == "16.20"
    assert ask(page, question, area=[0, 0, 595, 842]).text == "16.20"
    assert ask(page, question, area=[400, 600, 50, 50]).text == ""


@settings(max_examples=10)
@given(st.randoms(), st.sampled_from([1 / 1024, 1, 8]))
def test_neither_word_order_nor_unit_matters(rng, scale):
    page = as_words(FORM)
    expected = ask(page, "Who is the skipper?")
    words = [{"text": word["text"], "bbox": np.multiply(word["bbox"], scale)} for word in page["words"]]
    rng.shuffle(words)
    answer = ask({"width": 595 * scale, "height": 842 * scale, "words": words}, "Who is the skipper?")
    assert answer.text == expected.text == "Priya Raman"
    assert answer.area == pytest.approx([length * scale for length in expected.area])


@settings(max_examples=60)
@given(
    st.lists(
        st.tuples(st.text(max_size=12), st.lists(st.floats(0, 900), min_size=4, max_size=4)), max_size=12
    ),
    st.text(min_size=1, max_size=30).filter(str.strip),
)
def test_any_page_gives_an_answer_made_of_its_own_words(words, question):
    answer = ask({"width": 900, "height": 900, "words": [{"text": t, "bbox": b} for t, b in words]}, question)
    assert 0 <= answer.confidence <= 1
    assert set(answer.text) <= set(" " + "".join(text for text, _ in words))
    assert (answer.area is None) == (answer.text == "")


@pytest.mark.parametrize("line", [0, 20, 21, 69])
def test_a_long_page_is_read_to_its_end(line):
    lines = prose(70)
    lines[line] = (50, lines[line][1], "Harbour master: Tomas Berg")
    assert ask(as_words(lines), "Who is the harbour master?").text == "Tomas Berg"


def test_a_page_is_read_once_until_it_changes():
    page = as_words(FORM)
    assert read(page) is read(copy.deepcopy(page))
    next(word for word in page["words"] if word["text"] == "Priya")["text"] = "Anita"
    assert ask(page, "Who is the skipper?").text == "Anita Raman"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"words": [{"text": "\ud800", "bbox": [0, 0, 1, 1]}]}, "surrogate"),
        ({"width": 0}, "must be positive"),
        ({"words": [{"text": "a"}]}, r"bbox.*words\[0\]"),
        ({"words": [{"text": "a", "bbox": [0, 0, float("nan"), 1]}]}, r"words\[0\].bbox"),
        ({"words": [{"text": "a", "bbox": [0, 0, -1, 1]}]}, "negative"),
    ],
)
def test_a_bad_page_is_named(change, message):
    with pytest.raises(DataError, match=message):
        ask(as_words(FORM) | change, "Who?")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"question": " "}, "some text"),
        ({"question": "why " * 300}, "limit"),
        ({"question": "Who?", "area": [1, 2, 3]}, "area must be"),
        ({"question": "Who?", "page_number": 0}, "no page 0"),
    ],
)
def test_a_bad_question_is_named(arguments, message):
    with pytest.raises(DataError, match=message):
        ask(as_words(FORM), **arguments)


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(ModelError, match="not a reading model"):
        ask(as_words(FORM), "Who?", model=tmp_path)


def test_reading_stays_apart_from_generating_and_from_torch():
    script = f"""
import sys, odl_sdk
assert "odl_sdk.reading" not in sys.modules
from odl_sdk.reading import ask
assert ask({as_words(RECEIPT)}, "What is the total?").text == "16.20"
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
