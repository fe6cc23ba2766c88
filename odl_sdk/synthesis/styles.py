"""A different look for every page, so that a detector learns the layout and not one typeface."""

import colorsys
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from odl_sdk.rendering.fonts import family
from odl_sdk.rendering.marks import WHITE, Colour
from odl_sdk.rendering.theme import Theme

FONTS = ("serif", "sans", "humanist", "book")
_PAPERS: tuple[Colour, ...] = (WHITE, WHITE, WHITE, (253, 251, 246), (250, 250, 250), (252, 250, 243))


def varied(theme: Theme, random: Random, fonts: Sequence[str] = FONTS) -> Theme:
    """The theme of a document type, changed at random. Each of its habits is kept more often than not."""

    def keeps() -> bool:
        return random.random() < 0.7

    body = family(random.choice(fonts))
    hue = colorsys.hsv_to_rgb(random.random(), random.uniform(0.55, 0.95), random.uniform(0.38, 0.62))
    red, green, blue = (round(255 * channel) for channel in hue)
    grey = random.randint(0, 45)
    return replace(
        theme,
        body=body,
        display=body if random.random() < 0.4 else family(random.choice(fonts)),
        size=theme.size * random.uniform(0.86, 1.1),
        leading=theme.leading * random.uniform(0.95, 1.12),
        justify=theme.justify if keeps() else not theme.justify,
        ink=(grey, grey, grey),
        accent=(red, green, blue),
        paper=random.choice(_PAPERS),
        colourful=theme.colourful if keeps() else not theme.colourful,
        ruling=theme.ruling if keeps() else random.choice(("rules", "grid", "bands")),
    )
