"""Finished pages from layouts: `compose` typesets them into `marks`, and each of `formats` draws those."""

from odl_sdk.errors import needs_extra

with needs_extra("render"):
    from odl_sdk.rendering.document import MEDIA_TYPES, render, render_bytes
    from odl_sdk.rendering.measuring import measure

__all__ = ["MEDIA_TYPES", "measure", "render", "render_bytes"]
