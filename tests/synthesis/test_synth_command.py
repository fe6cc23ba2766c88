import json

import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO

from odl_sdk import Generator
from odl_sdk.cli import main


def synth(folder, *words):
    return main(["synth", "-o", str(folder), *map(str, words)])


def test_every_box_holds_ink_and_little_lies_outside(tmp_path):
    assert synth(tmp_path, "-n", 30, "--seed", 1) == 0
    coco = COCO(tmp_path / "annotations.json")
    assert len(coco.imgs) == 30
    assert {image["doc_type"] for image in coco.imgs.values()} == set(Generator().doc_types)
    for id, image in coco.imgs.items():
        ink = np.asarray(Image.open(tmp_path / "images" / image["file_name"]).convert("L")) < 220
        assert ink.shape == (1000, image["width"])
        outside = ink.copy()
        for annotation in coco.imgToAnns[id]:
            x, y, width, height = annotation["bbox"]
            assert min(x, y) >= 0 and x + width <= image["width"] and y + height <= 1000
            assert ink[y : y + height, x : x + width].any()
            outside[y : y + height, x : x + width] = False
        assert outside.sum() <= 0.03 * ink.sum()


def test_a_seed_fixes_each_page_whatever_the_count(tmp_path):
    request = tmp_path / "request.json"
    request.write_text(
        json.dumps({"doc_type": "Report", "elements": ["title", "table"]}), encoding="utf-8-sig"
    )
    for name, count, seed in ("a", 2, 5), ("b", 3, 5), ("c", 2, 6):
        options = "--format", "yolo", "--height", 300, "--image-format", "jpg"
        assert synth(tmp_path / name, request, "-n", count, "--seed", seed, *options) == 0
    a, b, c = ((tmp_path / name / "images" / "000001.jpg").read_bytes() for name in "abc")
    assert a == b != c
    assert len((tmp_path / "a" / "labels" / "000001.txt").read_text().splitlines()) == 2


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["-n", 0], "-n"),
        (["-n", 1, "--doc-type", "reprot"], "report"),
        (["-n", 1, "--height", 10**6], "--height"),
        (["-n", 1, "--seed", -1], "seed"),
        (["-n", 1, "--font", "missing.ttf"], "missing.ttf"),
        (["-n", 1, "missing.json"], "missing.json"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(tmp_path, capsys, words, message):
    assert synth(tmp_path / "out", *words) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_other_files_are_never_replaced(tmp_path):
    (tmp_path / "annotations.json").write_text("mine")
    assert synth(tmp_path, "-n", 1) == 2
    assert (tmp_path / "annotations.json").read_text() == "mine"
