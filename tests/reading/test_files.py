import json

import pypdfium2 as pdfium
import pytest
from PIL import Image
from reading.sample_pages import FORM, RECEIPT, SIZE, as_pdf, as_words, holds, prose
from reportlab.pdfgen.canvas import Canvas

from odl_sdk import Box, DataError, Layout
from odl_sdk.cli import main
from odl_sdk.reading import ask
from odl_sdk.rendering import render


@pytest.fixture
def receipt(tmp_path):
    return as_pdf(tmp_path / "receipt.pdf", RECEIPT)


@pytest.fixture
def scan(receipt):
    return pdfium.PdfDocument(receipt)[0].render(scale=2).to_pil().crop((0, 0, 560, 520))


def test_a_pdf_from_the_renderer(tmp_path):
    boxes = [Box("head", "title", 50, 50, 495, 50), Box("prices", "table", 50, 130, 495, 110)]
    rows = [
        ["Town", "Population", "Mayor"],
        ["Avon", "12,400", "Ann Fisher"],
        ["Brook", "3,150", "Raj Patel"],
    ]
    render(
        Layout("academic", *SIZE, 1, boxes),
        tmp_path / "a.pdf",
        {"head": "Towns of the Valley", "prices": rows},
    )
    answer = ask(tmp_path / "a.pdf", "What is the population of Brook?")
    assert answer.text == "3,150"
    assert holds([50, 130, 495, 110], *answer.area[:2])
    assert ask(tmp_path / "a.pdf", "What is the title?").text == "Towns of the Valley"


def test_the_answer_is_found_on_any_page(tmp_path):
    path = as_pdf(tmp_path / "long.pdf", prose(10), [], RECEIPT, FORM)
    answer = ask(path, "Who is the skipper?")
    assert (answer.text, answer.page_number) == ("Priya Raman", 4)
    assert ask(path, "Who is the skipper?", page_number=1).text == ""


@pytest.mark.parametrize("turn", [90, 180, 270])
def test_a_turned_and_cropped_page_is_read_as_it_is_shown(tmp_path, turn):
    canvas = Canvas(str(tmp_path / "flat.pdf"), (800, 800))
    canvas.translate(400, 400)
    canvas.rotate(turn)
    for x, y, line in RECEIPT:
        canvas.drawString(x - 400, 400 - y, line)
    canvas.save()
    document = pdfium.PdfDocument(tmp_path / "flat.pdf")
    document[0].set_rotation(turn)
    document[0].set_cropbox(20, 20, 780, 780)
    document.save(tmp_path / "turned.pdf")
    answer = ask(tmp_path / "turned.pdf", "What is the total?")
    assert answer.text == "16.20"
    assert holds(answer.area, 192, 170)


def test_what_was_typed_into_a_form_field_is_read(tmp_path):
    canvas = Canvas(str(tmp_path / "form.pdf"), SIZE)
    canvas.drawString(50, 700, "Surname:")
    canvas.acroForm.textfield("Okafor", name="surname", x=110, y=694, height=20, fontSize=12)
    canvas.save()
    assert ask(tmp_path / "form.pdf", "What is the surname?").text == "Okafor"


def test_a_photo_taken_sideways(tmp_path, scan):
    exif = Image.Exif()
    exif[0x0112] = 6
    scan.rotate(90, expand=True).save(tmp_path / "photo.JPG", exif=exif, quality=90)
    answer = ask(tmp_path / "photo.JPG", "How much did I pay?")
    assert answer.text == "16.20"
    assert holds(answer.area, 424, 380)


def test_a_scanned_pdf(tmp_path, scan):
    scan.save(tmp_path / "scan.pdf", resolution=144)
    answer = ask(tmp_path / "scan.pdf", "How much did I pay?")
    assert answer.text == "16.20"
    assert holds(answer.area, 212, 190)


def test_a_file_that_changes_is_read_again(receipt):
    assert ask(receipt, "Who is the skipper?").text == ""
    assert ask(as_pdf(receipt, FORM), "Who is the skipper?").text == "Priya Raman"


def test_bad_files_name_their_fault(tmp_path, receipt, scan):
    as_pdf(tmp_path / "locked.pdf", RECEIPT, encrypt="secret")
    as_pdf(tmp_path / "blank.pdf", [])
    Image.new("RGB", (900, 3), "white").save(tmp_path / "blank.png")
    scan.save(tmp_path / "whole.png")
    (tmp_path / "cut.png").write_bytes((tmp_path / "whole.png").read_bytes()[:3000])
    (tmp_path / "cut.pdf").write_bytes(receipt.read_bytes()[:300])
    (tmp_path / "nothing.pdf").touch()
    (tmp_path / "notes.txt").write_text("Total: 3")
    (tmp_path / "cut.json").write_text('{"width": 1')
    faults = {"locked.pdf": "encrypted", "blank.pdf": "no text", "blank.png": "no text", "cut.png": "damaged"}
    faults |= {
        "cut.pdf": "damaged",
        "nothing.pdf": "empty",
        "notes.txt": "not a PDF",
        "cut.json": "not valid JSON",
    }
    for name, fault in faults.items():
        with pytest.raises(DataError, match=f"{name}: .*{fault}"):
            ask(tmp_path / name, "What is the total?")


def test_the_command_prints_a_line_for_each_question(receipt, capsys):
    assert (
        main(["ask", str(receipt), "How much did I pay?", "Who is the pilot?", "What was the change?"]) == 0
    )
    assert capsys.readouterr().out == "16.20\n\n3.80\n"


@pytest.mark.parametrize("kind", ["pdf", "json"])
def test_the_command_draws_the_area(tmp_path, receipt, capsys, kind):
    (tmp_path / "receipt.json").write_text(json.dumps(as_words(RECEIPT)), encoding="utf-8-sig")
    marked = tmp_path / "marked.png"
    assert main(["ask", str(receipt.with_suffix(f".{kind}")), "total", "--json", "--draw", str(marked)]) == 0
    x, y, _, _ = json.loads(capsys.readouterr().out)["area"]
    picture = Image.open(marked)
    scale = picture.width / SIZE[0]
    red, _, blue = picture.getpixel((x * scale, y * scale))
    assert red > blue + 30
    assert picture.getpixel((400 * scale, 400 * scale)) == (255, 255, 255)


def test_the_command_reports_mistakes(tmp_path, scan, capsys):
    assert main(["ask", str(tmp_path / "missing.pdf"), "total"]) == 2
    assert "missing.pdf" in capsys.readouterr().err
    scan.save(photo := tmp_path / "photo.png")
    before = photo.read_bytes()
    assert main(["ask", str(photo), "total", "--draw", str(photo)]) == 2
    assert photo.read_bytes() == before
