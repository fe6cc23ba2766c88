"""Telling from the names of single pages which document each is from."""

import re
from collections import Counter
from collections.abc import Sequence

from odl_sdk.errors import DataError

_ROBOFLOW_ENDING = re.compile(r"(_[a-zA-Z]{3,4})?\.rf\.\w+$")
_PAGE_NUMBER = re.compile(r"[-_ ./]+(p|pg|page|slide)?[-_ ]?\d{1,6}$", re.IGNORECASE)


def document_pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise DataError(f"the document pattern {text!r} is not a regular expression: {error}") from error


def documents(names: Sequence[str], pattern: re.Pattern[str] | None) -> list[str]:
    """Each name without its page number, or the part of it that the pattern's first group matches."""
    if pattern:
        return [_matched(name, pattern) for name in names]
    pages = [_ROBOFLOW_ENDING.sub("", name) for name in names]
    guesses = [_PAGE_NUMBER.sub("", page) or page for page in pages]
    # Most names with one stem, as in scan_001, scan_002, is a counter; one document could not be split.
    counted = 2 * max(Counter(guesses).values(), default=0) > len(names)
    return pages if counted else guesses


def _matched(name: str, pattern: re.Pattern[str]) -> str:
    match = pattern.search(name)
    if not match or not (doc := match[min(1, pattern.groups)]):
        raise DataError(f"the document pattern {pattern.pattern!r} does not match the page {name!r}")
    return doc
