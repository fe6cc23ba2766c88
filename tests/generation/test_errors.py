import json
import math
import shutil

import numpy as np
import pytest

import odl_sdk
from odl_sdk import ConstraintError, Constraints, Element, Generator, ModelError, UnsatisfiableError

PAGE = {"doc_type": "report", "page": [600, 800]}


def named(*ids, **fields):
    return [{"id": id, **fields} for id in ids]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"doc_type": "magazin"}, "doc_type: .*did you mean 'magazine'"),
        ({"doc_type": None}, "doc_type"),
        ({"margins": 3}, "did you mean 'margin'"),
        ({"page": "A44"}, "page: .*'a4'"),
        ({"page": [0, 10]}, "page"),
        ({"page": [1, 1e9]}, "page"),
        ({"page": [1, 2, 3]}, "page"),
        ({"gap": math.nan}, "gap"),
        ({"gap": 10**400}, "gap"),
        ({"margin": math.inf}, "margin"),
        ({"margin": 300}, "margin"),
        ({"count": 10**9}, "count"),
        ({"count": 0}, "count"),
        ({"count": True}, "count"),
        ({"count": [5, 2]}, "count"),
        ({"count": 1, "elements": ["text", "text"]}, "count"),
        ({"elements": ["text"] * 10**6}, "elements: 1000000 entries"),
        ({"elements": "text"}, "elements"),
        ({"elements": ["titel"]}, "did you mean 'title'"),
        ({"elements": named("a", widht=3)}, "'a'.*did you mean 'width'"),
        ({"elements": named("a", width=-3)}, r"width \(id 'a'\)"),
        ({"elements": named("a", x=math.nan)}, r"\.x \(id 'a'\)"),
        ({"elements": named("a", height=[9, 3])}, "height of 'a'"),
        ({"elements": named("a", near=[0, 0, math.inf, 1])}, "near"),
        ({"elements": [Element(width=-1)]}, "width"),
        ({"elements": named("a", "a")}, "'a' is used twice"),
        ({"elements": [object()]}, "elements"),
        ({"elements": named("a", "b"), "relations": [["a", "abov", "b"]]}, "relations.*'above'"),
        ({"elements": named("a", "b"), "relations": [["a", "above", "c"]]}, "relations.*unknown id 'c'"),
        ({"elements": named("a"), "relations": [["a", "above", "a"]]}, "relations.*itself"),
        ({"categories": []}, "categories"),
        ({"categories": ["nonsense"]}, "categories"),
        ({"keep_out": [[0, 0, -1, 1]]}, "keep_out"),
        ({"columns": 4, "gutter": 300}, "gutter"),
        ({"gutter": 3}, "gutter"),
        ({"keep_out": np.array(3)}, "keep_out"),
        ({"keep_out": {(i, 0, 1, 1) for i in range(3000)}}, "keep_out: 3000 entries"),
        ({"count": "\ud800"}, "not valid text"),
        ({"seed": 2**53}, "seed"),
        ({"temperature": -1}, "temperature"),
        ({"candidates": 0}, "candidates"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_request_names_its_field(fields, message):
    with pytest.raises(ConstraintError, match=message):
        odl_sdk.generate(PAGE | fields)


@pytest.mark.parametrize("request_", [None, "report", [PAGE], Constraints("report", gap=-1)])
def test_only_a_sound_request_is_a_request(request_):
    with pytest.raises(ConstraintError):
        odl_sdk.generate(request_)


def test_a_misspelt_option_gets_the_nearest():
    with pytest.raises(ConstraintError, match="did you mean 'seed'"):
        odl_sdk.generate(PAGE, sed=1)


@pytest.mark.parametrize(
    ("fields", "ids"),
    [
        ({"elements": named("a", width=700)}, "a"),
        ({"elements": named("a", width=100, height=100, aspect=2)}, "a"),
        ({"elements": named("a", width=123), "columns": 2, "margin": 0, "gutter": 0}, "a"),
        ({"elements": named("a", width=500), "keep_out": [[290, 0, 20, 800]]}, "a"),
        ({"elements": named("a", "b", x=10, y=10)}, "ab"),
        ({"elements": named(*"abc", width=400, height=300)}, "abc"),
        ({"elements": named(*"abcde", area=100_000)}, "abcde"),
        ({"elements": named("a", "b", height=500), "relations": [["a", "above", "b"]]}, "ab"),
        (
            {
                "elements": named(*"abc"),
                "relations": [["a", "above", "b"], ["b", "above", "c"], ["a", "below", "c"]],
            },
            "abc",
        ),
        ({"elements": named(*"ab"), "relations": [["a", "left_of", "b"], ["a", "same_left", "b"]]}, "ab"),
        (
            {"elements": named(*"ab"), "relations": [["a", "larger_than", "b"], ["a", "smaller_than", "b"]]},
            "ab",
        ),
        ({"count": 200, "gap": 100}, ""),
    ],
)
def test_an_impossible_request_is_proved_so_and_names_the_elements(fields, ids):
    with pytest.raises(UnsatisfiableError) as caught:
        odl_sdk.generate(PAGE | fields | ({"elements": [*fields["elements"], "text"]} if ids else {}))
    assert caught.value.proved
    assert caught.value.ids == list(ids)
    assert all(repr(id) in str(caught.value) for id in ids)


def test_the_search_says_when_it_gave_up():
    with pytest.raises(UnsatisfiableError) as caught:
        odl_sdk.generate(PAGE | {"elements": named(*"abcde", width=280, height=280)})
    assert not caught.value.proved
    assert len(caught.value.ids) >= 2


def test_a_batch_raises_for_its_first_failure_or_returns_each():
    requests = [PAGE, PAGE | {"count": -1}, PAGE | {"elements": named("a", width=700)}]
    kinds = [type(result) for result in odl_sdk.generate_batch(requests, errors="return")]
    assert kinds == [odl_sdk.Layout, ConstraintError, UnsatisfiableError]
    with pytest.raises(ConstraintError, match="request 1: count"):
        odl_sdk.generate_batch(requests)


def edit_config(folder, **fields):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


def flip_a_byte(folder):
    data = bytearray((folder / "model.safetensors").read_bytes())
    data[len(data) // 2] ^= 1
    (folder / "model.safetensors").write_bytes(data)


@pytest.mark.parametrize(
    "damage",
    [
        shutil.rmtree,
        flip_a_byte,
        lambda folder: (folder / "model.safetensors").unlink(),
        lambda folder: (folder / "model.safetensors").write_bytes(b"\0" * 99),
        lambda folder: (folder / "config.json").write_text("{"),
        lambda folder: edit_config(folder, format=99),
        lambda folder: edit_config(folder, categories=["text"]),
        lambda folder: edit_config(folder, doc_types={}),
        lambda folder: edit_config(folder, shape={"heads": 0}),
    ],
)
def test_a_missing_or_damaged_model_is_a_model_error(tmp_path, damage):
    folder = shutil.copytree(Generator().folder, tmp_path / "model")
    damage(folder)
    with pytest.raises(ModelError, match="model"):
        Generator(folder)
