"""The OpenAPI description, made from the types that check the requests."""

from typing import Any

import msgspec

from odl_sdk.constraints import Constraints
from odl_sdk.layout import FORMAT, Layout
from odl_sdk.model_folder import DocType
from odl_sdk.service.layouts import Output
from odl_sdk.wire import Dressing

_EXAMPLE = {"doc_type": "magazine", "page": "A4", "elements": ["title", "image", "text", "text"], "seed": 7}
_REFUSALS = {
    "400": "The request is malformed or past a limit, or its content cannot be rendered",
    "408": "The body did not arrive in time",
    "413": "The body is too large",
    "422": "No layout meets the request",
    "501": "The service lacks the extra that this format needs",
    "503": "The queue is full; Retry-After says when to try again",
}


class Error(msgspec.Struct):
    """`ids` and `proved` come with status 422: the elements at fault, and false if the search gave up."""

    error: str
    message: str
    ids: list[str] = []
    proved: bool = False


class Model(msgspec.Struct):
    """Each type's usual page and categories, and each category's coarse parent."""

    doc_types: dict[str, DocType]
    categories: dict[str, str]
    parameters: int


def _json(name: str, description: str) -> dict[str, Any]:
    schema = {"$ref": f"#/components/schemas/{name}"}
    return {"description": description, "content": {"application/json": {"schema": schema}}}


def _get(id: str, answer: dict[str, Any]) -> dict[str, Any]:
    return {"get": {"operationId": id, "summary": answer["description"], "responses": {"200": answer}}}


def description() -> dict[str, Any]:
    _, schemas = msgspec.json.schema_components(
        (Constraints, Dressing, Layout, Output, Error, Model), ref_template="#/components/schemas/{name}"
    )
    schemas["Constraints"]["properties"] |= schemas.pop("Dressing")["properties"]
    schemas["Constraints"]["examples"] = [_EXAMPLE]
    schemas["Layout"]["properties"]["format"] = {"const": FORMAT}
    query = schemas.pop("Output")["properties"]
    page = _json("Layout", "The layout, or its page in the format asked for, with its seed in Odl-Seed")
    page["content"]["*/*"] = {"schema": {"type": "string", "format": "binary"}}
    generate = {
        "operationId": "generate",
        "summary": "A layout that meets every constraint",
        "parameters": [{"name": name, "in": "query", "schema": schema} for name, schema in query.items()],
        "requestBody": _json("Constraints", "The request") | {"required": True},
        "responses": {"200": page} | {status: _json("Error", why) for status, why in _REFUSALS.items()},
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "odl_sdk", "version": "1"},
        "paths": {
            "/v1/layouts": {"post": generate},
            "/v1/model": _get("model", _json("Model", "The model's types and categories")),
            "/healthz": _get("health", {"description": "The model is loaded and the service answers"}),
            "/metrics": _get("metrics", {"description": "Prometheus metrics"}),
        },
        "components": {"schemas": schemas},
    }
