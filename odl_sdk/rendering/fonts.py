"""Font files, and the measures of their characters in ems."""

import hashlib
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, TypeVar

from PIL import ImageFont
from reportlab.pdfbase.ttfonts import TTFont

from odl_sdk.errors import DataError, unknown_name
from odl_sdk.files import PathLike

FontChoice = PathLike | Sequence[PathLike]

# Each bundled family has the widths of a font that comes with PowerPoint, so a deck names that one.
BUNDLED = {
    "serif": "Times New Roman",
    "sans": "Arial",
    "humanist": "Calibri",
    "book": "Cambria",
    "mono": "Courier New",
    "hand": "Kristi",
}
_FOLDER = Path(__file__).with_name("typefaces")
_EM = 256
T = TypeVar("T")


class _Memo(dict[str, T]):
    """A cache whose hits cost one dictionary look-up, and whose size is bounded."""

    def __init__(self, compute: Callable[[str], T]) -> None:
        self._compute = compute

    def __missing__(self, key: str) -> T:
        if len(self) > 20_000:
            self.clear()
        value = self[key] = self._compute(key)
        return value


class Ink(NamedTuple):
    """A character's extent from the baseline, and how far it hangs out before and after its own width."""

    top: float
    bottom: float
    before: float
    after: float


class Face:
    """One TrueType file. `widths[text]` is the advance of a word, `inks[character]` its extent."""

    def __init__(self, data: bytes, office_name: str | None = None) -> None:
        self.data = data
        self.key = "f" + hashlib.sha256(data).hexdigest()[:10]
        self.font = TTFont(self.key, io.BytesIO(data))
        # reportlab treats files with one internal name as one font.
        self.font.face.name += f"-{self.key}".encode()
        self._outlines = ImageFont.truetype(io.BytesIO(data), _EM, layout_engine=ImageFont.Layout.BASIC)
        family, variant = (name or "" for name in self._outlines.getname())
        self.name = family
        self.bundled = office_name is not None
        self.office_name = office_name or family
        self.bold = "Bold" in variant
        self.italic = "Italic" in variant or "Oblique" in variant
        glyphs, advances = self.font.face.charToGlyph, self.font.face.charWidths
        self._advances = {chr(code): advances[code] / 1000 for code, glyph in glyphs.items() if glyph}
        self.widths = _Memo(lambda text: sum(self._advances.get(c, 0.5) for c in text))
        self.inks = _Memo(self._ink)
        above, below = self._outlines.getmetrics()
        self.middle = (above - below) / 2 / _EM  # How far above the baseline a browser centres a line.
        self.ascent = max(0.74, -self.inks["l"].top, -self.inks["H"].top)
        self.descent = max(0.22, self.inks["g"].bottom, self.inks["p"].bottom)

    def _ink(self, character: str) -> Ink:
        left, top, right, bottom = (edge / _EM for edge in self._outlines.getbbox(character, anchor="ls"))
        return Ink(top, bottom, max(0, -left), max(0, right - self.widths[character]))

    def width(self, text: str) -> float:
        words = text.split(" ")
        return sum(map(self.widths.__getitem__, words)) + (len(words) - 1) * self.widths[" "]

    def missing(self, text: str) -> list[str]:
        """The characters that this face has no glyph for."""
        return sorted(set(text).difference(self._advances, " "))


@dataclass(frozen=True)
class Family:
    regular: Face
    bold: Face
    italic: Face


@lru_cache(maxsize=64)
def _face(path: Path, modified: int, office_name: str | None) -> Face:
    data = path.read_bytes()
    try:
        return Face(data, office_name)
    except Exception as error:  # A damaged file fails anywhere in the parser.
        raise DataError(f"{path}: not a font with TrueType outlines that may be embedded: {error}") from error


@lru_cache
def _bundled(name: str) -> Family:
    regular = _FOLDER / f"{name}-regular.ttf"
    paths = (_FOLDER / f"{name}-{variant}.ttf" for variant in ("regular", "bold", "italic"))
    return Family(*(_face(path if path.exists() else regular, 0, BUNDLED[name]) for path in paths))


def family(choice: FontChoice) -> Family:
    """A bundled family by name, or the user's files: regular, then bold and italic if there are any."""
    if isinstance(choice, str) and choice.lower() in BUNDLED:
        return _bundled(choice.lower())
    paths = [Path(path) for path in (choice if isinstance(choice, list | tuple) else [choice])]  # type: ignore[arg-type]
    if not 1 <= len(paths) <= 3:
        raise DataError("a font is a name or up to three files: regular, bold and italic")
    for path in paths:
        if not path.is_file():
            hint = "no such font file" if path.suffix else unknown_name("font", str(path), BUNDLED)
            raise DataError(f"{path}: {hint}")
    faces = [_face(path.resolve(), path.stat().st_mtime_ns, None) for path in paths]
    return Family(*faces, *[faces[0]] * (3 - len(faces)))
