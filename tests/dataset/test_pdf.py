import pytest
from dataset.made import imported, refusal
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

PHOTO = ImageReader(Image.new("RGB", (8, 8), "teal"))
PROSE = "The quick brown fox jumps over the lazy dog and"
ARTICLE = [
    ("title", (50, 43, 200, 22)),
    ("text", (50, 93, 217, 69)),
    ("text", (50, 183, 217, 45)),
    ("image", (320, 90, 200, 100)),
    ("caption", (320, 199, 67, 8)),
    ("table", (320, 240, 200, 60)),
    ("page_number", (300, 773, 6, 7)),
]


def draw_article(canvas):
    """On a page of 600 x 800, with the photo seen through a smaller frame inside a form."""
    canvas.setFont("Helvetica-Bold", 24)
    canvas.drawString(50, 740, "A headline to say")
    canvas.setFont("Helvetica", 10)
    for top, lines in ((700, 6), (610, 4)):
        for line in range(lines):
            canvas.drawString(50, top - 12 * line, PROSE)
    canvas.drawString(300, 20, "7")
    canvas.grid([320, 420, 520], [500, 520, 540, 560])
    for y in (545, 525, 505):
        for x in (325, 425):
            canvas.drawString(x, y, "Some cell")
    canvas.setFont("Helvetica", 8)
    canvas.drawString(320, 595, "Figure 1. A picture.")
    canvas.beginForm("photo", 0, 0, 600, 800)
    frame = canvas.beginPath()
    frame.rect(10, 10, 100, 50)
    canvas.clipPath(frame, stroke=0)
    canvas.drawImage(PHOTO, 0, 0, 150, 150)
    canvas.endForm()
    canvas.transform(2, 0, 0, 2, 300, 590)
    canvas.doForm("photo")


@pytest.mark.parametrize(
    ("rotation", "corner"), [(0, (0, 0)), (90, (800, 0)), (180, (600, 800)), (270, (0, 600))]
)
def test_an_article_reads_the_same_however_its_page_is_stored(tmp_path, rotation, corner):
    canvas = Canvas(str(tmp_path / "a.pdf"), (900, 900))
    canvas.setPageRotation(rotation)
    width, height = (800, 600) if rotation % 180 else (600, 800)
    canvas.setCropBox((30, 40, 30 + width, 40 + height))
    canvas.translate(30 + corner[0], 40 + corner[1])
    canvas.rotate(rotation)
    draw_article(canvas)
    canvas.save()
    (page,) = imported(tmp_path, tmp_path / "a.pdf")
    assert (page.width, page.height) == (600, 800)
    found = sorted(
        page.elements, key=lambda region: (region.bbox[1] > 700, region.bbox[0] > 310, region.bbox[1])
    )
    assert [region.category for region in found] == [category for category, _ in ARTICLE]
    for region, (_, box) in zip(found, ARTICLE, strict=True):
        assert region.bbox == pytest.approx(box, abs=5)


def test_a_scan_and_a_locked_file_are_refused(tmp_path):
    canvas = Canvas(str(tmp_path / "scan.pdf"), (600, 800))
    canvas.drawImage(PHOTO, 0, 0, 600, 800)
    canvas.save()
    assert "as in a scan" in refusal(tmp_path, tmp_path / "scan.pdf")
    canvas = Canvas(str(tmp_path / "locked.pdf"), encrypt="secret")
    canvas.drawString(50, 50, "text")
    canvas.save()
    assert "password" in refusal(tmp_path, tmp_path / "locked.pdf")
