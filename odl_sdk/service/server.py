"""Running the application until a signal stops it."""

import gc
import signal
import socket
import sys

import uvicorn
from starlette.types import ASGIApp

from odl_sdk.errors import OdlError

_GRACE_SECONDS = 25  # Kubernetes kills after 30


def serve(app: ASGIApp, host: str = "127.0.0.1", port: int = 8000) -> None:
    """On SIGTERM or Ctrl-C it stops listening, answers the requests that it has accepted, and returns."""
    ipv6 = ":" in host
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ipv6 else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise OdlError(f"cannot listen on {host}, port {port}: {error}") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    server = uvicorn.Server(config)
    # uvicorn raises the signal again when it has finished, which would make a clean stop look like a crash.
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, server.handle_exit)
    gc.freeze()  # What is loaded by now stays, so collections need not walk it.
    print(f"serving on http://{f'[{host}]' if ipv6 else host}:{listener.getsockname()[1]}/", file=sys.stderr)
    server.run([listener])
