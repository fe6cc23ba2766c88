"""Rendering in other processes: it is slow Python, which would hold the GIL against every other request."""

import asyncio
import signal
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from typing import Any

from odl_sdk.jobs.local import process_pool
from odl_sdk.layout import Layout


def _rendered(layout: Layout, format: str, options: dict[str, Any]) -> tuple[bytes, str]:
    from odl_sdk.rendering import MEDIA_TYPES, render_bytes

    # Unlike `render`, this opens no file that the content or the style names.
    return render_bytes(layout, format, **options), MEDIA_TYPES[format]


class Renderer:
    """Its processes start when they are first needed."""

    def __init__(self, workers: int) -> None:
        self._workers = workers
        self._pool: ProcessPoolExecutor | None = None

    async def render(self, layout: Layout, format: str, options: dict[str, Any]) -> tuple[bytes, str]:
        """The document and its media type."""
        self._pool = pool = self._pool or process_pool(
            self._workers, signal.SIG_IGN
        )  # Ctrl-C lets them finish.
        try:
            return await asyncio.wrap_future(pool.submit(_rendered, layout, format, options))
        except BrokenExecutor:
            if self._pool is pool:  # A worker was killed; later requests get new ones.
                self._pool = None
            raise

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
