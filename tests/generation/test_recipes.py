import runpy
from pathlib import Path

import pytest
from contract import violations

import odl_sdk

DOCS = Path(__file__).parents[2] / "docs"
RECIPES = runpy.run_path(str(DOCS / "draw.py"))["recipes"]()


def test_every_recipe_is_found():
    assert len(RECIPES) == (DOCS / "recipes.md").read_text(encoding="utf-8").count("\n## ")


@pytest.mark.parametrize("picture", RECIPES)
def test_a_recipe_works_and_has_its_picture(picture):
    assert (DOCS / picture).is_file()
    for layout in odl_sdk.generate_batch([RECIPES[picture]] * 20, seed=0):
        assert violations(RECIPES[picture], layout) == []
