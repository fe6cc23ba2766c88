import csv
import random
from collections import Counter

import numpy as np
import pytest
from dataset.made import odl, page, random_page, written
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from PIL import Image

from odl_sdk.evaluation.matching import matched_iou
from odl_sdk.pages import Region, read_pages, write_pages


def curated(folder, pages, *options):
    """The ids that were kept, and the rows about the others."""
    write_pages(pages, folder / "in.jsonl")
    before = (folder / "in.jsonl").read_bytes()
    result = odl("curate", folder / "in.jsonl", "-o", folder / "out.jsonl", *options)
    assert result.status == 0, result.err
    assert (folder / "in.jsonl").read_bytes() == before
    kept = [page.id for page in read_pages(folder / "out.jsonl")]
    rows = list(csv.reader((folder / "out.dropped.csv").read_text().splitlines()))[1:]
    assert +Counter(result.rows[0]["dropped"]) == Counter(row[1] for row in rows)
    return kept, rows


def rows_of(count, width=90):
    return [(5, row * 100 / count, width, 80 / count) for row in range(count)]


def test_filters_say_what_they_measured(tmp_path):
    pages = [
        page("fine", rows_of(5, width=20)),
        page("=short", rows_of(4)),
        page("slide", rows_of(1), "slide"),
        page("blank", [], "slide"),
        page("short news", rows_of(9), "newspaper"),
        page("thin news", rows_of(10, width=70), "newspaper"),
        page("news", rows_of(10, width=75), "newspaper"),
        page("piled", rows_of(4) + rows_of(4)[:1]),
        page("broken", [*rows_of(5), (50, 50, -1, 1)]),
    ]
    kept, dropped = curated(tmp_path, pages)
    assert kept == ["fine", "slide", "news"]
    assert [row[:3] for row in dropped] == [
        ["'=short", "too_few_elements", "4"],
        ["blank", "too_few_elements", "0"],
        ["short news", "too_few_elements", "9"],
        ["thin news", "too_empty", "0.56"],
        ["piled", "overlapping", "0.2"],
        ["broken", "broken_box", "nan"],
    ]
    kept, _ = curated(
        tmp_path, pages, "--min-elements", 1, "--min-fill", 0, "--max-overlap", 1, "--keep-duplicates"
    )
    assert len(kept) == len(pages) - 2


def relative_of(original, id, rng):
    """Shaken, shuffled, in another unit, and sometimes short of a box or with one renamed."""
    noise, unit = rng.uniform(0, 0.04), rng.choice([1, 7])
    elements = []
    for region in original.elements:
        box = [
            unit * (value + rng.gauss(0, noise) * region.bbox[2 + i % 2])
            for i, value in enumerate(region.bbox)
        ]
        elements.append(Region(region.category, tuple(box)))
    rng.shuffle(elements)
    if rng.random() < 0.2:
        elements[0].category = "image"
    if rng.random() < 0.2 and len(elements) > 1:
        elements.pop()
    return replace(original, id=id, width=100 * unit, height=100 * unit, elements=elements)


@settings(max_examples=12)
@given(st.integers(0, 1 << 30), st.sampled_from([1, 2, 5, 10, 13, 24, 60]))
def test_layouts_are_dropped_as_if_all_pairs_were_compared(tmp_path_factory, seed, count):
    rng = random.Random(seed)
    originals = [random_page(f"o{index}", rng, count) for index in range(3)]
    pages = originals + [relative_of(rng.choice(originals), f"r{index}", rng) for index in range(50)]
    expected = []
    for candidate in pages:
        if all(matched_iou(candidate, other) <= 0.95 for other in expected):
            expected.append(candidate)
    kept, dropped = curated(tmp_path_factory.mktemp("twins"), pages, "--min-elements", 1, "--max-overlap", 1)
    assert kept == [page.id for page in expected]
    by_id = {page.id: page for page in pages}
    assert all(twin in kept and matched_iou(by_id[id], by_id[twin]) > 0.95 for id, _, _, twin in dropped)


def test_a_picture_saved_again_is_a_twin(tmp_path):
    rng = random.Random(0)
    one, two, three = (np.random.default_rng(seed).integers(0, 256, (40, 30), np.uint8) for seed in range(3))
    Image.fromarray(one).resize((600, 800)).save(tmp_path / "one.png")
    Image.fromarray(one).resize((450, 600)).save(tmp_path / "again.jpg", quality=70)
    for name, pixels in (("deep.png", two), ("deeper.png", three)):
        Image.fromarray(pixels.astype(np.uint16) * 255 + 255).save(tmp_path / name)
    names = ["missing.png", "one.png", "deep.png", "deeper.png", "again.jpg"]
    kept, dropped = curated(tmp_path, [random_page(name, rng, image=name) for name in names])
    assert kept == names[:4]
    assert dropped == [["again.jpg", "same_image", "", "one.png"]]


def split_docs(folder, pages, *options):
    write_pages(pages, folder / "in.jsonl.gz")
    assert odl("curate", folder / "in.jsonl.gz", "-o", folder / "out", *options).status == 0
    return [list(read_pages(folder / "out" / name)) for name in ("train", "val", "test")]


def test_splits_keep_documents_whole_and_types_in_proportion(tmp_path):
    rng = random.Random(1)
    pages = [random_page(str(i), rng, doc=f"d{rng.randrange(150)}") for i in range(600)]
    pages += [random_page(f"s{i}", rng, doc=f"deck{i % 3}", doc_type="slide") for i in range(30)]
    splits = split_docs(tmp_path / "a", pages)
    docs = [{page.doc for page in split} for split in splits]
    assert sum(map(len, docs)) == len(set.union(*docs))
    assert sorted(page.id for split in splits for page in split) == sorted(page.id for page in pages)
    counts = [Counter(page.doc_type for page in split) for split in splits]
    assert [count["report"] for count in counts] == pytest.approx([480, 60, 60], abs=4)
    assert [count["slide"] for count in counts] == [10, 10, 10]
    assert [{page.doc for page in split} for split in split_docs(tmp_path / "b", pages[::-1])] == docs
    assert split_docs(tmp_path / "c", pages, "--seed", 1) != splits


def test_nothing_is_overwritten_or_half_written(tmp_path):
    write_pages([page("a", rows_of(5))], file := tmp_path / "in.jsonl")
    assert "is also an input" in odl("curate", tmp_path, "-o", file).err
    assert "already exists" in odl("curate", file, "-o", tmp_path).err
    assert "from 0 to 1" in odl("curate", file, "-o", tmp_path / "out", "--min-fill", 60).err
    written(file, file.read_text() + '{"id": "b"}\n')
    assert "in.jsonl, line 2" in odl("curate", file, "-o", tmp_path / "out").err
    assert list(tmp_path.iterdir()) == [file]
