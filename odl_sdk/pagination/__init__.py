"""Long content over several pages: `sizes` and `blocks` say how elements can be set, `flow` chooses."""

from odl_sdk.pagination.paginator import paginate

__all__ = ["paginate"]
