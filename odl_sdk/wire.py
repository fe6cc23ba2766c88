"""Requests, layouts and errors as the service and batch jobs exchange them in JSON."""

from collections.abc import Mapping
from typing import Any

import msgspec

from odl_sdk.errors import ConstraintError, OdlError, UnsatisfiableError
from odl_sdk.layout import FORMAT, Layout

DOCUMENT_FORMATS = ("pdf", "png", "html", "pptx")


class Picture(msgspec.Struct, forbid_unknown_fields=True):
    """An image file's bytes."""

    base64: bytes


class Dressing(msgspec.Struct):
    """What a request may add when its page is rendered, as `odl_sdk.render` takes it."""

    content: dict[str, str | int | float | list[Any] | Picture] | None = None
    style: dict[str, Any] | None = None
    filler: bool | None = None


def decode_request(text: bytes | str) -> dict[str, Any]:
    try:
        return msgspec.json.decode(text, type=dict)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise ConstraintError(f"request: expected one JSON object: {error}") from error


def take_dressing(request: dict[str, Any]) -> dict[str, Any]:
    """Removes the fields of `Dressing` from the request, and returns them as arguments for rendering."""
    fields = {name: request.pop(name) for name in Dressing.__struct_fields__ if name in request}
    if not fields:
        return {}
    try:
        dressing = msgspec.convert(fields, Dressing)
    except msgspec.ValidationError as error:
        raise ConstraintError(f"request: {error}") from error
    options = msgspec.structs.asdict(dressing)
    for id, value in (dressing.content or {}).items():
        if isinstance(value, Picture):
            options["content"][id] = value.base64
    return options


def layout_fields(layout: Layout) -> Mapping[str, Any]:
    """Encodes to the same JSON as `to_dict`, without making a dict of each box."""
    return {"format": FORMAT, **msgspec.structs.asdict(layout)}


def error_fields(error: Exception) -> dict[str, Any]:
    message = str(error) if isinstance(error, OdlError) else repr(error)
    fields: dict[str, Any] = {"error": type(error).__name__, "message": message}
    if isinstance(error, UnsatisfiableError):
        fields |= {"ids": error.ids, "proved": error.proved}
    return fields
