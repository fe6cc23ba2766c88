"""The result of a request: a page and the boxes on it."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any

import msgspec

from odl_sdk.errors import ConstraintError, DataError, unknown_name
from odl_sdk.files import PathLike, replacing

FORMAT = 1

Length = Annotated[float, msgspec.Meta(ge=0)]
Side = Annotated[float, msgspec.Meta(gt=0)]


class Box(msgspec.Struct, frozen=True, gc=False):
    """One placed element, in the page's unit from its top-left corner."""

    id: str
    category: str
    x: float
    y: float
    width: Length
    height: Length


def _lies_over(small: Box, large: Box) -> bool:
    """Whether over a hundredth of a box covers a larger one, which must then be a background."""
    across = min(small.x + small.width, large.x + large.width) - max(small.x, large.x)
    down = min(small.y + small.height, large.y + large.height) - max(small.y, large.y)
    area = small.width * small.height
    return area < large.width * large.height and across > 0 and across * down > area / 100


class Layout(msgspec.Struct, frozen=True):
    """A page whose `elements` are in reading order."""

    doc_type: str
    width: Side
    height: Side
    seed: int
    elements: list[Box]

    def __getitem__(self, id: str) -> Box:
        for element in self.elements:
            if element.id == id:
                return element
        raise KeyError(id)

    def __contains__(self, id: object) -> bool:
        return any(element.id == id for element in self.elements)

    def __iter__(self) -> Iterator[Box]:
        return iter(self.elements)

    def __len__(self) -> int:
        return len(self.elements)

    def to_dict(self) -> dict[str, Any]:
        return {"format": FORMAT, **msgspec.to_builtins(self)}

    def to_request(self, pin: Iterable[str] = ()) -> dict[str, Any]:
        """A request for the same elements that keeps the boxes of `pin` and frees the rest."""
        pinned = {pin} if isinstance(pin, str) else set(pin or ())
        ids = [element.id for element in self.elements]
        for stranger in sorted(map(str, pinned.difference(ids))):
            raise ConstraintError(f"pin: {unknown_name('id', stranger, ids)}")
        elements = []
        for box in self.elements:
            fields = (
                msgspec.structs.asdict(box) if box.id in pinned else {"id": box.id, "category": box.category}
            )
            under = any(other is not box and _lies_over(other, box) for other in self.elements)
            elements.append(fields | {"background": True} if under else fields)
        return {"doc_type": self.doc_type, "page": [self.width, self.height], "elements": elements}

    def save(self, path: PathLike) -> None:
        """Writes `.json`, or a picture of the boxes as `.svg` or `.png`."""
        from odl_sdk import wireframe

        suffix = Path(path).suffix.lower()
        if suffix not in (".json", ".svg", ".png"):
            raise DataError(f"{path}: a layout saves as .json, .svg or .png; odl_sdk.render makes documents")
        with replacing(path) as scratch:
            if suffix == ".png":
                wireframe.image(self).save(scratch)
            else:
                text = wireframe.svg(self) if suffix == ".svg" else json.dumps(self.to_dict(), indent=1)
                scratch.write_text(text + "\n", encoding="utf-8")

    @classmethod
    def from_dict(cls, data: Any) -> "Layout":
        """The inverse of `to_dict`."""
        version = data.get("format") if isinstance(data, dict) else None
        if version != FORMAT:
            raise DataError(f'not a layout of format {FORMAT}: its "format" is {version!r}')
        try:
            return msgspec.convert(data, cls)
        except msgspec.ValidationError as error:
            raise DataError(f"not a layout: {error}") from error

    @classmethod
    def load(cls, path: PathLike) -> "Layout":
        """Reads a layout that `save` wrote as JSON."""
        try:
            return cls.from_dict(json.loads(Path(path).read_bytes()))
        except (OSError, ValueError, RecursionError) as error:
            raise DataError(f"{path}: {error}") from error

    def _repr_svg_(self) -> str:
        from odl_sdk import wireframe

        return wireframe.svg(self, size=480)
