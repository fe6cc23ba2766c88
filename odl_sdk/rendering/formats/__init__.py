"""One writer a format. Each turns typeset sheets into the bytes of a file."""

from odl_sdk.wireframe import NOT_IN_XML


def xml_safe(text: str) -> str:
    """The text without the characters that no XML file may hold."""
    return NOT_IN_XML.sub("\ufffd", text)
