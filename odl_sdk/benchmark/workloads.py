"""The three jobs that the headline figures are about."""

from dataclasses import dataclass
from typing import Any

from odl_sdk.generator import Generator


def plain_request(generator: Generator, elements: int, index: int) -> dict[str, Any]:
    """Asks only for a count. Dense pages are newspapers; the others take each type in turn."""
    types = list(generator.config.doc_types)
    is_newspaper = elements > 30 and "newspaper" in types
    return {"doc_type": "newspaper" if is_newspaper else types[index % len(types)], "count": elements}


@dataclass(frozen=True)
class Workload:
    name: str
    pages: int
    elements: int
    threads: int = 1

    def run(self, generator: Generator, seed: int) -> None:
        if self.pages == 1:
            generator.generate(plain_request(generator, self.elements, seed), seed=seed)
        else:
            requests = [plain_request(generator, self.elements, index) for index in range(self.pages)]
            generator.generate_batch(requests, seed=seed)


ONE_CORE = (
    Workload("12-element page", 1, 12),
    Workload("75-element newspaper", 1, 75),
    Workload("64 pages of 12, one core", 64, 12),
)
TWO_CORES = Workload("64 pages of 12, two cores", 64, 12, threads=2)
