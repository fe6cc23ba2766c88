"""The routes."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.resources import files

import msgspec
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from odl_sdk.categories import parent_of
from odl_sdk.generator import Generator
from odl_sdk.service import openapi
from odl_sdk.service.layouts import Layouts

_PLAYGROUND = {
    "/": ("index.html", "text/html"),
    "/style.css": ("style.css", "text/css"),
    **{f"/{name}.js": (f"{name}.js", "text/javascript") for name in ("main", "page", "request")},
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data: blob:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


def _fixed(path: str, body: bytes, media_type: str = "application/json") -> Route:
    async def answer(request: Request) -> Response:
        return Response(body, media_type=media_type, headers=_HEADERS)

    return Route(path, answer)


async def _no_route(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    fields = {
        "error": error.detail.replace(" ", ""),
        "message": "POST a request to /v1/layouts; see /openapi.json",
    }
    return JSONResponse(fields, error.status_code, error.headers)


def create_app(
    generator: Generator | None = None, *, queue: int = 256, max_body: int = 4 * 2**20
) -> Starlette:
    """`queue` is how many requests may be unanswered at once, and `max_body` the most bytes in one."""
    generator = generator or Generator()
    layouts = Layouts(generator, queue, max_body)
    config = generator.config
    model = openapi.Model(config.doc_types, {c: parent_of(c) for c in config.categories}, config.parameters)
    playground = files(__package__) / "playground"

    async def metrics(request: Request) -> Response:
        return Response(generate_latest(layouts.metrics.registry), media_type=CONTENT_TYPE_LATEST)

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        yield
        layouts.close()

    routes = [
        Route("/v1/layouts", layouts, methods=["POST"]),
        _fixed("/v1/model", msgspec.json.encode(model)),
        _fixed("/healthz", b'{"status":"ok"}'),
        _fixed("/openapi.json", msgspec.json.encode(openapi.description())),
        Route("/metrics", metrics),
        *(_fixed(path, (playground / name).read_bytes(), kind) for path, (name, kind) in _PLAYGROUND.items()),
    ]
    return Starlette(routes=routes, lifespan=lifespan, exception_handlers={HTTPException: _no_route})
