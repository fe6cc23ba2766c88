import io
import zipfile

import pytest
from dataset.made import imported, refusal, regions
from PIL import Image
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Pt


def points(*values):
    return [Pt(value) for value in values]


@pytest.fixture
def deck():
    deck = Presentation()
    deck.slides.add_slide(deck.slide_layouts[1])
    return deck


def saved(deck, folder):
    deck.save(folder / "deck.pptx")
    return folder / "deck.pptx"


def test_placeholders_inherit_their_place_and_each_kind_has_its_category(deck, tmp_path):
    shapes = deck.slides[0].shapes
    shapes.title.text = "Title"
    shapes.placeholders[1].text = "one\ntwo"
    shapes = deck.slides.add_slide(deck.slide_layouts[1]).shapes
    Image.new("RGB", (4, 4)).save(photo := io.BytesIO(), "PNG")
    shapes.add_picture(photo, *points(10, 10, 100, 50))
    shapes.add_table(2, 2, *points(10, 100, 100, 50))
    data = CategoryChartData()
    data.categories = ["a"]
    data.add_series("s", [1])
    shapes.add_chart(XL_CHART_TYPE.PIE, *points(10, 200, 100, 50), data)
    shapes.add_textbox(*points(800, 10, 50, 50)).text = "parked"
    first, second = imported(tmp_path, saved(deck, tmp_path))
    assert (first.id, first.doc, first.width, first.height) == ("deck-p1", "deck", 720, 540)
    assert regions(first) == [("title", 36, 21.63, 648, 90), ("list", 36, 126, 648, 356.38)]
    assert regions(second) == [
        ("image", 10, 10, 100, 50),
        ("table", 10, 100, 100, 50),
        ("chart", 10, 200, 100, 50),
    ]


def test_groups_and_rotation_move_their_shapes(deck, tmp_path):
    shapes = deck.slides[0].shapes
    group = shapes.add_group_shape()
    for top in (0, 30):
        group.shapes.add_textbox(*points(0, top, 100, 20)).text = "in a group"
    group.left, group.top, group.width, group.height = points(50, 100, 200, 100)
    turned = shapes.add_textbox(*points(100, 300, 100, 20))
    turned.text, turned.rotation = "turned", 90
    (page,) = imported(tmp_path, saved(deck, tmp_path))
    assert [region[1:] for region in regions(page)] == [
        (50, 100, 200, 40),
        (50, 160, 200, 40),
        (140, 260, 20, 100),
    ]


def test_a_group_with_connectors_is_one_diagram(deck, tmp_path):
    group = deck.slides[0].shapes.add_group_shape()
    for left in (0, 200):
        group.shapes.add_textbox(*points(left, 10, 100, 20)).text = "step"
    group.shapes.add_connector(1, *points(100, 20, 200, 20))
    assert regions(imported(tmp_path, saved(deck, tmp_path))[0]) == [("diagram", 0, 10, 300, 20)]


@pytest.mark.parametrize("member", ["ppt/slides/slide9.xml", "ppt/media/film.bin"])
def test_a_zip_bomb_is_refused(deck, tmp_path, member):
    with zipfile.ZipFile(saved(deck, tmp_path), "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(member, bytes(70 << 20))
    assert "deck.pptx: refused as a zip bomb" in refusal(tmp_path, tmp_path / "deck.pptx")


def test_entities_inside_a_deck_are_refused(deck, tmp_path):
    with zipfile.ZipFile(saved(deck, tmp_path), "a") as archive:
        archive.writestr("ppt/extra.xml", '<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>')
    assert "ppt/extra.xml: XML entities are refused" in refusal(tmp_path, tmp_path / "deck.pptx")


def test_an_archive_that_is_no_deck_is_named(tmp_path):
    with zipfile.ZipFile(tmp_path / "deck.pptx", "w") as archive:
        archive.writestr("notes.txt", "hello")
    assert "deck.pptx: not a valid PPTX" in refusal(tmp_path, tmp_path / "deck.pptx")
