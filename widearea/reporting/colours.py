"""One colour per person, the same in the report and in videos."""

import colorsys

GOLDEN_TURN = 0.381966  # of the colour wheel, so that people who follow one another look least alike
LIGHTNESS = (0.56, 0.45, 0.66)

Colour = tuple[int, ...]  # red, green and blue, from 0 to 255
PALETTE: list[Colour] = [
    tuple(round(255 * part) for part in colorsys.hls_to_rgb(place * GOLDEN_TURN % 1, LIGHTNESS[place % 3], 0.72))
    for place in range(55)
]


def person_colour(person: int) -> Colour:
    return PALETTE[person % len(PALETTE)]
