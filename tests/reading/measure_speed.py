"""CPU time of reading and asking: `PYTHONPATH=tests python -m reading.measure_speed`."""

import statistics
import tempfile
import time
from pathlib import Path

import pypdfium2 as pdfium
from reading.sample_pages import FORM, as_pdf, as_words, prose

from odl_sdk.reading import ask


def milliseconds(page, question):
    start = time.process_time()
    ask(page, question)
    return 1000 * (time.process_time() - start)


def report(name, pages):
    times = [
        (milliseconds(page, "Who is the skipper?"), milliseconds(page, "What is the deposit?"))
        for page in pages
    ]
    first, further = map(statistics.median, zip(*times, strict=True))
    print(f"{name}: first question {first:.0f} ms, each further one {further:.1f} ms")


def lines(count, shift):
    """A form over lines of prose. `shift` makes it a new page to the cache."""
    return FORM + [(x + shift, y, text) for x, y, text in prose(count, top=260)]


if __name__ == "__main__":
    print(f"loading the models: {milliseconds(as_words(FORM), 'Who?'):.0f} ms")
    for count, repeats in ((13, 15), (163, 3)):
        pages = [as_words(lines(count, shift)) for shift in range(repeats)]
        report(f"{len(pages[0]['words'])} words", pages)
    with tempfile.TemporaryDirectory() as folder:
        short = [as_pdf(Path(folder, f"{shift}.pdf"), lines(13, shift)) for shift in range(15)]
        report("the short page as a PDF", short)
        report("100 such pages", [as_pdf(Path(folder, "long.pdf"), *[lines(13, 0)] * 100)])
        for path in short[:3]:
            pdfium.PdfDocument(path)[0].render(scale=2).to_pil().save(path.with_suffix(".png"))
        report("the short page as a picture", [path.with_suffix(".png") for path in short[:3]])
