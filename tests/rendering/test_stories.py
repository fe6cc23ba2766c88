"""Content measured, laid out by the real model and rendered."""

import random
import re
from pathlib import Path

import pypdfium2
import pytest
from PIL import Image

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
    ]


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
