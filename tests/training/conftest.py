import numpy as np
import pytest
import torch

from odl_sdk.categories import PARENTS
from odl_sdk.cli import main
from odl_sdk.model_folder import DocType, ModelConfig, Shape
from odl_sdk.pages import Page, Region, write_pages
from odl_sdk.training.checkpoint import save_network
from odl_sdk.training.network import Network


def make_menus(count=40, doc_type="Menu"):
    """A banner across the top, and under it dishes on the left with their prices on the right."""
    rng, pages = np.random.default_rng(0), []
    for number in range(count):
        regions, top = [Region("Banner", (40, 30, 320, 50))], 100
        for height in rng.integers(50, 90, rng.integers(2, 5)).tolist():
            regions += [Region("Dish", (40, top, 220, height)), Region("Price", (300, top, 60, 20))]
            top += height + 10
        size = {"width": 400, "height": 600}
        pages.append(
            Page(id=f"p{number}", doc=f"d{number // 2}", doc_type=doc_type, elements=regions, **size)
        )
    return pages


@pytest.fixture(scope="session")
def menus():
    return make_menus


@pytest.fixture(scope="session")
def menu_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("pages") / "menus.jsonl"
    write_pages(make_menus(), path)
    return path


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """A very small untrained model, whose steps are cheap."""
    folder = tmp_path_factory.mktemp("tiny")
    doc_types = {"slide": DocType((960, 540), ["title", "text"])}
    torch.manual_seed(0)
    config = ModelConfig(doc_types=doc_types, categories=list(PARENTS), shape=Shape(64, 1, 2, 1, 64))
    save_network(Network(config), folder)
    return folder


@pytest.fixture(scope="session")
def words(menu_file, tiny):
    """The arguments of a quick `odl train`; later options override earlier ones."""

    def make(output, *options, pages=menu_file):
        quick = ["--from", tiny, "--steps", 2, "--batch", 64, "--replay", 0]
        return [str(word) for word in ["train", pages, "-o", output, *quick, *options]]

    return make


@pytest.fixture(scope="session")
def train(words):
    return lambda *options, **pages: main(words(*options, **pages))
