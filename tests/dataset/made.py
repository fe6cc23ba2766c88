"""Small inputs for the tests, and the command as a function."""

import contextlib
import io
import json
from types import SimpleNamespace

from odl_sdk.cli import main
from odl_sdk.pages import Page, Region, read_pages


def odl(*words):
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        status = main(["dataset", *map(str, words)])
    return SimpleNamespace(
        status=status, rows=list(map(json.loads, out.getvalue().splitlines())), err=err.getvalue()
    )


def imported(folder, *words):
    result = odl("import", *words, "--doc-type", "menu", "-o", folder / "out.jsonl")
    assert result.status == 0, result.err
    return list(read_pages(folder / "out.jsonl"))


def refusal(folder, *words):
    """The message of an import that must fail and leave the folder as it was."""
    before = set(folder.rglob("*"))
    result = odl("import", *words, "--doc-type", "menu", "-o", folder / "out.jsonl")
    assert result.status == 2
    assert set(folder.rglob("*")) == before
    return result.err


def written(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes((content if isinstance(content, str) else json.dumps(content, indent=1)).encode())
    return path


def regions(page):
    return [(region.category, *(round(value, 2) for value in region.bbox)) for region in page.elements]


def page(id, boxes, doc_type="report", **fields):
    elements = [Region("text", tuple(map(float, box))) for box in boxes]
    return Page(id=id, doc_type=doc_type, width=100, height=100, elements=elements, **fields)


def random_page(id, rng, count=6, **fields):
    """Boxes of random lengths in rows of their own."""
    row = 100 / count
    boxes = [
        (rng.uniform(0, 30), i * row, rng.uniform(20, 70), rng.uniform(0.4, 0.9) * row) for i in range(count)
    ]
    return page(id, boxes, **fields)


def coco(names=("a.png",), **changes):
    boxes = [(7, [10, 60, 80, 30]), (3, [10, 10, 80, 20])]
    return {
        "images": [
            {"id": id, "file_name": name, "width": 100, "height": 200} for id, name in enumerate(names)
        ],
        "categories": [{"id": 7, "name": "Dish"}, {"id": 3, "name": "Course Name"}],
        "annotations": [{"image_id": 0, "category_id": category, "bbox": box} for category, box in boxes],
    } | changes


def page_xml(body, doctype=""):
    namespace = "http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15"
    return f"""<?xml version="1.0"?>{doctype}
<PcGts xmlns="{namespace}">
<Page imageFilename="scan.png" imageWidth="100" imageHeight="200">
{body}
</Page></PcGts>"""
