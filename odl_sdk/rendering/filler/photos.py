"""Landscapes and skylines, painted from noise, that stand in for photographs."""

from random import Random

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops, ImageDraw

from odl_sdk.rendering.marks import WHITE, Colour, Picture, Rect, blend
from odl_sdk.rendering.pictures import encoded

# The top of the sky, the horizon and the nearest land.
_LIGHTS: tuple[tuple[Colour, Colour, Colour], ...] = (
    ((52, 108, 178), (196, 218, 232), (24, 58, 44)),
    ((48, 58, 116), (248, 178, 122), (30, 24, 48)),
    ((88, 132, 170), (244, 216, 170), (58, 62, 34)),
    ((96, 84, 148), (240, 184, 176), (34, 36, 70)),
    ((36, 110, 140), (190, 224, 216), (12, 48, 58)),
    ((74, 124, 184), (240, 206, 168), (104, 52, 32)),
)
_MOST_PIXELS = 700_000


def _gradient(size: tuple[int, int], top: Colour, bottom: Colour) -> Image.Image:
    ends = np.linspace(top, bottom, size[1]).astype(np.uint8)
    return Image.fromarray(ends[:, None]).resize(size, Image.Resampling.NEAREST)


def _noise(
    rng: np.random.Generator, size: tuple[int, int], cells: tuple[int, int], octaves: int
) -> Image.Image:
    """Grey clouds: each octave is twice as fine as the last, and fainter."""
    image = Image.fromarray(rng.integers(0, 256, cells[::-1], dtype=np.uint8))
    for octave in range(1, octaves):
        image = image.resize((2 * image.width, 2 * image.height), Image.Resampling.BICUBIC)
        finer = Image.fromarray(rng.integers(0, 256, image.size[::-1], dtype=np.uint8))
        image = Image.blend(image, finer, 0.5 * 0.66**octave)
    return image.resize(size, Image.Resampling.BILINEAR)


def _ridge(rng: np.random.Generator, width: int, peaks: float, roughness: float) -> NDArray[np.float64]:
    xs, heights = np.linspace(0, 1, width), np.zeros(width)
    for octave in range(7):
        knots = int(peaks * 2**octave) + 2
        heights += roughness**octave * np.interp(xs, np.linspace(0, 1, knots), rng.uniform(-1, 1, knots))
    return heights


def _sky(rng: np.random.Generator, size: tuple[int, int], top: Colour, horizon: Colour) -> Image.Image:
    small = max(2, size[0] // 3), max(2, size[1] // 3)
    sky = _gradient(small, top, horizon)
    clouds = _noise(rng, small, (3, 6), 5).point(lambda level: min(200, max(0, 3 * (level - 125))))
    sky.paste(blend(horizon, WHITE, 0.55), mask=clouds)
    return sky.resize(size, Image.Resampling.BILINEAR)


def _add_hills(image: Image.Image, rng: np.random.Generator, haze: Colour, land: Colour, layers: int) -> None:
    width, height = image.size
    rock = _noise(rng, image.size, (10, 8), 5).point(lambda level: 150 + level * 105 // 200).convert("RGB")
    for layer in range(layers):
        nearness = (layer + 1) / layers
        relief = min(height, width) * (0.17 - 0.09 * nearness)
        ridge = height * (0.36 + 0.5 * nearness) + relief * _ridge(rng, width, 1 + 2 * width / height, 0.5)
        top = int(np.clip(ridge.min(), 0, height - 1))
        # Coverage by distance under the ridge gives a smooth edge.
        depth = np.arange(top, height, dtype=np.float32)[:, None] - ridge.astype(np.float32)
        mask = Image.fromarray((depth.clip(0, 1) * 255).astype(np.uint8))
        colour = blend(haze, land, 0.25 + 0.75 * nearness)
        slope = _gradient(mask.size, colour, blend(colour, haze, 0.7 * (1 - nearness)))
        image.paste(ImageChops.multiply(slope, rock.crop((0, top, width, height))), (0, top), mask)


def _add_city(image: Image.Image, random: Random, haze: Colour, land: Colour) -> None:
    width, height = image.size
    draw, unit = ImageDraw.Draw(image), max(2, min(width, height) // 55)
    for nearness, tallest in (0.35, 0.62), (0.62, 0.52), (0.92, 0.36):
        x = -unit
        while x < width:
            wide, top = unit * random.randint(4, 8), round(height * (1 - tallest * random.uniform(0.3, 1)))
            wall = blend(haze, land, nearness + random.uniform(-0.07, 0.07))
            draw.rectangle((x, top, x + wide, height), wall)
            lit = blend(wall, (255, 226, 160), 0.75 * nearness)
            for y in range(top + unit, height, unit * 3 // 2) if nearness > 0.5 else ():
                for left in range(x + unit // 2, x + wide - unit // 2, unit):
                    if random.random() < 0.35:
                        draw.rectangle((left, y, left + unit // 3, y + unit // 2), lit)
            x += wide + random.randint(0, unit)


def photo(random: Random, frame: Rect, pixels_per_point: float) -> Picture:
    density = min(pixels_per_point, (_MOST_PIXELS / frame.width / frame.height) ** 0.5)
    width, height = max(8, round(frame.width * density)), max(8, round(frame.height * density))
    rng = np.random.default_rng(random.getrandbits(64))
    top, horizon, land = random.choice(_LIGHTS)
    scene = random.choice(("hills", "hills", "lake", "lake", "city"))
    shore = height if scene == "hills" else round(height * random.uniform(0.62, 0.76))
    above = _sky(rng, (width, shore), top, horizon)
    haze = blend(horizon, top, 0.3)
    if scene == "city":
        _add_city(above, random, haze, land)
    else:
        _add_hills(above, rng, haze, land, 4 if scene == "hills" else 3)
    image = above.crop((0, 0, width, height))
    if shore < height:
        size = width, height - shore
        water = above.resize((max(1, width // 6), size[1]), Image.Resampling.BOX).resize(
            size, Image.Resampling.BILINEAR
        )
        ripples = _noise(rng, size, (4, max(2, size[1] // 5)), 2).point(lambda level: 30 + level // 3)
        water = water.transpose(Image.Transpose.FLIP_TOP_BOTTOM)
        water.paste(blend(top, land, 0.35), mask=ripples)
        image.paste(water, (0, shore))
    return Picture(frame, encoded(image, lossy=True))
