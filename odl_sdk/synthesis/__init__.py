"""Labelled training pages: a `Synthesiser` draws each page, and `write_labels` gathers their records."""

from odl_sdk.synthesis.formats import FORMATS, write_labels
from odl_sdk.synthesis.labels import PageLabels
from odl_sdk.synthesis.synthesiser import Synthesiser

__all__ = ["FORMATS", "PageLabels", "Synthesiser", "write_labels"]
