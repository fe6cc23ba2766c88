"""CPU time for rendering and paginating: python tests/rendering/measure_speed.py"""

import time

from test_stories import PHOTO, paragraph

import odl_sdk
from odl_sdk.rendering import MEDIA_TYPES, render_bytes


def timed(call, *arguments, **options):
    start = time.process_time()
    return call(*arguments, **options), 1000 * (time.process_time() - start)


def main():
    types = sorted(odl_sdk.Generator().doc_types)
    layouts = odl_sdk.generate_batch([{"doc_type": name} for name in types * 5], seed=1)
    for format in MEDIA_TYPES:
        render_bytes(layouts[0], format)
        total = sum(timed(render_bytes, layout, format)[1] for layout in layouts)
        print(f"{format}: {total / len(layouts):.0f} ms a page of filler")
    for count in 60, 6000:
        content = {"headline": "The boats come home"}
        for n in range(count):
            content |= {f"photo {n}": PHOTO, f"caption {n}": paragraph(-n, 1)} if n % 6 == 0 else {}
            content[f"text {n}"] = paragraph(n)
        request, measuring = timed(odl_sdk.measure, {"doc_type": "magazine", "page": "A4"}, content)
        pages, flowing = timed(odl_sdk.paginate, request, seed=1)
        _, drawing = timed(render_bytes, pages, "pdf", content)
        inside = (pages[0].width - 2 * request["margin"]) * (pages[0].height - 2 * request["margin"])
        fills = [sum(box.width * box.height for box in page) / inside for page in pages[:-1]]
        print(
            f"{count} paragraphs: measure {measuring:.0f}, paginate {flowing:.0f}, PDF {drawing:.0f} ms; "
            f"{len(pages)} pages, all but the last {min(fills):.0%} to {max(fills):.0%} covered"
        )


if __name__ == "__main__":
    main()
