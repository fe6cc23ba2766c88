import io
import random
import re
import shutil
import subprocess
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pypdfium2
import pytest
import reportlab
from fontTools.ttLib import TTFont
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html
from PIL import Image
from pptx import Presentation

from odl_sdk import Box, DataError, Layout
from odl_sdk.categories import PARENTS
from odl_sdk.rendering import render, render_bytes

TYPES = [
    "academic",
    "exam",
    "legal",
    "magazine",
    "manual",
    "newspaper",
    "patent",
    "report",
    "slide",
    "textbook",
]
PROSE = "Zażółć gęślą jaźń, said the fox; ωμέγα and Москва cost €5 — “really”. " * 6
ROWS = [["Region", "Sales"], ["North and the islands", 1200], ["South", None]]
RED = Image.new("RGB", (300, 100), "red")
MARKUP = "</span><script>alert(1)</script> <b>&amp; ) Tj ]]> \\"


def page(*boxes, size=(595, 842), doc_type="report"):
    return Layout(doc_type, *size, 0, [Box(*box) for box in boxes])


ARTICLE = page(
    ("head", "title", 50, 40, 495, 50),
    ("body", "text", 50, 100, 240, 200),
    ("photo", "image", 305, 100, 240, 200),
    ("points", "list", 50, 320, 240, 100),
    ("figures", "table", 305, 320, 240, 100),
)
CONTENT = {"head": "A good year", "body": PROSE, "photo": RED, "points": ["one", "2. two"], "figures": ROWS}


def pdf_text(data):
    return " ".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(data))


def words_in(data, format):
    if format == "pdf":
        return pdf_text(data).split()
    if format == "html":
        return html.fromstring(data).body.text_content().split()
    slides = Presentation(io.BytesIO(data)).slides
    return " ".join(text for slide in slides for text in slide.element.xpath(".//a:t/text()")).split()


def pixels(layout, content=None, **options):
    data = render_bytes(layout, "png", content, height=round(layout.height), **options)
    return np.asarray(Image.open(io.BytesIO(data))).astype(int)


def extent(mask):
    ys, xs = np.nonzero(mask)
    return xs.min(), ys.min(), xs.max() + 1 - xs.min(), ys.max() + 1 - ys.min()


def red_in(image):
    return (image[..., 0] > 200) & (image[..., 1] < 60)


@pytest.mark.parametrize("format", ["pdf", "html", "pptx"])
def test_every_word_is_in_the_document_as_text(tmp_path, format):
    path = tmp_path / f"two pages.{format.upper()}"
    render([ARTICLE, page(("end", "text", 50, 50, 200, 50))], path, {**CONTENT, "end": "The end."})
    words = [word for word in words_in(path.read_bytes(), format) if word != "•"]
    assert (
        words
        == f"A good year {PROSE} one 2. two Region Sales North and the islands 1200 South The end.".split()
    )


@pytest.mark.parametrize("format", ["pdf", "html", "pptx"])
def test_markup_stays_text(format):
    id = '"><img src=x onerror=alert(1)>\x01'
    layout = page(
        (id, "<i>title", 20, 20, 550, 200),
        ("t", "table", 20, 300, 550, 100),
        (id + "2", "image", 20, 500, 90, 90),
    )
    data = render_bytes(layout, format, {id: MARKUP, "t": [[MARKUP], ["x"]], id + "2": RED})
    assert "".join(words_in(data, format)) == "".join(MARKUP.split()) * 2 + "x"
    if format == "html":
        tree = html.fromstring(data)
        assert not tree.xpath("//script | //b | //i | //*[@onerror]")
        assert tree.xpath("//div/@data-category")[0] == "<i>title"


def test_a_deck_is_editable():
    deck = Presentation(io.BytesIO(render_bytes(ARTICLE, "pptx", CONTENT)))
    shapes = {shape.name: shape for shape in deck.slides[0].shapes}
    assert (deck.slide_width.pt, deck.slide_height.pt) == (595, 842)
    assert deck.slides[0].shapes.title.text == "A good year"
    body = shapes["body"]
    assert (body.left.pt, body.top.pt, body.width.pt, body.height.pt) == (50, 100, 240, 200)
    assert body.text_frame.text == PROSE.strip() and body.text_frame.word_wrap
    assert shapes["figures"].table.cell(1, 1).text == "1200"
    assert shapes["photo"].width / shapes["photo"].height == pytest.approx(3)


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_libreoffice_keeps_a_decks_text_inside_its_boxes(tmp_path):
    render(ARTICLE, tmp_path / "deck.pptx", CONTENT, style={"font": "sans"})
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(
        ["soffice", profile, "--headless", "--convert-to", "pdf", "deck.pptx"], cwd=tmp_path, check=True
    )
    ink = pypdfium2.PdfDocument(tmp_path / "deck.pdf")[0].render().to_numpy().min(axis=2) < 200
    for box in ARTICLE:
        inside = ink[box.y - 3 : box.y + box.height + 3, box.x - 3 : box.x + box.width + 3]
        assert inside.any()
        inside[:] = False
    assert not ink.any()


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.sampled_from(["text", "title", "list", "caption", "code", "formula"]))
def test_text_is_whole_and_inside_its_box_or_an_error(seed, category):
    rng = random.Random(seed)
    words = [
        "".join(rng.choices("abcdefgMW", k=rng.choice([1, 3, 5, 9, 40]))) for _ in range(rng.randint(1, 60))
    ]
    width, height = rng.randint(20, 300), rng.randint(6, 300)
    layout = page(("a", category, 40, 40, width, height), size=(400, 400), doc_type=rng.choice(TYPES))
    content = {"a": "".join(word + rng.choice("     \n") for word in words)}
    try:
        text = pdf_text(render_bytes(layout, "pdf", content))
    except DataError as error:
        assert "element 'a'" in str(error) and "does not fit" in str(error)
        return
    assert "".join(text.replace("•", "").split()) == "".join(words)
    x, y, wide, tall = extent(pixels(layout, content).min(axis=2) < 220)
    assert min(x, y) >= 38 and x + wide <= 42 + width and y + tall <= 42 + height


def test_pictures_keep_their_shape_unless_cropped():
    assert extent(red_in(pixels(ARTICLE, {"photo": RED}))) == pytest.approx((305, 160, 240, 80), abs=1)
    assert extent(red_in(pixels(ARTICLE, {"photo": RED}, style={"crop": True}))) == pytest.approx(
        (305, 100, 240, 200), abs=1
    )


def test_a_phone_photo_is_upright_and_loses_its_metadata(tmp_path):
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x010E: "taken at home"})
    RED.save(tmp_path / "photo.JPG", exif=exif)
    render(ARTICLE, tmp_path / "page.pdf", {"photo": str(tmp_path / "photo.JPG")})
    assert b"taken at home" not in (tmp_path / "page.pdf").read_bytes()
    _, _, width, height = extent(red_in(pixels(ARTICLE, {"photo": (tmp_path / "photo.JPG").read_bytes()})))
    assert (width, height) == pytest.approx((67, 200), abs=2)


@pytest.mark.parametrize(
    ("picture", "level"),
    [
        (Image.new("RGBA", (9, 9), (0, 0, 0, 0)), 255),
        (Image.new("I;16", (9, 9), 32896), 128),
        (Image.new("CMYK", (9, 9), (0, 0, 0, 255)), 0),
        (Image.new("1", (1, 1)), 0),
    ],
)
def test_pictures_of_any_mode_keep_their_tone(picture, level):
    assert pixels(ARTICLE, {"photo": picture})[200, 425] == pytest.approx([level] * 3, abs=2)


def test_text_over_a_picture_stays_legible_whatever_the_order():
    layout = page(("a", "title", 100, 100, 300, 60), ("b", "image", 0, 0, 595, 842))
    image = pixels(layout, {"a": "Over", "b": RED}, style={"crop": True})
    assert red_in(image)[400].all() and not red_in(image)[105:115, 100:140].any()


def test_users_give_fonts_and_colours(tmp_path):
    vera = Path(reportlab.__file__).parent / "fonts" / "Vera.ttf"
    style = {"font": vera, "paper": "navy", "ink": "#ff0000", "size": 14}
    render(ARTICLE, tmp_path / "a.pdf", {"body": "Plain words"}, style=style)
    render(ARTICLE, tmp_path / "a.html", {"body": "Plain words"}, style=style)
    embedded = re.search(r"base64,([^)]+)", (tmp_path / "a.html").read_text())[1]
    assert set(map(chr, TTFont(io.BytesIO(b64decode(embedded))).getBestCmap())) == set("Plain words")
    assert b"BitstreamVeraSans" in (tmp_path / "a.pdf").read_bytes()
    image = np.asarray(pypdfium2.PdfDocument(tmp_path / "a.pdf")[0].render(scale=3).to_pil())
    assert tuple(image[5, 5]) == (0, 0, 128) and red_in(image).any()


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ({"body": PROSE * 50}, {}, "element 'body': text of .* does not fit"),
        ({"body": PROSE * 3}, {"style": {"min_size": 11}}, "element 'body': .* does not fit"),
        ({"figures": ROWS * 40}, {}, "element 'figures': a table of 120 rows does not fit"),
        ({"body": "日本語"}, {}, "element 'body': the font .* cannot draw .*U\\+65E5"),
        ({"figures": [["a"], ["\x07"]]}, {}, "element 'figures': .*U\\+0007"),
        ({"head": "مرحبا"}, {}, "element 'head': .*right-to-left"),
        ({"bodi": "text"}, {}, "did you mean 'body'"),
        ({"photo": "no such.jpg"}, {}, "element 'photo': cannot read no such.jpg"),
        ({"photo": b"not a picture"}, {}, "element 'photo': .* not one of JPEG"),
        ({"body": {"a": 1}}, {}, "element 'body': content is text"),
        ({}, {"style": {"acent": "red"}}, "did you mean 'accent'"),
        ({}, {"style": {"ink": "blurple"}}, "not a colour"),
        ({}, {"style": {"font": "serf"}}, "did you mean 'serif'"),
        ({}, {"style": {"font": __file__}}, "not a font"),
        ({}, {"style": {"size": float("nan")}}, "size"),
    ],
)
def test_what_cannot_be_set_is_an_error_and_the_old_file_stays(tmp_path, content, options, message):
    path = tmp_path / "page.pdf"
    path.write_text("old")
    with pytest.raises(DataError, match=message):
        render(ARTICLE, path, content, **options)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_impossible_documents_are_refused(tmp_path):
    for layouts, name, message in [
        (ARTICLE, "a.docx", "format"),
        ([], "a.pdf", "one or more"),
        ([ARTICLE, page(size=(960, 540))], "a.pptx", "one size"),
        ([page()] * 60, "a.png", "{page}"),
    ]:
        with pytest.raises(DataError, match=message):
            render(layouts, tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_render_bytes_opens_no_file_that_it_is_named(tmp_path):
    RED.save(tmp_path / "private.png")
    with pytest.raises(DataError, match="not as a file name"):
        render_bytes(ARTICLE, "pdf", {"photo": str(tmp_path / "private.png")})
    with pytest.raises(DataError, match="unknown font"):
        render_bytes(ARTICLE, "pdf", style={"font": str(tmp_path / "private.png")})


def test_png_pages_are_stacked_or_numbered(tmp_path):
    render([ARTICLE] * 2, tmp_path / "all.png", CONTENT, height=300)
    render([ARTICLE] * 2, tmp_path / "page-{page}.png", CONTENT, height=300)
    sizes = {path.name: Image.open(path).size for path in tmp_path.iterdir()}
    assert sizes == {"all.png": (212, 605), "page-1.png": (212, 300), "page-2.png": (212, 300)}


def test_text_saved_on_windows_gives_the_same_page():
    saved = "\ufeffCafe\u0301\tau\u2009lait \r\n\r\n\r\nSec\u00adond\r\n"
    assert render_bytes(ARTICLE, "pdf", {"body": saved}) == render_bytes(
        ARTICLE, "pdf", {"body": "Café au lait\n\nSecond"}
    )


def test_filler_on_a_slide_comes_in_short_paragraphs():
    slide = Layout("slide", 960, 540, 1, [Box("body", "text", 60, 60, 840, 420)])
    shape = Presentation(io.BytesIO(render_bytes(slide, "pptx"))).slides[0].shapes[0]
    assert len(shape.text_frame.paragraphs) >= 4


def test_filler_joins_real_content_only_on_request():
    assert pdf_text(render_bytes(ARTICLE, "pdf", {"head": "Mine"})) == "Mine"
    assert len(pdf_text(render_bytes(ARTICLE, "pdf", {"head": "Mine"}, filler=True)).split()) > 60


@pytest.mark.parametrize("doc_type", [*TYPES, "invoice"])
def test_filler_covers_the_box_of_every_category_and_no_more(doc_type):
    boxes = [
        (name, name, 20 + i % 3 * 190, 20 + i // 3 * 115, 170, 100)
        for i, name in enumerate([*PARENTS, "other"])
    ]
    layout = page(*boxes, doc_type=doc_type)
    ink = pixels(layout).min(axis=2) < 230
    for box in layout:
        inside = ink[box.y - 2 : box.y + box.height + 2, box.x - 2 : box.x + box.width + 2]
        _, _, width, height = extent(inside)
        assert PARENTS.get(box.id) in ("furniture", "title", "formula") or (width > 90 and height > 50), (
            box.id
        )
        inside[:] = False
    assert not ink.any()
    for format in "html", "pptx":
        assert len(words_in(render_bytes(layout, format), format)) > 100


@settings(max_examples=60)
@given(st.integers(0, 10**6))
def test_filler_takes_any_box_in_any_unit(seed):
    rng = random.Random(seed)
    unit = rng.choice([1, 1 / 842, 12_700])
    sides = [0, 0.5, 2.5, 5, 9, 20, 60, 300, 900]
    boxes = [
        (
            str(i),
            rng.choice(list(PARENTS)),
            *(
                unit * n
                for n in (rng.uniform(-20, 590), rng.uniform(-20, 840), rng.choice(sides), rng.choice(sides))
            ),
        )
        for i in range(8)
    ]
    layout = page(*boxes, size=(595 * unit, 842 * unit), doc_type=rng.choice(TYPES))
    document = pypdfium2.PdfDocument(render_bytes(layout, "pdf"))
    assert document[0].get_size() == pytest.approx((595, 842))


def test_threads_get_the_same_pages():
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda _: render_bytes(ARTICLE, "png", height=300), range(12)))) == 1
