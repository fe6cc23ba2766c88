"""Document layouts that look designed and obey every constraint."""

from odl_sdk.errors import ConstraintError, DataError, ModelError, OdlError, UnsatisfiableError
from odl_sdk.layout import Box, Layout

__all__ = ["Box", "ConstraintError", "DataError", "Layout", "ModelError", "OdlError", "UnsatisfiableError"]
