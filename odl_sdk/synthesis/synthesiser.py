"""The worker that turns a row's number and the job's seed into an image file and its labels."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any, Literal

from odl_sdk.files import replacing
from odl_sdk.jobs.models import JobModel
from odl_sdk.layout import Layout
from odl_sdk.rendering.compose import typeset_page
from odl_sdk.rendering.filler import Filler
from odl_sdk.rendering.fonts import family
from odl_sdk.rendering.formats.png import raster
from odl_sdk.rendering.marks import Text
from odl_sdk.rendering.theme import Style, points_per_unit, theme_for
from odl_sdk.seeds import row_seed
from odl_sdk.synthesis.labels import PageLabels, regions_of
from odl_sdk.synthesis.styles import FONTS, varied

_LEAST_TYPE_PIXELS = 2.5
_ENCODINGS: dict[str, dict[str, Any]] = {"png": {"compress_level": 1}, "jpg": {"quality": 92}}


@dataclass(frozen=True)
class Synthesiser:
    """Holds only settings, so it pickles; each process loads the model on first use.

    A request without a `doc_type` goes through the model's types in turn.
    """

    request: Mapping[str, Any]
    folder: Path
    height: int = 1000
    words: bool = False
    image_format: Literal["png", "jpg"] = "png"
    fonts: tuple[str, ...] = FONTS
    model: JobModel = field(default_factory=JobModel.named)

    def __call__(self, index: int, seed: int) -> PageLabels:
        """The same index and seed give the same page, in any process and any order."""
        return self.draw(self._layout(index, seed), index)

    def check(self) -> None:
        """Raises, before anything is written, if the fonts, the model or the request are at fault."""
        for font in self.fonts:
            family(font)
        self._layout(0, 0)

    def _layout(self, index: int, seed: int) -> Layout:
        generator = self.model.load()
        doc_types = sorted(generator.doc_types)
        request = {"doc_type": doc_types[index % len(doc_types)], **self.request}
        return generator.generate(request, seed=row_seed(seed, index))

    def draw(self, layout: Layout, index: int) -> PageLabels:
        """Renders any layout as `images/INDEX`, whole or not at all."""
        random = Random(f"{layout.seed} {index}")
        theme = varied(theme_for(layout.doc_type, layout.width, layout.height, Style()), random, self.fonts)
        density = self.height / (layout.height * points_per_unit(layout.width, layout.height))
        sheet = typeset_page(layout, theme, {}, Filler(layout, theme, random.randint(2, 240), density))
        for block in sheet.blocks:
            # Type this small leaves no ink to label.
            if all(isinstance(m, Text) and m.type.size * density < _LEAST_TYPE_PIXELS for m in block.marks):
                block.marks, block.panel = [], None
        image, name = raster(sheet, self.height), f"{index:06}.{self.image_format}"
        with replacing(self.folder / "images" / name) as scratch:
            image.save(scratch, **_ENCODINGS[self.image_format])
        regions = regions_of(sheet, image.size, self.words)
        return PageLabels(index, name, *image.size, layout.doc_type, layout.seed, regions)
