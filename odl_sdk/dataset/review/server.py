"""The review's web server. It tells the browser nothing about which side is which."""

import io
import secrets
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from typing import Annotated, Any

import msgspec
from PIL import Image

from odl_sdk.bitmaps import as_seen
from odl_sdk.dataset.review.comparison import Comparison, Side
from odl_sdk.errors import DataError
from odl_sdk.wireframe import svg

_FILES = {"": ("page.html", "text/html"), "page.js": ("page.js", "text/javascript")}
_POLICY = "default-src 'self'; img-src 'self' data:; style-src 'unsafe-inline'; frame-ancestors 'none'"
_MAX_BODY = 4096
_IMAGE_SIZE = (1600, 1600)


class _Step(msgspec.Struct):
    """With a `side`, a vote on pair `index`; without, a wish to see it. With neither, the first open pair."""

    reviewer: Annotated[str, msgspec.Meta(max_length=80, pattern=r"\S")]
    index: Annotated[int, msgspec.Meta(ge=0)] | None = None
    side: Side | None = None


class ReviewServer(ThreadingHTTPServer):
    """Answers only under a secret path, which keeps out other sites and other users of the machine."""

    request_queue_size = 64

    def __init__(self, comparison: Comparison, host: str = "127.0.0.1", port: int = 0) -> None:
        comparison.check_writable()
        try:
            super().__init__((host, port), _Handler)
        except (OSError, OverflowError) as error:
            raise DataError(f"cannot listen on {host}, port {port}: {error}") from error
        self.comparison = comparison
        self.root = f"/{secrets.token_urlsafe(16)}/"
        self.url = f"http://{host}:{self.server_port}{self.root}"


class _Handler(BaseHTTPRequestHandler):
    server: ReviewServer
    timeout = 30

    def do_GET(self) -> None:
        route = self._route()
        if route in _FILES:
            name, media_type = _FILES[route]
            self._send(files(__package__).joinpath(name).read_bytes(), f"{media_type}; charset=utf-8")
        elif (
            route and route.startswith("image/") and (picture := self._picture(route.removeprefix("image/")))
        ):
            self._send(picture, "image/jpeg")
        else:
            self._refuse(HTTPStatus.NOT_FOUND, "nothing here: open the address that the command printed")

    def do_POST(self) -> None:
        if self._route() != "step":
            return self._refuse(HTTPStatus.NOT_FOUND, "this review has ended: open the new address")
        comparison = self.server.comparison
        try:
            length = int(self.headers.get("Content-Length", ""))
            if not 0 <= length <= _MAX_BODY:
                raise ValueError(f"a body holds at most {_MAX_BODY} bytes")
            step = msgspec.json.decode(self.rfile.read(length), type=_Step)
            if (step.index or 0) >= len(comparison.pairs) or (step.side and step.index is None):
                raise ValueError("no such pair")
        except (ValueError, msgspec.DecodeError, RecursionError) as error:
            return self._refuse(HTTPStatus.BAD_REQUEST, str(error))
        reviewer = " ".join(step.reviewer.casefold().split())
        if step.side and step.index is not None:
            try:
                comparison.vote(reviewer, step.index, step.side)
            except OSError as error:
                return self._refuse(HTTPStatus.INTERNAL_SERVER_ERROR, str(error))
        view = _view(comparison, reviewer, None if step.side else step.index)
        return self._send(msgspec.json.encode(view), "application/json")

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are not news."""

    def _route(self) -> str | None:
        root = self.server.root
        known = secrets.compare_digest(self.path[: len(root)].encode(), root.encode())
        return self.path[len(root) :].partition("?")[0] if known else None

    def _picture(self, index: str) -> bytes | None:
        """Decoded and encoded again: browsers show no TIFF, and no other kind of file can leave this way."""
        try:
            pair = self.server.comparison.pairs[int(index)]
            with Image.open(pair.a.image or pair.b.image or "") as image:
                image.draft("RGB", _IMAGE_SIZE)
                picture = as_seen(image).convert("RGB")
        except (OSError, ValueError, IndexError, Image.DecompressionBombError):
            return None
        picture.thumbnail(_IMAGE_SIZE)
        picture.save(encoded := io.BytesIO(), "JPEG", quality=88)
        return encoded.getvalue()

    def _refuse(self, status: HTTPStatus, message: str) -> None:
        self._send(message.encode(), "text/plain; charset=utf-8", status)

    def _send(self, body: bytes, media_type: str, status: HTTPStatus = HTTPStatus.OK) -> None:
        self.send_response(status)
        self.send_header("Content-Type", media_type)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Content-Security-Policy", _POLICY)
        self.send_header("X-Content-Type-Options", "nosniff")
        self.end_headers()
        self.wfile.write(body)


def _view(comparison: Comparison, reviewer: str, index: int | None) -> dict[str, Any]:
    still_open = comparison.open_pairs(reviewer)
    total = len(comparison.pairs)
    progress = {"total": total, "done": total - len(still_open)}
    if index is None and not still_open:
        return {**progress, "index": total, "tally": comparison.tally()}
    index = still_open[0] if index is None else index
    left, right = comparison.sides(reviewer, index)
    drawings = {"left": svg(left.to_layout(), 760), "right": svg(right.to_layout(), 760)}
    return {**progress, **drawings, "index": index, "image": bool(left.image or right.image)}
