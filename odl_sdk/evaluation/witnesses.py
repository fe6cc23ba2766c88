"""Real pages bent a little, so that they meet constraints which real pages seldom meet exactly."""

import math
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from odl_sdk.errors import DataError
from odl_sdk.layout import Box
from odl_sdk.pages import Page

# Arithmetic error, as a share of the page: far below the contract's millionth.
_ROUNDING = 1e-9
_LATTICE_STEPS = 100


def gaps(a: Box, b: Box) -> tuple[float, float]:
    """The clear distance between two boxes along x and along y; negative where their spans overlap."""
    return (
        max(a.x - b.x - b.width, b.x - a.x - a.width),
        max(a.y - b.y - b.height, b.y - a.y - a.height),
    )


def _between(box: Box, left: float, top: float, right: float, bottom: float) -> Box:
    return replace(box, x=left, y=top, width=right - left, height=bottom - top)


@dataclass
class Witness:
    """Boxes that prove a request feasible, and the request's `fields` that shaped them."""

    width: float
    height: float
    boxes: list[Box]
    pinned: set[str] = field(default_factory=set)
    background: str | None = None
    fields: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, page: Page) -> "Witness":
        """The page's boxes, clipped to it."""
        witness = cls(page.width, page.height, [])
        for box in page.to_layout():
            right, bottom = min(box.x + box.width, page.width), min(box.y + box.height, page.height)
            clipped = _between(box, max(box.x, 0.0), max(box.y, 0.0), right, bottom)
            if min(clipped.width, clipped.height) > witness.rounding:
                witness.boxes.append(clipped)
        if not witness.boxes:
            raise DataError(f"page {page.id!r} has no element to make a request from")
        return witness

    @property
    def rounding(self) -> float:
        return _ROUNDING * max(self.width, self.height)

    @property
    def free(self) -> list[Box]:
        return [box for box in self.boxes if box.id not in self.pinned]

    def collides(self, box: Box, others: list[Box]) -> bool:
        return any(max(gaps(box, other)) < -self.rounding for other in others)

    def bounds(self) -> tuple[float, float, float, float]:
        """Left, top, right and bottom of the boxes that a margin binds."""
        boxes = self.free or [Box("", "", 0.0, 0.0, self.width, self.height)]
        return (
            min(box.x for box in boxes),
            min(box.y for box in boxes),
            max(box.x + box.width for box in boxes),
            max(box.y + box.height for box in boxes),
        )

    def margins(self) -> list[float]:
        """The widest top, right, bottom and left margins that hold."""
        left, top, right, bottom = self.bounds()
        return [max(0.0, side) for side in (top, self.width - right, self.height - bottom, left)]

    def drop_collisions(self) -> None:
        kept = [box for box in self.boxes if box.id in self.pinned]
        for box in self.free:
            if not self.collides(box, kept):
                kept.append(box)
        ids = {box.id for box in kept}
        self.boxes = [box for box in self.boxes if box.id in ids]

    def equalise_edges(self) -> None:
        """Shrinks boxes to a coarse lattice, which makes near-equal edges and sizes equal."""

        def inwards(start: float, size: float, side: float) -> tuple[float, float]:
            step = side / _LATTICE_STEPS
            first, last = math.ceil(start / step), math.floor((start + size) / step)
            return (first * step, last * step) if last - first >= 2 else (start, start + size)

        for index, box in enumerate(self.boxes):
            left, right = inwards(box.x, box.width, self.width)
            top, bottom = inwards(box.y, box.height, self.height)
            self.boxes[index] = _between(box, left, top, right, bottom)

    def snap_to_columns(self, columns: int, gutter_share: float) -> None:
        """Moves the sides of all but the pinned boxes to the nearest lines of a grid."""
        left, _, right, _ = self.bounds()
        gutter = gutter_share * (right - left)
        pitch = (right - left + gutter) / columns
        self.fields |= {"columns": columns, "gutter": gutter, "margin": self.margins()}
        for index, box in enumerate(self.boxes):
            if box.id not in self.pinned:
                first = min(round((box.x - left) / pitch), columns - 1)
                end = max(round((box.x + box.width + gutter - left) / pitch), first + 1)
                self.boxes[index] = replace(box, x=left + first * pitch, width=(end - first) * pitch - gutter)

    def add_pinned(self, box: Box) -> None:
        """Adds a pinned box unless it would cover a free one."""
        if not self.collides(box, self.free):
            self.boxes.append(box)
            self.pinned.add(box.id)

    def add_background(self, bleed: float | None) -> None:
        """Adds a photo under all else: pinned and past the page's edges by `bleed`, or free."""
        photo = Box("photo", "image", 0.0, 0.0, 0.0, 0.0)
        if bleed is None:
            photo = _between(photo, *self.bounds())
        else:
            photo = _between(photo, -bleed, -bleed, self.width + bleed, self.height + bleed)
            self.pinned.add(photo.id)
        self.boxes.insert(0, photo)
        self.background = photo.id

    def sort_for_reading(self) -> bool:
        """Puts each box after those directly over it or left of it, if any order can."""

        def precedes(a: Box, b: Box) -> bool:
            along_x, along_y = (gap >= -self.rounding for gap in gaps(a, b))
            return along_x != along_y and (a.x < b.x if along_x else a.y < b.y)

        waiting = {box: {other for other in self.boxes if precedes(other, box)} for box in self.boxes}
        order: list[Box] = []
        while waiting:
            ready = next((box for box, earlier in waiting.items() if earlier.isdisjoint(waiting)), None)
            if ready is None:
                return False
            order.append(ready)
            del waiting[ready]
        self.boxes = order
        return True
