"""Finding and opening the picture that a label file describes."""

from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from PIL import ExifTags, Image

from odl_sdk.dataset.formats.draft import Size
from odl_sdk.errors import DataError

_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".bmp", ".jp2")


def image_name(file_name: str) -> str:
    """Without the suffix, so that two labellings of one picture give its page the same id."""
    path = PurePosixPath(file_name.replace("\\", "/"))
    return str(path.with_suffix("") if path.suffix.lower() in _SUFFIXES else path)


def first_image(candidates: Iterable[Path]) -> Path | None:
    return next((path for path in candidates if path.suffix.lower() in _SUFFIXES and path.is_file()), None)


def named_image(labels: Path, file_name: str | None) -> Path | None:
    """Looks beside the label file, one folder up, and in the usual subfolders of both."""
    name = (file_name or "").strip().replace("\\", "/")
    folders = [root / sub for root in (labels.parent, labels.parent.parent) for sub in ("", "images")]
    return first_image(folder / name for folder in [*folders, labels.with_suffix("")]) if name else None


def image_with_stem(folders: Iterable[Path], stem: str) -> Path | None:
    suffixes = _SUFFIXES + tuple(suffix.upper() for suffix in _SUFFIXES)
    return first_image(folder / (stem + suffix) for folder in folders for suffix in suffixes)


def upright_size(path: Path) -> Size:
    """The size as viewers and labelling tools show it."""
    try:
        with Image.open(path) as image:
            # A PNG would be decoded whole in the search for an orientation that it hardly ever has.
            orientation = image.getexif().get(ExifTags.Base.Orientation) if "exif" in image.info else 1
            return image.size[::-1] if orientation in (5, 6, 7, 8) else image.size
    except (OSError, Image.DecompressionBombError) as error:
        raise DataError(f"its image {path}: {error}") from error
