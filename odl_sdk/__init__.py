"""Document layouts that look designed and obey every constraint."""

from collections.abc import Iterable
from functools import cache
from importlib import import_module
from pkgutil import extend_path
from typing import TYPE_CHECKING, Any, Literal, overload

# Python started in the checkout finds this folder first, and the compiled core is in the installed one.
__path__ = extend_path(__path__, __name__)

from odl_sdk.constraints import Constraints, Element, Request
from odl_sdk.errors import ConstraintError, DataError, ModelError, OdlError, UnsatisfiableError, needs_extra
from odl_sdk.generator import Generator
from odl_sdk.layout import Box, Layout

if TYPE_CHECKING:
    from odl_sdk.rendering import measure as measure
    from odl_sdk.rendering import render as render

__all__ = [
    "Box",
    "ConstraintError",
    "Constraints",
    "DataError",
    "Element",
    "Generator",
    "Layout",
    "ModelError",
    "OdlError",
    "UnsatisfiableError",
    "generate",
    "generate_batch",
    "paginate",
]


@cache
def _default() -> Generator:
    return Generator()


def generate(constraints: Request, **sampling: Any) -> Layout:
    """A layout that meets every constraint, from the shipped model. See `Generator.generate`."""
    return _default().generate(constraints, **sampling)


@overload
def generate_batch(
    requests: Iterable[Request], *, errors: Literal["raise"] = ..., **sampling: Any
) -> list[Layout]: ...
@overload
def generate_batch(
    requests: Iterable[Request], *, errors: Literal["return"], **sampling: Any
) -> list[Layout | OdlError]: ...
def generate_batch(requests: Iterable[Request], *, errors: Any = "raise", **sampling: Any) -> Any:
    """One layout a request, in order, on every core. See `Generator.generate_batch`."""
    return _default().generate_batch(requests, errors=errors, **sampling)


def paginate(constraints: Request, **sampling: Any) -> list[Layout]:
    """Flows the request's elements, in order, over as many pages as they need."""
    return _default().paginate(constraints, **sampling)


def __getattr__(name: str) -> Any:
    """What needs an extra is imported on use."""
    if name == "reading":
        return import_module("odl_sdk.reading")
    if name not in ("render", "measure"):
        raise AttributeError(f"module 'odl_sdk' has no attribute {name!r}")
    with needs_extra("render"):
        from odl_sdk import rendering
    return getattr(rendering, name)
