"""Pages that a model makes during training: to look at, and to remind it of its other types."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from odl_sdk.files import replacing
from odl_sdk.generator import Generator
from odl_sdk.layout import Layout
from odl_sdk.pages import Page
from odl_sdk.training.checkpoint import save_network
from odl_sdk.training.lesson import Lesson
from odl_sdk.training.network import Network
from odl_sdk.training.preparation import telling_names
from odl_sdk.training.sheet import Sheet
from odl_sdk.wireframe import contact_sheet

SAMPLES = "samples.png"


def _generated(model: Path, doc_types: Sequence[str], each: int, **sampling: float) -> list[Layout]:
    requests = [{"doc_type": name} for name in doc_types for _ in range(each)]
    results = Generator(model).generate_batch(requests, errors="return", **sampling)
    return [layout for layout in results if isinstance(layout, Layout)]


def replayed(model: Path, doc_types: Sequence[str], each: int, seed: int) -> list[Sheet]:
    """What `model` knows of these types. At temperature 1, learning it again teaches nothing new."""
    layouts = _generated(model, doc_types, each, seed=seed, temperature=1.0)
    return [sheet for layout in layouts if (sheet := Sheet.of(Page.from_layout(layout, "")))]


def draw_samples(network: Network, lesson: Lesson, folder: Path) -> None:
    """A contact sheet of unpicked pages: at least a row for each of the first twelve types."""
    shown = list(lesson.pages)[:12]
    with TemporaryDirectory(".partial", ".", folder) as model:
        save_network(network, Path(model))
        layouts = _generated(Path(model), shown, 8 * max(1, 3 // len(shown)), seed=0)
    if layouts:
        with replacing(folder / SAMPLES) as scratch:
            pages = [telling_names(Page.from_layout(layout, ""), lesson.parents) for layout in layouts]
            contact_sheet([page.to_layout() for page in pages]).save(scratch)
