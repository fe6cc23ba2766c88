"""Fine-tuning a language model: its format, its seed, resuming, and bad input."""

from collections import Counter

import numpy as np
import pytest
from evaluation.drawn import column_pages, page
from language.tiny import save_base
from safetensors.numpy import load_file

from odl_sdk import Generator
from odl_sdk.engines.language import read_script
from odl_sdk.errors import ModelError
from odl_sdk.model_folder import read_config
from odl_sdk.training.language import fitting, train_language_model
from odl_sdk.training.language.examples import example_of, training_batch
from odl_sdk.training.sheet import Sheet

PAGES = column_pages(20, seed=1)


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return save_base(tmp_path_factory.mktemp("base"))


@pytest.fixture(scope="module")
def trained(base, tmp_path_factory):
    return train(base, tmp_path_factory.mktemp("trained"))


@pytest.fixture(scope="module")
def script(trained):
    return read_script(trained, read_config(trained))


def train(base, folder, lora=False, seed=3):
    train_language_model(PAGES, folder, base, lora=lora, steps=4, seed=seed)
    return folder


def weights(folder):
    return {path.name: path.read_bytes() for path in folder.glob("language/*.safetensors")}


def test_an_element_is_written_as_in_the_paper(script):
    sheet = Sheet.of(page(("title", 10, 20, 30, 40)))
    example = example_of(script, sheet, "unconditional", np.random.default_rng(0))
    tokens = [token - script.limits.first_token for token in example.ids[-10:]]
    assert tokens[4:8] == [100, 1200, 2300, 3400]
    assert script.config.categories[tokens[1] - 4005] == "title"
    assert not any(example.asked[:-10])


def test_the_five_tasks_are_mixed_as_in_the_paper(script):
    sheets, rng, seen = [[Sheet.of(page) for page in PAGES]], np.random.default_rng(0), Counter()
    instructions = {"Design": 1, "Size and place": 1, "Place": 1, "Complete": 3, "Refine": 3}
    for _ in range(200):
        [example] = training_batch(script, sheets, 1, False, rng)
        prompt = example.ids[: example.asked.index(True)]
        seen.update(name for name in instructions if prompt[-len(end := script.words(f"\n{name}:")) :] == end)
    assert {name: count / 200 for name, count in seen.items()} == pytest.approx(
        {name: share / 9 for name, share in instructions.items()}, abs=0.07
    )


def test_the_coarse_stage_sees_only_families(script):
    sheet = Sheet.of(page(("heading", 10, 10, 80, 10), ("chart", 10, 30, 80, 40)))
    for coarse, names in ((True, {"title", "image"}), (False, {"heading", "chart"})):
        ids = example_of(script, sheet, "categories", np.random.default_rng(0), coarse).ids
        first = script.limits.first_token + 4005
        assert {script.config.categories[token - first] for token in ids if token >= first} == names


def test_an_interrupted_run_resumes_to_the_same_weights(base, trained, tmp_path, monkeypatch, capsys):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(fitting, "nats_per_element", interrupt)
        train(base, tmp_path / "model")
    assert not (tmp_path / "model").exists()
    assert weights(train(base, tmp_path / "other", seed=4)) != weights(trained)
    assert weights(train(base, tmp_path / "model")) == weights(trained)
    assert capsys.readouterr().err.count("resuming after step 1") == 1
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model", "other"]


def test_lora_is_merged_and_leaves_the_other_weights(base, trained, tmp_path):
    before = load_file(f"{base}/model.safetensors")

    def changed(folder):
        after = load_file(folder / "language/model.safetensors")
        assert after.keys() == before.keys()
        return {name for name, old in before.items() if (after[name][: len(old)] != old).any()}

    assert changed(train(base, tmp_path, lora=True)) == {name for name in before if "_proj" in name}
    assert "model.norm.weight" in changed(trained)


def test_what_is_no_language_model_is_refused(tmp_path):
    for base, cause in ((tmp_path / "missing", "no folder"), (tmp_path, "causal language model")):
        with pytest.raises(ModelError, match=cause):
            train(str(base), tmp_path / "model")
    assert not any(tmp_path.iterdir())


def test_generating_before_the_export_says_what_to_run(trained):
    with pytest.raises(ModelError, match="odl export"):
        Generator(trained)
