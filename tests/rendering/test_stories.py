"""Content measured, laid out by the real model and rendered."""

import io
import random
import re
from datetime import date
from decimal import Decimal
from pathlib import Path

import pypdfium2
import pytest
from PIL import ExifTags, Image

import odl_sdk
from odl_sdk import DataError

WORDS = ["the", "a", "of", "and", "harbour", "light", "evening", "boats", "return", "slowly", "international"]
PHOTO = Image.new("RGB", (60, 40), "teal")


def paragraph(seed, sentences=None):
    rng = random.Random(seed)
    lengths = [rng.randint(8, 22) for _ in range(sentences or rng.randint(2, 7))]
    return " ".join(" ".join(rng.choices(WORDS, k=length)).capitalize() + "." for length in lengths)


def words_in(path):
    return " ".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path)).split()


def test_the_example_in_the_manual_runs(tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs" / "rendering.md").read_text(encoding="utf-8")
    headline, *paragraphs = "The boats come home", *map(paragraph, range(4))
    monkeypatch.chdir(tmp_path)
    Path("story.txt").write_text("\n\n".join([headline, *paragraphs]))
    PHOTO.save("photo.jpg")
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], {})
    assert words_in("story.pdf") == " ".join([headline, "Evening on the lake.", *paragraphs]).split()
    assert len(pypdfium2.PdfDocument("story.pdf")) == 1


@pytest.mark.parametrize("doc_type", ["magazine", "report", "academic", "newspaper"])
def test_sixty_paragraphs_and_ten_captioned_pictures_fill_their_pages(tmp_path, doc_type):
    content = {"headline": "The boats come home"}
    for n in range(60):
        if n % 6 == 0:
            content[f"photo {n}"] = PHOTO.resize((60, [40, 34, 45, 70][n // 6 % 4]))
            content[f"caption {n}"] = paragraph(-n, 1)
        content[f"text {n}"] = paragraph(n)
    request = odl_sdk.measure({"doc_type": doc_type, "page": "A4"}, content)
    pages = odl_sdk.paginate(request, seed=1)
    odl_sdk.render(pages, tmp_path / "story.pdf", content)

    assert (
        words_in(tmp_path / "story.pdf")
        == " ".join(v for v in content.values() if isinstance(v, str)).split()
    )
    pictures = [
        o for page in pypdfium2.PdfDocument(tmp_path / "story.pdf") for o in page.get_objects() if o.type == 3
    ]
    assert len(pictures) == 10 and len(pages) >= 3
    inside = (pages[0].width - 2 * request["margin"]) * (pages[0].height - 2 * request["margin"])
    assert min(sum(box.width * box.height for box in page) for page in pages[:-1]) > 0.6 * inside


@pytest.mark.parametrize("doc_type", ["magazine", "report", "slide"])
def test_long_text_and_long_tables_run_on(tmp_path, doc_type):
    rows = [["Name", "Count"], *([f"row{n}", n] for n in range(150))]
    content = {"body": paragraph(1, 200), "table": rows, "points": [paragraph(n, 1) for n in range(50)]}
    pages = odl_sdk.paginate(odl_sdk.measure({"doc_type": doc_type}, content), seed=1)
    odl_sdk.render(pages, tmp_path / "long.pdf", content)
    words = words_in(tmp_path / "long.pdf")
    assert words.count("Name") == sum(box.category == "table" for page in pages for box in page) > 1
    expected = [content["body"], *(f"{name} {count}" for name, count in rows[1:]), *content["points"]]
    assert [word for word in words if word not in ("Name", "Count", "•")] == " ".join(expected).split()


@pytest.mark.parametrize("page", ["letter", [1, 1.4], [7_772_400, 10_058_400]])
def test_a_generated_page_holds_its_content_at_full_size(tmp_path, page):
    content = {"head": "The boats come home", "hero": PHOTO, "a": paragraph(1), "b": paragraph(2)}
    elements = [{"id": "head", "category": "title"}, {"id": "hero"}, {"id": "a"}, {"id": "b"}, "page_number"]
    request = odl_sdk.measure(
        {"doc_type": "magazine", "page": page, "elements": elements}, content, style={"size": 11}
    )
    layout = odl_sdk.generate(request, seed=2)
    assert layout["hero"].width / layout["hero"].height == pytest.approx(1.5, rel=1e-4)
    odl_sdk.render(layout, tmp_path / "page.pdf", content, style={"size": 11, "min_size": 11})


def test_categories_come_from_ids_and_values():
    content = {
        "headline": "A",
        "heading 2": "B",
        "photo_caption": "C",
        "ahead": "D",
        "x": PHOTO,
        "y": [[1]],
        "z": ["E"],
        "photo credit": "F",
        "table note": "G",
    }
    elements = odl_sdk.measure({"doc_type": "report"}, content)["elements"]
    assert [e["category"] for e in elements] == [
        "title",
        "heading",
        "caption",
        "text",
        "image",
        "table",
        "list",
        "caption",
        "text",
    ]


def test_dates_and_decimals_are_written_as_text(tmp_path):
    content = {"day": date(2024, 5, 1), "sum": Decimal("1.10"), "rows": [["Due"], [date(2024, 6, 1)]]}
    pages = odl_sdk.paginate(odl_sdk.measure({"doc_type": "report"}, content), seed=1)
    odl_sdk.render(pages, tmp_path / "page.pdf", content)
    assert words_in(tmp_path / "page.pdf") == ["2024-05-01", "1.10", "Due", "2024-06-01"]


@pytest.mark.parametrize("doc_type", ["magazine", "report", "academic"])
def test_a_portrait_leaves_room_for_a_short_story(doc_type):
    content = {"headline": "The boats come home", "photo": PHOTO.resize((51, 60)), "caption": "At sea."}
    content |= {f"text {n}": paragraph(n, 4) for n in range(4)}
    request = odl_sdk.measure({"doc_type": doc_type, "page": "A4"}, content)
    assert len(odl_sdk.paginate(request, seed=1)) == 1


@pytest.mark.parametrize(
    ("format", "mode"), [("JPEG", "L"), ("PNG", "L"), ("WEBP", "L"), ("TIFF", "L"), ("TIFF", "I;16B")]
)
def test_a_picture_saved_on_its_side_is_set_upright_and_whole(tmp_path, format, mode):
    file, exif = io.BytesIO(), Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.new(mode, (60, 30)).save(file, format, exif=exif)
    content = {"photo": file.getvalue()}
    pages = odl_sdk.paginate(odl_sdk.measure({"doc_type": "report"}, content), seed=1)
    odl_sdk.render(pages, tmp_path / "page.pdf", content)
    (picture,) = pypdfium2.PdfDocument(tmp_path / "page.pdf")[0].get_objects([3])
    assert picture.get_px_size() == (30, 60)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"a": "日本語"}, "element 'a': .* cannot draw"),
        ({"hero": "missing.jpg"}, "element 'hero': cannot read"),
        ({"wide": [["international"] * 40] * 2}, "element 'wide': it is too wide"),
        ({"a": paragraph(1, 200), "a+1": "Mine"}, "element 'a': .*another id"),
    ],
)
def test_measure_names_what_cannot_be_set(content, message):
    with pytest.raises(DataError, match=message):
        odl_sdk.measure({"doc_type": "report", "page": "A4"}, content)
