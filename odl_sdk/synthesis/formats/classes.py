"""Class numbers that are the same in every dataset, so that datasets can be joined."""

from odl_sdk.categories import PARENTS


class Classes(dict[str, int]):
    """Each category's number from 0. A fine-tuned model's own categories follow the known ones."""

    def __init__(self) -> None:
        super().__init__((name, number) for number, name in enumerate(PARENTS))

    def __missing__(self, name: str) -> int:
        return self.setdefault(name, len(self))
