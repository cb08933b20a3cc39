"""What a camera sees when nobody is there: a paved street with houses and trees."""

import cv2
import numpy as np

from widearea.synthetic.paint import colour, ellipse, polygon, rectangle, shade

WIDTH, HEIGHT = 1280, 720  # it is drawn at this size, then scaled
KERB = 0.56 * HEIGHT


def draw_backdrop(size: tuple[int, int], random: np.random.Generator) -> np.ndarray:
    sky = np.linspace(colour(0.58, 0.35, 0.92), colour(0.55, 0.05, 0.98), HEIGHT)
    picture = np.repeat(sky[:, None], WIDTH, axis=1).astype(np.uint8)
    left = -random.uniform(0, 100)
    while left < WIDTH:
        left = _house(picture, left, random)
    _paving(picture, random)
    for x in np.linspace(150, WIDTH - 150, 3) + random.uniform(-110, 110, 3):
        _tree(picture, x, random)
    grain = cv2.resize(random.normal(0, 2, (HEIGHT // 4, WIDTH // 4)), (WIDTH, HEIGHT))
    weathered = np.clip(picture + grain[..., None], 0, 255).astype(np.uint8)
    return cv2.resize(weathered, size, interpolation=cv2.INTER_AREA)


def _house(picture: np.ndarray, left: float, random: np.random.Generator) -> float:
    """Draw one house from `left`, and return where it ends."""
    bays, floors = int(random.integers(3, 6)), int(random.integers(2, 4))
    right, top = left + 78 * bays + 20, KERB - 125 * floors - 20
    wall = colour(random.uniform(0.03, 0.14), random.uniform(0.08, 0.22), random.uniform(0.76, 0.92))
    polygon(picture, rectangle(left, top, right, KERB), wall)
    polygon(picture, rectangle(left - 4, top - 12, right + 4, top), shade(wall, 0.7))
    polygon(picture, rectangle(left, KERB - 16, right, KERB), shade(wall, 0.82))
    door = random.integers(bays)
    for bay, floor in np.ndindex(bays, floors):
        x, y = left + 26 + 78 * bay, KERB - 112 - 125 * floor
        is_door = floor == 0 and bay == door
        bottom = KERB if is_door else y + 68
        polygon(picture, rectangle(x - 4, y - 4, x + 50, bottom + 4), shade(wall, 1.12))
        glass = colour(0.57, 0.2, random.uniform(0.62, 0.76))
        polygon(picture, rectangle(x, y, x + 46, bottom), shade(wall, 0.68) if is_door else glass)
        polygon(picture, rectangle(x + 22, y, x + 24, bottom), shade(wall, 1.12))
    return right


def _paving(picture: np.ndarray, random: np.random.Generator) -> None:
    stone = colour(random.uniform(0.06, 0.14), 0.07, random.uniform(0.72, 0.8))
    polygon(picture, rectangle(0, KERB, WIDTH, HEIGHT), shade(stone, 0.88))
    vanishing = np.array([random.uniform(0.3, 0.7) * WIDTH, 0.1 * HEIGHT])
    for column, row in np.ndindex(36, 9):
        across, nearness = rectangle(column - 18, row, column - 17.04, row + 0.94).T
        slab = vanishing + np.c_[56 * across, np.full(4, KERB - vanishing[1])] * 1.085 ** nearness[:, None]
        polygon(picture, slab, shade(stone, random.uniform(0.97, 1.03)))


def _tree(picture: np.ndarray, x: float, random: np.random.Generator) -> None:
    polygon(picture, ellipse((x, KERB + 18), (48, 8)), colour(0.25, 0.25, 0.6))
    polygon(picture, rectangle(x - 6, 190, x + 6, KERB + 18), colour(0.08, 0.3, 0.55))
    for lightness in np.linspace(0.45, 0.72, 26):
        centre = np.add((x, 250 - 150 * lightness), random.uniform(-48, 48, 2))
        polygon(picture, ellipse(centre, random.uniform(20, 36)), colour(0.27, 0.42, lightness))
