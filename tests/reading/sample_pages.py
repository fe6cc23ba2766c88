"""Small pages for the tests, as lines of text at given places."""

from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas

SIZE = 595, 842
FORM = [
    (220, 60, "Boat Hire Agreement"),
    (50, 110, "Skipper: Priya Raman"),
    (330, 110, "Telephone: 0117 496 0321"),
    (50, 135, "Vessel: ____Blue Heron____"),
    (330, 135, "Mooring: ____________"),
    (50, 160, "Date of birth: 12/05/1979"),
    (330, 160, "Deposit: $450.00"),
    (50, 200, "Remarks:"),
    (50, 216, "The tender has a slow leak and must be pumped up"),
    (50, 230, "before every trip to the shore."),
]
SUMS = {"Soup": 6.5, "Sandwich": 8.5, "Subtotal": 15, "Tax": 1.2, "Total": 16.2, "Cash": 20, "Change": 3.8}
RECEIPT = [(50, 60, "Harbour Cafe"), (50, 76, "14 Quay Road, Bristol"), (50, 100, "Date: 03/04/2024")]
for row, (label, amount) in enumerate(SUMS.items()):
    RECEIPT += [(50, 130 + 16 * row, label), (200, 130 + 16 * row, f"{amount:.2f}")]
CHORES = "the crew will check each rope and sail before leaving while others clean deck cabin or galley"


def prose(lines, top=40):
    """Twelve words a line that answer nothing."""
    words = CHORES.split()
    return [
        (
            50,
            top + 14 * line,
            " ".join(words[(5 * line + i * (1 + line % 7)) % len(words)] for i in range(12)),
        )
        for line in range(lines)
    ]


def as_words(lines):
    words = []
    for x, y, line in lines:
        for text in line.split():
            words.append({"text": text, "bbox": [x, y - 9, stringWidth(text, "Helvetica", 11), 11]})
            x += stringWidth(text + " ", "Helvetica", 11)
    return {"width": SIZE[0], "height": max(SIZE[1], *(y for _, y, _ in lines)), "words": words}


def as_pdf(path, *pages, **options):
    canvas = Canvas(str(path), SIZE, **options)
    for lines in pages:
        canvas.setFont("Helvetica", 11)
        for x, y, line in lines:
            canvas.drawString(x, SIZE[1] - y, line)
        canvas.showPage()
    canvas.save()
    return path


def holds(area, x, y):
    return area[0] <= x <= area[0] + area[2] and area[1] <= y <= area[1] + area[3]
