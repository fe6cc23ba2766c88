"""A document's request as plain data. It is like a page's, but may hold many more elements."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec

from odl_sdk.compiler import Compiler
from odl_sdk.constraints import MAX_ELEMENTS, Constraints, Element, Request, fresh_ids, parse
from odl_sdk.errors import ConstraintError
from odl_sdk.model_folder import ModelConfig

MAX_DOCUMENT_ELEMENTS = 20_000


def margins(margin: Any) -> tuple[float, float, float, float]:
    top, right, bottom, left = margin if isinstance(margin, list | tuple) else [margin] * 4
    return top, right, bottom, left


def _pagefuls(elements: list[Any]) -> Iterator[list[Any]]:
    return (elements[start : start + MAX_ELEMENTS] for start in range(0, len(elements), MAX_ELEMENTS))


def _taken(fields: dict[str, Any], name: str) -> list[Any]:
    entries = fields.pop(name, [])
    if not isinstance(entries, list | tuple):
        raise ConstraintError(f"{name}: expected a list, got {type(entries).__name__}")
    if len(entries) > MAX_DOCUMENT_ELEMENTS:
        raise ConstraintError(f"{name}: {len(entries)} entries, and the limit is {MAX_DOCUMENT_ELEMENTS}")
    return list(entries)


def _checked_elements(given: list[Any]) -> list[dict[str, Any]]:
    elements = []
    for pageful in _pagefuls(given):
        elements += msgspec.to_builtins(parse({"doc_type": "", "elements": pageful}).elements)
    # `parse` makes ids up afresh for each pageful, so those are made again for the whole document.
    named = [
        (e.get("id") if isinstance(e, Mapping) else e.id if isinstance(e, Element) else None) is not None
        for e in given
    ]
    ids = Counter(element["id"] for element, has_id in zip(elements, named, strict=True) if has_id)
    for id in (id for id, uses in ids.items() if uses > 1):
        raise ConstraintError(f"elements: the id {id!r} is used twice")
    taken = set(ids)
    spare = fresh_ids(taken, range(len(elements)))
    return [e if named[index] else {**e, "id": spare[index]} for index, e in enumerate(elements)]


def plain_request(request: Request, **sampling: Any) -> dict[str, Any]:
    """A checked copy in which the page is a size if it is given, and every element is a dict with an id."""
    if not isinstance(request, Constraints | Mapping):
        raise ConstraintError(f"request: expected a dict or Constraints, got {type(request).__name__}")
    fields = msgspec.structs.asdict(request) if isinstance(request, Constraints) else dict(request)
    elements, relations = _checked_elements(_taken(fields, "elements")), _taken(fields, "relations")
    plain: dict[str, Any] = msgspec.to_builtins(parse(fields, **sampling))
    ids = {element["id"] for element in elements}
    for relation in relations:
        ends = ids.intersection(map(str, relation[::2])) if isinstance(relation, list | tuple) else ()
        pair = parse({"doc_type": "", "elements": [{"id": id} for id in ends], "relations": [relation]})
        plain.setdefault("relations", []).append(list(pair.relations[0]))
    return {**plain, "elements": elements}


def settle(request: dict[str, Any], config: ModelConfig) -> None:
    """Checks a plain request against a model, and gives it that model's spellings and usual page."""
    compiler, spellings = Compiler(config), {name.lower(): name for name in config.categories}
    for pageful in _pagefuls(request["elements"]):
        page = parse({**request, "elements": pageful, "relations": []})
        compiler.compile(page)
        request.update(doc_type=page.doc_type, page=page.page)
    for element in request["elements"]:
        if "category" in element:
            element["category"] = spellings[element["category"].strip().lower()]
