"""Users' pictures: upright, in their own shape, and no larger than print needs."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from odl_sdk.bitmaps import upright
from odl_sdk.errors import DataError
from odl_sdk.rendering.marks import Picture, Rect

SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff")
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF")
_PIXELS_PER_POINT = 300 / 72


def encoded(image: Image.Image, lossy: bool) -> bytes:
    file = io.BytesIO()
    if lossy:
        image.save(file, "JPEG", quality=90)
    else:
        image.save(file, "PNG", compress_level=3)
    return file.getvalue()


@dataclass
class Photo:
    """A picture that is decoded only when it is placed."""

    source: Path | bytes | Image.Image

    @contextmanager
    def _opened(self) -> Iterator[Image.Image]:
        source = self.source
        name = source if isinstance(source, Path) else "the picture"
        try:
            if isinstance(source, Image.Image):
                yield source
            else:
                file = source if isinstance(source, Path) else io.BytesIO(source)
                with Image.open(file, formats=_FORMATS) as image:
                    yield image
        except UnidentifiedImageError as error:
            raise DataError(f"{name} is not one of {', '.join(_FORMATS)}") from error
        except (OSError, ValueError, SyntaxError, ZeroDivisionError, Image.DecompressionBombError) as error:
            raise DataError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from error

    def aspect(self) -> float:
        with self._opened() as image:
            # Pillow gives a TIFF's size upright already.
            turned = image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
            on_its_side = turned and image.format != "TIFF"
            return image.height / image.width if on_its_side else image.width / image.height

    def placed(self, frame: Rect, crop: bool) -> Picture:
        """Whole and centred in `frame`, or cropped to fill it. Camera metadata is left behind."""
        if not crop:
            aspect = self.aspect()
            width = min(frame.width, frame.height * aspect)
            frame = frame.inset((frame.width - width) / 2, (frame.height - width / aspect) / 2)
        with self._opened() as original:
            image = upright(original)
            image = image.convert("RGBA" if image.has_transparency_data else "RGB")
            density = min(_PIXELS_PER_POINT, image.width / frame.width, image.height / frame.height)
            pixels = max(1, round(frame.width * density)), max(1, round(frame.height * density))
            image = ImageOps.fit(image, pixels, Image.Resampling.LANCZOS)
            lossy = original.format in ("JPEG", "MPO", "WEBP") and image.mode == "RGB"
        return Picture(frame, encoded(image, lossy))
