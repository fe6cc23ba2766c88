"""Redraws the generated pictures of the README and the recipes: `python docs/draw.py`."""

import json
import re
from pathlib import Path
from typing import Any

from PIL import Image

import odl_sdk
from odl_sdk.wireframe import contact_sheet

DOCS = Path(__file__).parent
README_TYPES = ("newspaper", "magazine", "academic", "slide")


def recipes() -> dict[str, dict[str, Any]]:
    """Each recipe's request, by the path of its picture."""
    text = (DOCS / "recipes.md").read_text(encoding="utf-8")
    return {
        path: json.loads(code) for code, path in re.findall(r"```json\n(.*?)```\n!\[\]\((.*?)\)", text, re.S)
    }


def draw(request: dict[str, Any], count: int, path: str) -> None:
    sheet = contact_sheet(odl_sdk.generate_batch([request] * count, seed=0))
    sheet.quantize(32, Image.Quantize.FASTOCTREE).save(DOCS / path, optimize=True)


if __name__ == "__main__":
    for picture, recipe in recipes().items():
        draw(recipe, 6, picture)
    for doc_type in README_TYPES:
        draw({"doc_type": doc_type}, 8, f"images/{doc_type}.png")
