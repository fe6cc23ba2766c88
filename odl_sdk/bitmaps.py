"""Pictures as a viewer shows them, which Pillow's own conversions do not give."""

from PIL import Image, ImageOps


def upright(image: Image.Image) -> Image.Image:
    """Turned as its camera says, in 8 bits a channel: `convert` alone would clip 16-bit grey to white."""
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I"):
        return image.convert("I").point(lambda level: level / 257).convert("L")
    return image


def as_seen(image: Image.Image) -> Image.Image:
    """Upright and on white paper, where `convert` alone would turn clear paper black."""
    image = upright(image)
    if image.has_transparency_data:
        return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image
