"""Pages whose questions, answers and areas are known by construction."""

from collections.abc import Iterator
from random import Random

from odl_sdk.training.reading.labelled import LabelledPage
from odl_sdk.training.reading.synthetic.articles import article
from odl_sdk.training.reading.synthetic.draft import Draft
from odl_sdk.training.reading.synthetic.forms import form
from odl_sdk.training.reading.synthetic.receipts import receipt
from odl_sdk.training.reading.synthetic.tables import table_page
from odl_sdk.training.reading.synthetic.values import Values

MAKERS = {"form": form, "receipt": receipt, "table": table_page, "article": article}


def synthetic_pages(kind: str, count: int, seed: int) -> Iterator[LabelledPage]:
    rng = Random(f"{kind} {seed}")
    values = Values(rng)
    for _ in range(count):
        draft = Draft(rng, values, rng.uniform(38, 70))
        MAKERS[kind](draft)
        yield draft.finished()
