"""The fine categories under the coarse parents that all document types share."""

FAMILIES: dict[str, tuple[str, ...]] = {
    "text": ("text", "list", "footnote", "code", "question", "answer", "instruction", "handwriting"),
    "title": ("title", "heading"),
    "image": ("image", "chart", "diagram", "advertisement"),
    "table": ("table",),
    "caption": ("caption",),
    "formula": ("formula",),
    "furniture": ("header", "footer", "page_number"),
}
PARENTS: dict[str, str] = {name: parent for parent, names in FAMILIES.items() for name in names}

# Parts of names that other label sets use, most telling first: "figure_caption" is a caption.
_CLUES: dict[str, tuple[str, ...]] = {
    "caption": ("caption", "legend", "credit"),
    "furniture": ("header", "footer", "page_n", "pagen", "folio", "masthead", "running", "separator"),
    "title": ("title", "head", "kicker"),
    "table": ("table",),
    "formula": ("formula", "equation", "math"),
    "image": (
        "image",
        "figure",
        "picture",
        "photo",
        "chart",
        "diagram",
        "graphic",
        "logo",
        "illus",
        "advert",
    ),
}


def parent_of(category: str) -> str:
    """The coarse parent of any category name; a name that gives no clue is text."""
    if category in PARENTS or category in FAMILIES:
        return PARENTS.get(category, category)
    name = category.lower().replace("-", "_").replace(" ", "_").replace("section_header", "heading")
    return next((parent for parent, clues in _CLUES.items() if any(clue in name for clue in clues)), "text")
