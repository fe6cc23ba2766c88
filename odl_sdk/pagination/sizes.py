"""The size of an element in a column: what its constraints say, and else what the model sketched."""

import math
from collections.abc import Mapping
from typing import Any

from odl_sdk.categories import parent_of
from odl_sdk.layout import Box

Fields = Mapping[str, Any]


def limits(element: Fields, name: str) -> tuple[float, float]:
    """The least and the most that a field allows."""
    value = element.get(name)
    low, high = value if isinstance(value, list | tuple) else (value, value)
    return low or 0.0, math.inf if high is None else high


def needs_sketch(element: Fields) -> bool:
    """Whether the model has anything to choose: the category, the height, or how wide a figure is."""
    if element.get("category") is None:
        return True
    width, height = limits(element, "width"), limits(element, "height")
    if parent_of(element["category"]) in ("image", "table") and width[0] != width[1]:
        return True
    return height[0] != height[1] and not limits(element, "area")[0]


def width_range(element: Fields, tallest: float) -> tuple[float, float]:
    """The widths at which some height of at most `tallest` meets the element's constraints."""
    (narrowest, widest), (lowest, highest) = limits(element, "width"), limits(element, "height")
    (smallest, largest), (slimmest, flattest) = limits(element, "area"), limits(element, "aspect")
    highest = min(highest, tallest)
    if lowest > highest or highest <= 0:
        return math.inf, 0.0
    low = max(narrowest, lowest * slimmest, math.sqrt(smallest * slimmest), smallest / highest)
    high = min(
        widest, highest * flattest, math.sqrt(largest * flattest), largest / lowest if lowest else math.inf
    )
    if low > high * (1 + 1e-9):
        return math.inf, 0.0
    return (narrowest, widest) if narrowest == widest else (min(low, high), high)


def height_at(element: Fields, width: float, sketch: Box | None, tallest: float) -> float:
    """The height at a width from `width_range`. An area is a need, so it gets no more than it asks."""
    (lowest, highest), (smallest, largest) = limits(element, "height"), limits(element, "area")
    slimmest, flattest = limits(element, "aspect")
    if lowest == highest:
        return lowest
    low = max(lowest, smallest / width, width / flattest)
    if smallest or sketch is None:
        return low
    wish = {
        "image": sketch.height * width / sketch.width,
        "text": sketch.height * sketch.width / width,
    }.get(parent_of(sketch.category), sketch.height)
    wish = min(max(wish, 0.014 * tallest), 0.6 * tallest)
    return max(low, min(wish, highest, largest / width, width / slimmest if slimmest else math.inf))
