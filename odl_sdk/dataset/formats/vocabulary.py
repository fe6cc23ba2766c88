"""The names that PAGE, ALTO, MinerU and docling give to kinds of region, as our categories."""

import re

from odl_sdk.categories import PARENTS

_SYNONYMS = {
    "text": "paragraph",
    "title": "doc_title",
    "heading": "section_header headline subtitle subheading paragraph_title",
    "list": "list_item list_label toc_entry index",
    "footnote": "footnote_continued endnote page_footnote table_footnote image_footnote chart_footnote",
    "code": "code_body algorithm",
    "handwriting": "handwritten_text",
    "image": "picture figure illustration photo graphic_zone image_body seal",
    "chart": "chart_body",
    "table": "table_body table_zone document_index",
    "caption": "credit image_caption table_caption chart_caption code_caption",
    "formula": "equation interline_equation formula_number",
    "header": "page_header running_title_zone",
    "footer": "page_footer catch_word signature_mark quire_marks_zone",
    "page_number": "numbering_zone",
}
_CATEGORIES = {
    name.replace("_", ""): category
    for category in PARENTS
    for name in (category, *_SYNONYMS.get(category, "").split())
}


def category_of(*names: str, default: str = "text") -> str:
    """The category of the first name that is known, in any letter case and punctuation."""
    keys = (re.sub(r"[\W_]", "", name.partition(":")[0].lower()) for name in names)
    return next((_CATEGORIES[key] for key in keys if key in _CATEGORIES), default)
