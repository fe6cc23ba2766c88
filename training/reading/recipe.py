"""The whole of training: which pages, in what proportions, for how long."""

from collections.abc import Sequence
from random import Random

from odl_sdk.errors import DataError
from odl_sdk.reading.questions import QuestionedPage
from odl_sdk.training.reading import real
from odl_sdk.training.reading.examples import Examples
from odl_sdk.training.reading.fitting import fit
from odl_sdk.training.reading.network import Network
from odl_sdk.training.reading.pretraining import Pretraining
from odl_sdk.training.reading.synthetic import synthetic_pages
from odl_sdk.training.reading.tuning import Tuning

SYNTHETIC = {"form": 0.72, "receipt": 0.1, "table": 0.08, "article": 0.1}
TUNING = {"form": 48, "receipt": 8, "table": 7, "article": 5, "cord": 20, "sroie": 6, "real forms": 6}
_HELD_OUT = 10


def split(pages: Sequence[QuestionedPage]) -> tuple[list[QuestionedPage], list[QuestionedPage]]:
    """Pages to train on, and every tenth page to choose settings by."""
    if any(page.source == "funsd" for page in pages):
        raise DataError("FUNSD is for non-commercial use only: measure on it, but do not train on it")
    return [page for i, page in enumerate(pages, 1) if i % _HELD_OUT], list(pages[_HELD_OUT - 1 :: _HELD_OUT])


def prepare(pages: Sequence[QuestionedPage], synthetic: int, seed: int) -> Examples:
    examples, rng = Examples(), Random(seed)
    for kind, share in SYNTHETIC.items():
        examples.add(kind, synthetic_pages(kind, round(share * synthetic), seed), rng)
    for source in ("cord", "sroie"):
        # Each receipt goes in twice, with other wordings.
        receipts = [page for page in pages if page.source == source] * 2
        examples.add(source, (made for page in receipts for made in real.receipt(page, rng)), rng)
    forms = [page for page in pages if page.source not in ("cord", "sroie")]
    examples.add("real forms", (made for page in forms for made in real.form(page, rng)), rng)
    return examples


def pretrain(network: Network, examples: Examples, steps: int, seed: int) -> None:
    fit(Pretraining(network.page), examples.batches(SYNTHETIC, Random(seed)), steps, "pre-training")


def tune(network: Network, examples: Examples, steps: int, seed: int) -> None:
    fit(Tuning(network), examples.batches(TUNING, Random(seed)), steps, "tuning")
