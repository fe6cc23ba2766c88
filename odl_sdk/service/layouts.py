"""`POST /v1/layouts`. It is plain ASGI, because small pages leave little time for anything else."""

import asyncio
import logging
import time
from typing import Annotated, Any, Literal, NamedTuple
from urllib.parse import parse_qsl

import msgspec
from starlette.types import Receive, Scope, Send

from odl_sdk import wireframe
from odl_sdk.errors import ConstraintError, DataError, OdlError, UnsatisfiableError
from odl_sdk.generator import Generator
from odl_sdk.service.batcher import Batcher
from odl_sdk.service.documents import Renderer
from odl_sdk.service.metrics import Metrics
from odl_sdk.wire import DOCUMENT_FORMATS, decode_request, error_fields, layout_fields, take_dressing

Headers = tuple[tuple[bytes, bytes], ...]

_BODY_SECONDS = 30  # so that clients which stall cannot keep the queue full
_JSON = ((b"content-type", b"application/json"),)
_DOCUMENT_POLICY = b"sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:"


class Output(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The query string."""

    format: Annotated[
        Literal["json", "svg", "pdf", "png", "html", "pptx"],
        msgspec.Meta(description="The layout, a drawing of its boxes (svg), or the rendered page"),
    ] = "json"
    height: Annotated[int, msgspec.Meta(ge=16, le=4000, description="Of a PNG, in pixels")] = 1600


class _Answer(NamedTuple):
    status: int
    body: bytes
    headers: Headers = _JSON


class _Refusal(Exception):
    def __init__(self, status: int, error: str, message: str, headers: Headers = ()) -> None:
        self.answer = _Answer(
            status, msgspec.json.encode({"error": error, "message": message}), _JSON + headers
        )


def _output(query: bytes) -> Output:
    if not query:
        return Output()
    try:
        return msgspec.convert(dict(parse_qsl(query.decode("latin-1").lower())), Output, strict=False)
    except msgspec.ValidationError as error:
        formats = ", ".join(("json", "svg", *DOCUMENT_FORMATS))
        raise ConstraintError(f"query: {error}; it takes format ({formats}) and height") from error


def _failure(error: Exception) -> _Answer:
    if isinstance(error, _Refusal):
        return error.answer
    if not isinstance(error, OdlError):
        logging.getLogger(__package__).error("a request failed", exc_info=error)
        return _Refusal(500, "InternalError", "the service failed; its log says why").answer
    mistaken = isinstance(error, ConstraintError | DataError)
    status = 400 if mistaken else 422 if isinstance(error, UnsatisfiableError) else 501
    return _Answer(status, msgspec.json.encode(error_fields(error)))


class Layouts:
    """A request counts against `queue` from before its body is read, which bounds memory."""

    def __init__(self, generator: Generator, queue: int, max_body: int) -> None:
        self._queue, self._max_body, self._pending = queue, max_body, 0
        self.metrics = Metrics(lambda: self._pending)
        self._batcher = Batcher(generator, self.metrics.batch_size.observe)
        self._renderer = Renderer(generator.threads)

    def close(self) -> None:
        self._batcher.close()
        self._renderer.close()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.perf_counter()
        try:
            status, body, headers = await self._admitted(scope, receive)
        except Exception as error:
            status, body, headers = _failure(error)
        length = b"content-length", b"%d" % len(body)
        await send({"type": "http.response.start", "status": status, "headers": [*headers, length]})
        await send({"type": "http.response.body", "body": body})
        self.metrics.answered(status, time.perf_counter() - started)

    async def _admitted(self, scope: Scope, receive: Receive) -> _Answer:
        if self._pending >= self._queue:
            message = f"{self._queue} requests are waiting already; try again shortly"
            raise _Refusal(503, "Overloaded", message, ((b"retry-after", b"1"),))
        self._pending += 1
        try:
            output = _output(scope["query_string"])
            return await self._answer(decode_request(await self._body(scope, receive)), output)
        finally:
            self._pending -= 1

    async def _body(self, scope: Scope, receive: Receive) -> bytes:
        declared = int(dict(scope["headers"]).get(b"content-length", 0))
        chunks, size = [], 0
        try:
            async with asyncio.timeout(_BODY_SECONDS):
                while max(declared, size) <= self._max_body:
                    message = await receive()
                    if message["type"] == "http.disconnect":
                        raise _Refusal(400, "Disconnected", "the client left before the end of its request")
                    chunks.append(message.get("body", b""))
                    size += len(chunks[-1])
                    if not message.get("more_body") and size <= self._max_body:
                        return b"".join(chunks).removeprefix(b"\xef\xbb\xbf")  # a byte-order mark
        except TimeoutError:
            raise _Refusal(408, "Timeout", f"the body did not arrive in {_BODY_SECONDS} seconds") from None
        raise _Refusal(413, "TooLarge", f"a request holds at most {self._max_body:,} bytes")

    async def _answer(self, request: dict[str, Any], output: Output) -> _Answer:
        dressing = take_dressing(request)
        layout = await self._batcher.submit(request)
        if output.format == "json":
            return _Answer(200, msgspec.json.encode(layout_fields(layout)))
        if output.format == "svg":
            body, media_type = wireframe.svg(layout).encode(), "image/svg+xml"
        else:
            options = dressing | {"height": output.height}
            body, media_type = await self._renderer.render(layout, output.format, options)
        headers = (
            (b"content-type", media_type.encode()),
            (b"content-disposition", b'inline; filename="page.%s"' % output.format.encode()),
            (b"content-security-policy", _DOCUMENT_POLICY),
            (b"odl-seed", b"%d" % layout.seed),
        )
        return _Answer(200, body, headers)
