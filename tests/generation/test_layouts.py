"""Layouts as objects and files, and `odl generate`."""

import json
import os
from xml.etree import ElementTree

import pytest
from PIL import Image

import odl_sdk
from odl_sdk import ConstraintError, DataError, Layout
from odl_sdk.cli import COMMANDS, main

MARKUP = '</title><script>"&'
REQUEST = {
    "doc_type": "magazine",
    "page": "A4",
    "elements": [{"id": MARKUP}, {"id": "e2"}, "text"],
    "count": 6,
}


@pytest.fixture
def layout():
    return odl_sdk.generate(REQUEST, seed=7)


def test_made_up_ids_clash_with_none(layout):
    assert len({box.id for box in layout}) == 6
    assert layout["e2"].id == "e2"
    with pytest.raises(KeyError):
        layout["stranger"]


def test_json_round_trips(layout, tmp_path):
    layout.save(tmp_path / "page.JSON")
    assert Layout.load(tmp_path / "page.JSON") == layout
    assert list(layout.to_dict()) == ["format", "doc_type", "width", "height", "seed", "elements"]


def test_pictures_keep_the_page_shape_and_ids_stay_text(layout, tmp_path):
    layout.save(tmp_path / "page.png")
    layout.save(tmp_path / "page.svg")
    with Image.open(tmp_path / "page.png") as picture:
        assert picture.size == (707, 1000)
    assert MARKUP in [title.text for title in ElementTree.parse(tmp_path / "page.svg").findall(".//{*}title")]


@pytest.mark.parametrize("text", ["", "[]", '{"format": 2}', '{"format": 1}'])
def test_a_file_that_is_no_layout_is_named(tmp_path, text):
    (tmp_path / "bad.json").write_text(text)
    with pytest.raises(DataError, match=r"bad\.json"):
        Layout.load(tmp_path / "bad.json")


def test_an_editor_pins_some_boxes_and_frees_the_rest(layout):
    again = odl_sdk.generate(layout.to_request(pin=["e2"]), seed=8)
    assert again["e2"] == layout["e2"]
    assert again[MARKUP] != layout[MARKUP]
    assert {(box.id, box.category) for box in again} == {(box.id, box.category) for box in layout}
    with pytest.raises(ConstraintError, match="pin"):
        layout.to_request(pin=["stranger"])


@pytest.mark.parametrize(
    ("name", "size"), [("letter", (612, 792)), ("a3 Landscape", (1190.55, 841.89)), ("16:9", (960, 540))]
)
def test_page_names(name, size):
    layout = odl_sdk.generate({"doc_type": "slide", "page": name})
    assert (layout.width, layout.height) == size


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_command_gives_what_the_functions_give(layout, tmp_path, capsys, encoding):
    path = tmp_path / "request.json"
    path.write_text(json.dumps(REQUEST, indent=2), encoding=encoding, newline="\r\n")
    for count, expected in (("1", [layout]), ("3", odl_sdk.generate_batch([REQUEST] * 3, seed=7))):
        assert main(["generate", str(path), "--seed", "7", "-n", count]) == 0
        assert [
            Layout.from_dict(json.loads(line)) for line in capsys.readouterr().out.splitlines()
        ] == expected


@pytest.mark.parametrize(
    ("text", "status"), [("{", 2), ("[]", 2), ('{"count": 0}', 2), ('{"elements": [{"width": 9999}]}', 3)]
)
def test_a_mistake_has_a_status_and_leaves_the_output_alone(tmp_path, capsys, text, status):
    (tmp_path / "request.json").write_text(text)
    output = tmp_path / "out.jsonl"
    output.write_text("earlier")
    assert (
        main(["generate", str(tmp_path / "request.json"), "--doc-type", "exam", "-o", str(output)]) == status
    )
    assert capsys.readouterr().err.startswith("odl: ")
    assert output.read_text() == "earlier"


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help_with_an_example(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert f"odl {command}" in capsys.readouterr().out.partition("example")[2]


def test_a_pinned_background_stays_one():
    first = odl_sdk.generate(
        {"doc_type": "slide", "elements": [{"id": "photo", "background": True}, "title"]}
    )
    assert odl_sdk.generate(first.to_request(pin=["photo"]))["photo"] == first["photo"]


@pytest.mark.skipif(os.name != "posix", reason="needs links and modes")
def test_saving_keeps_a_private_file_private_and_a_link_a_link(layout, tmp_path):
    (tmp_path / "real.json").touch(mode=0o600)
    (tmp_path / "link.json").symlink_to("real.json")
    layout.save(tmp_path / "link.json")
    assert Layout.load(tmp_path / "real.json") == layout
    assert (tmp_path / "real.json").stat().st_mode & 0o777 == 0o600
