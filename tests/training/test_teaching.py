import json

import numpy as np
import pytest
import torch

from odl_sdk import Generator
from odl_sdk.cli import main
from odl_sdk.model_folder import SHIPPED, read_config, read_weights
from odl_sdk.pages import write_pages
from odl_sdk.training.batches import validation_batches
from odl_sdk.training.checkpoint import load_network
from odl_sdk.training.holdout import hold_out
from odl_sdk.training.loop import nats_per_element
from odl_sdk.training.muon import FloatMuon
from odl_sdk.training.samples import replayed


def test_the_shipped_model_learns_a_new_type_and_keeps_its_others(menu_file, tmp_path, capsys):
    model = tmp_path / "model"
    assert main(["train", str(menu_file), "-o", str(model), "--steps", "40", "--batch", "192"]) == 0
    taught = json.loads(capsys.readouterr().out)["doc_types"]["menu"]
    assert taught["after"] < taught["before"] / 2
    assert sorted(path.name for path in model.iterdir()) == [
        "README.md",
        "config.json",
        "model.safetensors",
        "samples.png",
    ]
    assert list(tmp_path.iterdir()) == [model]

    generator = Generator(model)
    assert sorted(generator.doc_types.pop("menu")) == ["banner", "dish", "price"]
    assert generator.doc_types.items() >= Generator().doc_types.items()
    layouts = generator.generate_batch([{"doc_type": "MENU"}] * 30, seed=1)
    assert {(layout.width, layout.height) for layout in layouts} == {(400, 600)}
    for category, left in {"dish": 40, "price": 300}.items():
        lefts = [box.x for layout in layouts for box in layout if box.category == category]
        assert np.median(lefts) == pytest.approx(left, abs=4)

    sheets = replayed(SHIPPED, ["academic", "slide"], 20, seed=99)
    before, after = (
        nats_per_element(n, validation_batches(sheets, n.config)) for n in map(load_network, [SHIPPED, model])
    )
    assert after < 1.2 * before


def test_new_categories_start_from_their_parents(train, tiny, tmp_path):
    assert (
        train(
            tmp_path / "m", "--parent", "BANNER=Title", "--parent", "price=furniture", "--learning-rate", 1e-7
        )
        == 0
    )
    names = Generator(tmp_path / "m").config.categories
    old, new = (
        read_weights(folder, read_config(folder))["category_in.weight"] for folder in (tiny, tmp_path / "m")
    )
    for name, parent in {"banner": "title", "price": "header", "dish": "text", "table": "table"}.items():
        assert names[(old @ new[names.index(name)]).argmax()] == parent


def test_a_known_type_becomes_what_its_pages_show(train, menus, tmp_path):
    write_pages(menus(10, " SLIDE"), tmp_path / "pages.jsonl")
    assert train(tmp_path / "m", "--replay", 0.5, pages=tmp_path / "pages.jsonl") == 0
    generator = Generator(tmp_path / "m")
    assert generator.doc_types == {"slide": ["banner", "dish", "price"]}
    assert generator.usual_page("slide") == (400, 600)


def test_it_stops_by_itself_and_keeps_the_best_check(train, menus, tmp_path, capsys):
    unlike = menus(6)
    for region in (region for page in unlike for region in page.elements):
        region.bbox = (region.bbox[0] + 23, region.bbox[1] + 47, region.bbox[2] - 31, region.bbox[3] - 9)
    write_pages(unlike, tmp_path / "val.jsonl")
    assert (
        train(
            tmp_path / "m",
            "--val",
            tmp_path / "val.jsonl",
            "--steps",
            100,
            "--learning-rate",
            0.03,
            "--augment",
            0,
        )
        == 0
    )
    out, err = capsys.readouterr()
    outcome = json.loads(out)
    scores = [float(line.split()[-1]) for line in err.splitlines() if line.startswith("step ")]
    assert outcome["best_step"] < outcome["last_step"] < 100
    assert outcome["doc_types"]["menu"]["after"] == pytest.approx(min(scores), rel=0.01)


def test_from_scratch_has_a_coarse_stage_and_knows_only_the_fine_pages(menu_file, menus, tmp_path, capsys):
    write_pages(menus(5, "leaflet"), tmp_path / "more.jsonl")
    options = ["--scratch", "--coarse", str(tmp_path / "more.jsonl"), "--steps", "6", "--batch", "64"]
    assert main(["train", str(menu_file), "-o", str(tmp_path / "m"), *options]) == 0
    outcome = json.loads(capsys.readouterr().out)
    assert (outcome["coarse_steps"], outcome["last_step"]) == (2, 4)
    assert outcome["doc_types"]["menu"]["after"] < outcome["doc_types"]["menu"]["before"]
    generator = Generator(tmp_path / "m")
    assert generator.doc_types == {"menu": ["banner", "dish", "price"]}
    assert len(generator.generate({"doc_type": "menu", "count": 4})) == 4


@pytest.mark.parametrize("seed", range(5))
def test_held_out_pages_share_no_document_with_the_rest(menus, seed):
    kept, held = hold_out(menus(40) + menus(20, "flyer"), seed)
    assert (len(kept), len(held)) == (54, 6)
    assert not {(p.doc_type, p.doc) for p in kept} & {(p.doc_type, p.doc) for p in held}


def test_one_long_document_is_split_by_page(menus):
    pages = menus(30)
    for page in pages:
        page.doc = "book"
    assert list(map(len, hold_out(pages))) == [27, 3]


def test_muon_in_float32_follows_torchs():
    moves = []
    for kind in (torch.optim.Muon, FloatMuon):
        torch.manual_seed(0)
        weights = [torch.nn.Parameter(torch.zeros(shape)) for shape in [(24, 8), (8, 24)]]
        optimiser = kind(weights, lr=0.1, weight_decay=0.15, adjust_lr_fn="match_rms_adamw")
        for _ in range(3):
            for weight in weights:
                weight.grad = torch.randn_like(weight)
            optimiser.step()
        moves.append(torch.cat([weight.detach().flatten() for weight in weights]))
    assert (moves[0] - moves[1]).norm() < 0.05 * moves[0].norm()
