"""A second opinion on whether a layout meets a request, in plain Python that shares nothing with the package.

Where the contract can be read two ways, the checker takes the lenient one:
- `gap` does not bind a background, nor two pinned elements;
- `categories` binds the elements that the model adds, not listed ones that lack a category;
- a grid with no `margin` or `gutter` may have any, the same margin on the left and the right.
"""

import math
from collections import namedtuple
from itertools import combinations, islice, product

Box = namedtuple("Box", "id category x y width height right bottom")
SIDES = ("x", "y", "width", "height")
MM = 72 / 25.4
PAPER = {
    "a0": (841 * MM, 1189 * MM),
    "a1": (594 * MM, 841 * MM),
    "a2": (420 * MM, 594 * MM),
    "a3": (297 * MM, 420 * MM),
    "a4": (210 * MM, 297 * MM),
    "a5": (148 * MM, 210 * MM),
    "a6": (105 * MM, 148 * MM),
    "letter": (612, 792),
    "legal": (612, 1008),
    "tabloid": (792, 1224),
}
MOST_READINGS = 500


def violations(request, layout):
    """Every way in which `layout` (a Layout or its dict) breaks `request`, each as "field: why"."""
    page = layout if isinstance(layout, dict) else layout.to_dict()
    boxes = [as_box(e["id"], e["category"], *(e[side] for side in SIDES)) for e in page["elements"]]
    wanted = [
        {"category": e}
        if isinstance(e, str)
        else {key: value for key, value in e.items() if value is not None}
        for e in request.get("elements") or ()
    ]
    if malformed := list(form_faults(page, boxes)):
        return malformed
    check = Check(request, page, wanted, boxes)
    fewest = None
    for reading in islice(check.readings(), MOST_READINGS):
        faults = list(check.faults(reading))
        if fewest is None or len(faults) < len(fewest):
            fewest = faults
        if not faults:
            break
    return [*page_faults(request, page, len(wanted)), *fewest]


def as_box(id, category, x, y, width, height):
    return Box(id, category, x, y, width, height, x + width, y + height)


def is_exact(value):
    return value is not None and not isinstance(value, list | tuple)


def within(value, bounds, slack):
    low, high = (bounds, bounds) if is_exact(bounds) else bounds
    return (low is None or value >= low - slack) and (high is None or value <= high + slack)


def gaps(a, b):
    return max(a.x - b.right, b.x - a.right), max(a.y - b.bottom, b.y - a.bottom)


def form_faults(page, boxes):
    if not (0 < page["width"] < math.inf and 0 < page["height"] < math.inf):
        yield "page: its size is not positive and finite"
    if len({box.id for box in boxes}) < len(boxes):
        yield "id: two elements share one"
    for box in boxes:
        if not all(map(math.isfinite, box[2:])) or box.width <= 0 or box.height <= 0:
            yield f"size: {box.id} is empty or not finite"
        if not (isinstance(box.id, str) and isinstance(box.category, str) and box.category):
            yield f"id: {box.id!r} lacks an id or a category"


def page_faults(request, page, listed):
    if page["doc_type"].lower() != request["doc_type"].lower():
        yield f"doc_type: {page['doc_type']}"
    if not 0 <= page["seed"] < 2**53:
        yield f"seed: {page['seed']}"
    if not is_size(request.get("page"), page["width"], page["height"]):
        yield f"page: {page['width']} x {page['height']} is not {request['page']}"
    count = request.get("count")
    if count is None:
        count = listed or "auto"
    if count != "auto" and not within(len(page["elements"]), count, 0):
        yield f"count: {len(page['elements'])} is not {count}"


def is_size(asked, width, height):
    if not isinstance(asked, str):
        return asked is None or tuple(asked) == (width, height)
    name, *turn = asked.lower().split()
    sides = [float(side) for side in name.split(":")] if ":" in name else PAPER[name]
    if turn:
        sides = sorted(sides, reverse=turn == ["landscape"])
    if ":" in name:
        return math.isclose(width / height, sides[0] / sides[1], rel_tol=1e-6)
    # Paper sizes are commonly rounded to whole points.
    return abs(width - sides[0]) <= 0.5 and abs(height - sides[1]) <= 0.5


def matching(options):
    """For each list of options one of them, or None, with none used twice. Earlier lists are served first."""
    owner = {}

    def claim(index, tried):
        for option in sorted(options[index], key=owner.__contains__):
            if option not in tried:
                tried.add(option)
                if option not in owner or claim(owner[option], tried):
                    owner[option] = index
                    return True
        return False

    for index in range(len(options)):
        claim(index, set())
    chosen = {index: option for option, index in owner.items()}
    return [chosen.get(index) for index in range(len(options))]


def rising_choices(options):
    """Every way to take one option of each list so that they rise."""
    limits = [math.inf]
    for some in reversed(options):
        limits.insert(0, max((option for option in some if option < limits[0]), default=-1))

    def extend(chosen):
        if len(chosen) == len(options):
            yield chosen
            return
        for option in options[len(chosen)]:
            if (not chosen or chosen[-1] < option) and option <= limits[len(chosen)]:
                yield from extend([*chosen, option])

    return extend([])


class Check:
    def __init__(self, request, page, wanted, boxes):
        self.request, self.wanted, self.boxes = request, wanted, boxes
        self.width, self.height = page["width"], page["height"]
        self.slack = 1e-6 * max(self.width, self.height)
        self.gap = request.get("gap") or 0
        margin = request.get("margin")
        self.margin = [margin] * 4 if is_exact(margin) else margin

    def readings(self):
        """Ways to tell which box answers which element, since those without an id may be any that fit."""
        named = {element.get("id") for element in self.wanted}
        unnamed = [index for index, box in enumerate(self.boxes) if box.id not in named]
        options = [
            [index for index, box in enumerate(self.boxes) if box.id == element["id"]]
            if "id" in element
            else [index for index in unnamed if not any(self.element_faults(element, self.boxes[index]))]
            for element in self.wanted
        ]
        if self.request.get("ordered"):
            yield from islice(rising_choices(options), MOST_READINGS - 1)
        added = [[index for index in unnamed if self.may_add(self.boxes[index])]]
        added *= max(0, len(self.boxes) - len(options))
        tries = [
            [[option] for option in some] if element.get("background") and some else [some]
            for element, some in zip(self.wanted, options, strict=True)
        ]
        for narrowed in product(*tries):
            yield matching([*narrowed, *added])[: len(options)]

    def may_add(self, box):
        allowed = self.request.get("categories")
        return allowed is None or box.category.lower() in map(str.lower, allowed)

    def faults(self, reading):
        given = {}
        for number, (element, index) in enumerate(zip(self.wanted, reading, strict=True)):
            if index is None:
                yield f"elements: no box answers number {number}, {element}"
            else:
                given[self.boxes[index]] = element
                yield from self.element_faults(element, self.boxes[index])
        for box in self.boxes:
            if box not in given and not self.may_add(box):
                yield f"categories: {box.id} is a {box.category}"
        pinned = {box for box, element in given.items() if all(is_exact(element.get(side)) for side in SIDES)}
        backgrounds = {box for box, element in given.items() if element.get("background")}
        free = [box for box in self.boxes if box not in pinned]
        yield from self.place_faults(free)
        yield from self.spacing_faults(pinned, backgrounds)
        yield from self.relation_faults()
        if self.request.get("columns") and free and not self.on_some_grid(free):
            yield "columns: an edge is off the grid"
        if self.request.get("ordered"):
            yield from self.order_faults([index for index in reading if index is not None])

    def element_faults(self, element, box):
        if element.get("category", box.category).lower() != box.category.lower():
            yield f"category: {box.id} is a {box.category}, not a {element['category']}"
        # An area or aspect holds if moving each side by the tolerance would make it exact.
        measures = {
            side: (getattr(box, side), 0 if is_exact(element.get(side)) else self.slack) for side in SIDES
        }
        measures["area"] = box.width * box.height, self.slack * (box.width + box.height)
        measures["aspect"] = box.width / box.height, self.slack * (box.width + box.height) / box.height**2
        for name, (value, slack) in measures.items():
            if name in element and not within(value, element[name], slack):
                yield f"{name}: {box.id} has {value!r}, not {element[name]!r}"

    def place_faults(self, free):
        zones = [as_box("", "", *zone) for zone in self.request.get("keep_out") or ()]
        for box in free:
            borders = box.y, self.width - box.right, self.height - box.bottom, box.x
            if min(borders) < -self.slack:
                yield f"page: {box.id} leaves it"
            elif self.margin and any(b < m - self.slack for b, m in zip(borders, self.margin, strict=True)):
                yield f"margin: {box.id} enters it"
            if any(max(gaps(box, zone)) < -self.slack for zone in zones):
                yield f"keep_out: {box.id} enters one"

    def spacing_faults(self, pinned, backgrounds):
        for a, b in combinations([box for box in self.boxes if box not in backgrounds], 2):
            distance = max(gaps(a, b))
            if distance >= self.gap - self.slack or (a in pinned and b in pinned):
                continue
            if self.request.get("overlap") and distance < 0:
                continue
            yield f"{'overlap' if distance < -self.slack else 'gap'}: {a.id} and {b.id} are {distance} apart"

    def relation_faults(self):
        by_id = {box.id: box for box in self.boxes}
        for first, name, second in self.request.get("relations") or ():
            if first in by_id and second in by_id and not self.holds(by_id[first], name, by_id[second]):
                yield f"relations: {first} is not {name} {second}"

    def holds(self, a, name, b):
        if name.startswith("same_"):
            side = {"same_left": "x", "same_top": "y"}.get(name, name.removeprefix("same_"))
            return abs(getattr(a, side) - getattr(b, side)) <= self.slack
        if name == "directly_below":
            reach = [0, self.gap + 0.02 * self.height]
            return self.holds(a, "same_left", b) and within(a.y - b.bottom, reach, self.slack)
        return {
            "above": a.bottom <= b.y + self.slack,
            "below": b.bottom <= a.y + self.slack,
            "left_of": a.right <= b.x + self.slack,
            "right_of": b.right <= a.x + self.slack,
            "larger_than": a.width * a.height > b.width * b.height,
            "smaller_than": a.width * a.height < b.width * b.height,
        }[name]

    def order_faults(self, indices):
        if indices != sorted(indices):
            yield "ordered: the layout lists the elements in another order"
        for earlier, later in combinations([self.boxes[index] for index in indices], 2):
            along_x, along_y = gaps(earlier, later)
            if along_x < -self.slack and self.holds(later, "above", earlier):
                yield f"ordered: {later.id} lies directly over {earlier.id}"
            if along_y < -self.slack and self.holds(later, "left_of", earlier):
                yield f"ordered: {later.id} lies directly left of {earlier.id}"

    def on_some_grid(self, free):
        columns, gutter = self.request["columns"], self.request.get("gutter")
        start, end = (self.margin[3], self.width - self.margin[1]) if self.margin else (0, self.width)

        def lines(edge, is_right):
            """For each column, (p, q, r): the edge is on it if p * inset + q * gutter = r."""
            shares = [(column + is_right) / columns for column in range(columns)]
            return [
                (1 - 2 * share, share - is_right, edge - start - share * (end - start)) for share in shares
            ]

        edges = [lines(*edge) for edge in {(b.x, 0) for b in free} | {(b.right, 1) for b in free}]
        # Two lines fix a grid. What the request leaves open, the edges themselves must supply.
        no_inset, no_gutter = (1, 0, 0), (0, 1, 0)
        known = ([[no_inset]] if self.margin else []) + ([[(0, 1, gutter)]] if gutter is not None else [])
        any_line = [no_inset, no_gutter, *(line for edge in edges for line in edge)]
        pairs = product(*(known or [edges[0]]), *([any_line] if len(known) < 2 else []))
        for (p, q, r), (s, t, u) in pairs:
            if abs(determinant := p * t - q * s) > 1e-9:
                inset, space = (r * t - q * u) / determinant, (p * u - r * s) / determinant
                room = end - start - 2 * inset - (columns - 1) * space
                if min(inset, space, room) >= -self.slack and all(
                    any(abs(a * inset + b * space - c) <= self.slack for a, b, c in edge) for edge in edges
                ):
                    return True
        return False
