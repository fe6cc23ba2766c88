import pytest
from msgspec.structs import replace

from odl_sdk import Generator
from odl_sdk.cli import main
from odl_sdk.pages import Region, write_pages


def with_boxes(*regions):
    return lambda pages: [replace(page, elements=list(regions)) for page in pages]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda pages: [], "no pages"),
        (lambda pages: pages[:4], "at least 5 pages of each type, and 'menu' has 4"),
        (lambda pages: [replace(page, doc_type=" ") for page in pages], "blank type"),
        (lambda pages: [replace(page, height=1e9) for page in pages], "times the other"),
        (with_boxes(), "10 with no box"),
        (with_boxes(Region("dish", (500, 700, 10, 10))), "10 with no box"),
        (with_boxes(Region("dish", (0.1, 0.1, 0.8, 0.5))), "in the unit of width and height"),
        (with_boxes(*[Region("dish", (1, 1, 90, 90))] * 2000), "more than"),
        (with_boxes(*(Region(f"c{n}", (n, n, 1, 1)) for n in range(201))), "201 categories"),
    ],
)
def test_pages_that_cannot_be_learnt_are_refused(train, menus, tmp_path, capsys, change, message):
    write_pages(change(menus(10)), tmp_path / "pages.jsonl")
    assert train(tmp_path / "m", pages=tmp_path / "pages.jsonl") == 2
    assert message in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["pages.jsonl"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--steps", "0"], "--steps must be"),
        (["--replay", "nan"], "--replay must be"),
        (["--parent", "dishes=text"], "did you mean 'dish'"),
        (["--parent", "dish=imag"], "did you mean 'image'"),
        (["--lora"], "--lora needs --base"),
        (["--base", "any", "--replay", "0"], "--replay does not go with --base"),
        (["--coarse", "more.jsonl"], "--coarse needs --scratch"),
        (["--from", "/no/such/model"], "not a model folder"),
    ],
)
def test_bad_options_are_named(menu_file, tmp_path, capsys, options, message):
    assert main(["train", str(menu_file), "-o", str(tmp_path / "m"), *options]) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_odd_pages_train_and_what_is_left_out_is_said(train, menus, tmp_path, capsys):
    pages, name = menus(8), "<b>|[é](x)"
    pages[0].elements = []
    pages[1].elements = [Region(name, (0, 0, 400, 600))]
    pages[2].elements = [Region("DISH ", (40, 40, 100, 100))] * 30
    pages[3].elements += [Region("dish", (9, 9, 0, 5)), Region("dish", (390, -20, 90, 90))]
    pages[4].elements = [Region("dish", (0, 300, 400, 1e-9))]
    write_pages(pages, tmp_path / "pages.jsonl")
    assert (
        train(tmp_path / "m", "--steps", 10, "--batch", 256, "--augment", 1, pages=tmp_path / "pages.jsonl")
        == 0
    )
    said = capsys.readouterr().err
    assert "1 with no box on the page, such as 'p0'" in said
    assert "boxes left out: 1 of" in said
    assert "lie inside larger ones" in said
    assert set(Generator(tmp_path / "m").doc_types["menu"]) == {"banner", "dish", "price", name}
    card = (tmp_path / "m" / "README.md").read_text(encoding="utf-8")
    assert "<b>" not in card and "[é]" not in card and str(tmp_path) not in card
