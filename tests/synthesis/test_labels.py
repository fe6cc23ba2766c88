import json
import pickle
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml
from PIL import Image
from pycocotools.coco import COCO

from odl_sdk import Box, Layout
from odl_sdk.categories import PARENTS
from odl_sdk.synthesis import Synthesiser, write_labels

OWN = 'my <own> & "odd": kind'
BOXES = [
    Box(f"e{i}", name, 20 + i % 3 * 190, 20 + i // 3 * 115, 170, 100)
    for i, name in enumerate([*PARENTS, OWN])
]


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    """A folder of pages that hold every category and one sliver, and their records."""
    folder = tmp_path_factory.mktemp("pages")
    synthesiser = pickle.loads(pickle.dumps(Synthesiser({}, folder, words=True)))
    boxes = [*BOXES, Box("sliver", "text", 20, 830, 300, 0.5)]
    types = ["report", "exam", "academic", "slide"]
    return folder, [
        synthesiser.draw(Layout(name, 595, 842, 5, boxes), index) for index, name in enumerate(types)
    ]


def ink_of(folder, page):
    return np.asarray(Image.open(folder / "images" / page.image).convert("L")) < 235


def test_region_labels_hug_the_ink(drawn):
    folder, pages = drawn
    for page in pages:
        ink = ink_of(folder, page)
        assert ink.shape == (page.height, page.width) == (1000, 707)
        assert [region.id for region in page.regions] == [box.id for box in BOXES]
        for region in page.regions:
            x, y, width, height = region.bbox
            ys, xs = np.nonzero(ink[y : y + height, x : x + width])
            assert np.ptp(xs) > width - 10 and np.ptp(ys) > height - 6, region.category
            ink[max(0, y - 1) : y + height + 1, max(0, x - 1) : x + width + 1] = False
        assert ink.sum() < 10


def test_word_boxes_hold_the_ink_of_running_text(drawn):
    folder, pages = drawn
    for page in pages:
        ink = ink_of(folder, page)
        for region in (
            region for region in page.regions if PARENTS.get(region.category) in ("text", "title")
        ):
            covered = np.zeros_like(ink)
            for line in region.lines:
                assert line.text.split(" ") == [word.text for word in line.words]
                for x, y, width, height in (word.bbox for word in line.words):
                    assert ink[y : y + height, x : x + width].any()
                    covered[y : y + height, x : x + width] = True
            x, y, width, height = region.bbox
            window = np.s_[y : y + height, x : x + width]
            assert (ink & covered)[window].sum() > 0.97 * ink[window].sum()


def test_the_formats_agree(drawn):
    folder, pages = drawn
    for format in "coco", "yolo", "page-xml":
        write_labels(iter(pages), folder, format)
    coco = COCO(folder / "annotations.json")
    config = yaml.safe_load((folder / "data.yaml").read_text())
    assert sorted(coco.anns) == list(range(1, 1 + len(pages) * len(BOXES)))
    listed = [(folder / config[part]).read_text().split() for part in ("train", "val")]
    assert all(listed) and sorted(listed[0] + listed[1]) == [f"./images/{page.image}" for page in pages]

    for page, image in zip(pages, coco.dataset["images"], strict=True):
        stem = Path(image["file_name"]).stem
        annotations = coco.loadAnns(coco.getAnnIds(image["id"]))
        rows = (folder / "labels" / f"{stem}.txt").read_text().splitlines()
        root = ElementTree.parse(folder / "page" / f"{stem}.xml").getroot()
        regions = [element for element in root.find("{*}Page") if element.tag.endswith("Region")]
        sidecar = json.loads((folder / "words" / f"{stem}.json").read_text())["regions"]
        for label, annotation, row, region, spelt in zip(
            page.regions, annotations, rows, regions, sidecar, strict=True
        ):
            x, y, width, height = annotation["bbox"]
            number, *shares = map(float, row.split())
            assert coco.cats[annotation["category_id"]]["name"] == config["names"][number] == label.category
            assert label.category in region.get("custom")
            assert np.multiply(shares, [707, 1000] * 2) == pytest.approx(
                [x + width / 2, y + height / 2, width, height], abs=0.01
            )
            assert region.find("{*}Coords").get("points").split()[::2] == [
                f"{x},{y}",
                f"{x + width},{y + height}",
            ]
            words = [word["text"] for line in annotation.get("lines", []) for word in line["words"]]
            assert [element.text for element in region.findall(".//{*}Word/{*}TextEquiv/{*}Unicode")] == words
            assert spelt.get("lines") == annotation.get("lines")
