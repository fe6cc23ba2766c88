"""Writes the COCO files of the 200-page trial: `python measure_teaching.py PAGES FOLDER`.

Pages are flipped about their diagonal, so that lines run down and columns across: a look that no model
has been trained on. Categories get new names. 200 pages go to taught.json, and other documents
to unseen.json.
"""

import json
import sys
from pathlib import Path
from zlib import crc32

from odl_sdk.pages import read_pages

NAMES = {
    "text": "Verse",
    "heading": "Rubric",
    "title": "Rubric",
    "list": "Tally",
    "image": "Plate",
    "table": "Chart Grid",
}


def coco(pages):
    ids, annotations = {}, []
    for number, page in enumerate(pages):
        for region in page.elements:
            x, y, width, height = region.bbox
            name = NAMES.get(region.category, f"Scroll {region.category}")
            category = ids.setdefault(name, len(ids) + 1)
            annotations.append({"image_id": number, "category_id": category, "bbox": [y, x, height, width]})
    images = [
        {
            "id": number,
            "file_name": f"{number}.png",
            "doc_name": page.doc,
            "width": page.height,
            "height": page.width,
        }
        for number, page in enumerate(pages)
    ]
    return {
        "images": images,
        "categories": [{"id": number, "name": name} for name, number in ids.items()],
        "annotations": [{"id": number, **entry} for number, entry in enumerate(annotations, 1)],
    }


if __name__ == "__main__":
    pages, folder = (
        sorted(read_pages(sys.argv[1]), key=lambda page: crc32(page.doc.encode())),
        Path(sys.argv[2]),
    )
    taught = pages[:200]
    documents = {page.doc for page in taught}
    folder.mkdir(parents=True, exist_ok=True)
    for name, part in {"taught": taught, "unseen": [p for p in pages if p.doc not in documents]}.items():
        (folder / f"{name}.json").write_text(json.dumps(coco(part)))
