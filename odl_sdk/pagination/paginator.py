"""Flowing a request's elements over pages."""

import math
import secrets
import statistics
from collections.abc import Sequence
from functools import cached_property
from random import Random
from typing import Any

from odl_sdk.categories import parent_of
from odl_sdk.constraints import Request
from odl_sdk.errors import ConstraintError, UnsatisfiableError
from odl_sdk.generator import Generator
from odl_sdk.layout import Box, Layout
from odl_sdk.pagination.blocks import Item, blocks_of, groups_of, stacks_of
from odl_sdk.pagination.flow import Flow, Grid, Place, Stack
from odl_sdk.pagination.request import margins, plain_request, settle
from odl_sdk.pagination.sizes import limits, needs_sketch

_SAMPLES = 12


def paginate(generator: Generator, constraints: Request, **sampling: Any) -> list[Layout]:
    """Flows `elements`, whole and in order, over as many pages as they need, keeping every constraint."""
    request = plain_request(constraints, **sampling)
    if not request.get("elements"):
        raise ConstraintError("elements: paginate needs at least one to flow")
    if request.pop("count", None) not in (None, len(request["elements"])):
        raise ConstraintError("count: paginate places the given elements and adds none, so leave it out")
    settle(request, generator.config)
    return _Paginator(generator, request).pages()


class _Paginator:
    """The model settles what the request leaves open, and a column flow then sets the pages.

    A page with constraints that a flow cannot keep is generated whole instead.
    """

    def __init__(self, generator: Generator, request: dict[str, Any]) -> None:
        self._generator, self._request = generator, request
        self._seed: int = secrets.randbits(53) if request.get("seed") is None else request["seed"]
        self._random = Random(self._seed)
        self._width, self._height = request["page"]
        self._gap: float = request.get("gap") or 0.011 * math.sqrt(self._width) * math.sqrt(self._height)
        self._index = {element["id"]: index for index, element in enumerate(request["elements"])}

    def pages(self) -> list[Layout]:
        grid, items = self._grid(), self._items()
        relations = self._request.get("relations", [])
        ties = [(self._index[one], self._index[other]) for one, _, other in relations]
        groups = [items[run.start : run.stop] for run in groups_of(items, ties, grid, self._gap)]
        stacks = [stacks_of(group, grid, self._gap) for group in groups]
        slides = self._request["doc_type"] == "slide"
        flow = Flow(list(blocks_of(groups, stacks, grid, self._gap, slides)), grid)
        awkward = {
            id for relation in relations if not self._holds_in_a_stack(*relation) for id in relation[::2]
        }
        awkward |= {item.fields["id"] for item in items if item.placed}
        flows = not self._request.get("keep_out") and (
            grid.columns == 1 or grid.gutter >= self._request.get("gap", 0)
        )

        pages, start = [], 0
        while start < len(groups):
            placed = flow.page(start)
            on_page = groups[start : start + len(placed)]
            plain = awkward.isdisjoint(item.fields["id"] for group in on_page for item in group)
            if flows and plain and all(stack.sizes for stack, _ in placed):
                boxes, count = self._boxes(on_page, placed), len(on_page)
            else:
                boxes, count = self._generated(on_page)
            pages.append(Layout(self._request["doc_type"], self._width, self._height, self._seed, boxes))
            start += count
        return pages

    def _holds_in_a_stack(self, one: str, relation: str, other: str) -> bool:
        steps = self._index[one] - self._index[other]
        touching = self._gap <= self._request.get("gap", 0) + 0.02 * self._height
        return {"above": steps < 0, "below": steps > 0, "directly_below": steps == 1 and touching}.get(
            relation, False
        )

    def _boxes(self, groups: Sequence[Sequence[Item]], placed: Sequence[tuple[Stack, Place]]) -> list[Box]:
        boxes = []
        for group, (stack, (x, y)) in zip(groups, placed, strict=True):
            for item, (width, height) in zip(group, stack.sizes, strict=True):
                boxes.append(Box(item.fields["id"], item.category, x, y, width, height))
                y += height + self._gap
        return boxes

    def _generated(self, groups: Sequence[Sequence[Item]]) -> tuple[list[Box], int]:
        """The model's page for as many of the groups as it can place, and how many that is."""
        count = len(groups)
        while True:
            elements = [
                {**item.fields, "category": item.category} for group in groups[:count] for item in group
            ]
            ids = {element["id"] for element in elements}
            relations = [relation for relation in self._request.get("relations", []) if relation[0] in ids]
            request = {**self._request, "elements": elements, "relations": relations, "ordered": True}
            try:
                return self._generator.generate(request, seed=self._random.getrandbits(53)).elements, count
            except UnsatisfiableError:
                if count == 1:
                    raise
                count -= max(1, count // 6)

    def _draw(self, requests: list[dict[str, Any]]) -> list[Layout]:
        shared = {
            name: self._request[name]
            for name in ("doc_type", "page", "categories", "temperature")
            if name in self._request
        }
        return self._generator.generate_batch(
            [shared | request for request in requests], seed=self._random.getrandbits(53)
        )

    @cached_property
    def _samples(self) -> list[list[Box]]:
        """The bodies of a few pages of the type, which show its margins, columns and density."""
        pages = (
            [box for box in page if parent_of(box.category) != "furniture"]
            for page in self._draw([{}] * _SAMPLES)
        )
        return [page for page in pages if page] or [[Box("", "text", 0, 0, self._width, self._height)]]

    def _margins(self) -> tuple[float, float, float, float]:
        if self._request.get("margin") is not None:
            return margins(self._request["margin"])
        side = statistics.median(min(box.x for box in page) for page in self._samples)
        head = statistics.median(min(box.y for box in page) for page in self._samples)
        side = min(max(side, 0.05 * self._width), 0.12 * self._width)
        head = min(max(head, 0.05 * self._height), 0.1 * self._height)
        return head, side, head, side

    def _usual_columns(self, across: float, gutter: float) -> int:
        """As many as suit the widths of the request's text or, if it gives none, of the model's."""
        texts = [e for e in self._request["elements"] if parent_of(e.get("category", "")) == "text"]
        if given := [low for element in texts if (low := limits(element, "width")[0])]:
            columns = math.floor((across + gutter) / (statistics.median(given) + gutter) + 1e-6)
        else:
            tallest = (
                max(page, key=lambda box: (box.category == "text", box.height)) for page in self._samples
            )
            columns = round(across / statistics.median(box.width for box in tallest))
        return min(max(columns, 1), 8)

    def _grid(self) -> Grid:
        top, right, bottom, left = self._margins()
        across, down = self._width - left - right, self._height - top - bottom
        gutter = max(0.027 * min(self._width, self._height), self._gap)
        columns = self._request.get("columns") or self._usual_columns(across, gutter)
        gutter = self._request.get("gutter", min(gutter, 0.5 * across / columns))
        return Grid(left, top, across, down, columns, gutter, strict="columns" in self._request)

    def _items(self) -> list[Item]:
        """The elements, each with the box that the model gives it among its neighbours, if it needs one."""
        elements, sketches = self._request["elements"], {}
        if any(map(needs_sketch, elements)):
            usual = min(max(round(statistics.median(map(len, self._samples))), 3), 30)
            runs = (elements[start : start + usual] for start in range(0, len(elements), usual))
            requests = [
                {"elements": [{"id": element["id"], "category": element.get("category")} for element in run]}
                for run in runs
                if any(map(needs_sketch, run))
            ]
            sketches = {box.id: box for page in self._draw(requests) for box in page}
        return [
            Item(e, e.get("category") or sketches[e["id"]].category, sketches.get(e["id"])) for e in elements
        ]
