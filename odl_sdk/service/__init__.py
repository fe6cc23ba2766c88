"""Layouts over HTTP: `create_app` makes the ASGI application, and `serve` runs it."""

from odl_sdk.errors import needs_extra

with needs_extra("serve"):
    from odl_sdk.service.app import create_app
    from odl_sdk.service.server import serve

__all__ = ["create_app", "serve"]
