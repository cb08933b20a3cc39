"""A walking person as coloured outlines, in body heights from the point between the feet. They face right."""

from dataclasses import dataclass

import numpy as np

from widearea.synthetic.paint import Colour, capsule, colour, ellipse, shade

Shape = tuple[np.ndarray, Colour]

GOLDEN_RATIO = 0.618034  # steps of this size round the colour wheel never return to a hue
STRIDE = 0.75  # body heights covered by two steps
SHOES = colour(0, 0, 0.12)


@dataclass(frozen=True)
class Outfit:
    shirt: Colour
    trousers: Colour
    skin: Colour
    hair: Colour
    bag: Colour | None

    @classmethod
    def choose(cls, number: int, random: np.random.Generator) -> "Outfit":
        """People with different numbers wear different colours."""
        hue = number * GOLDEN_RATIO
        return cls(
            shirt=colour(hue, random.uniform(0.7, 0.9), random.uniform(0.6, 0.9)),
            trousers=colour(hue + random.uniform(0.2, 0.8), random.uniform(0.45, 0.8), random.uniform(0.22, 0.45)),
            skin=colour(0.06, random.uniform(0.42, 0.6), random.uniform(0.4, 0.88)),
            hair=colour(0.07, 0.6, random.uniform(0.1, 0.35)),
            bag=colour(random.random(), 0.6, 0.4) if random.random() < 0.4 else None,
        )


def figure(outfit: Outfit, walked: float) -> list[Shape]:
    """The shapes of someone who has walked this many body heights, from the farthest to the nearest."""
    phase = 2 * np.pi * walked / STRIDE
    trunk = [
        (capsule(np.array([0.005, -0.88]), np.array([0, -0.8]), 0.028), shade(outfit.skin, 0.85)),
        (ellipse((0, -0.49), (0.092, 0.06)), outfit.trousers),
        (np.array([(-0.105, -0.78), (0.105, -0.78), (0.095, -0.5), (-0.095, -0.5)]), outfit.shirt),
        (ellipse((0, -0.78), (0.105, 0.055)), outfit.shirt),
        (ellipse((0.004, -0.935), (0.062, 0.065)), outfit.hair),
        (ellipse((0.022, -0.912), (0.048, 0.056)), outfit.skin),
    ]
    bag = [(capsule(np.array([-0.11, -0.73]), np.array([-0.11, -0.62]), 0.055), outfit.bag)] if outfit.bag else []
    far = _arm(outfit, 0.07, phase, 0.75) + _leg(outfit, 0.035, phase + np.pi, 0.78)
    return far + bag + _leg(outfit, -0.035, phase, 1) + trunk + _arm(outfit, -0.065, phase + np.pi, 0.86)


def _limb(start: np.ndarray, angle: float, length: float) -> np.ndarray:
    """Where a limb ends that hangs at `angle` radians forward of straight down."""
    return start + length * np.array([np.sin(angle), np.cos(angle)])


def _leg(outfit: Outfit, x: float, phase: float, light: float) -> list[Shape]:
    swing, bend = 0.27 * np.sin(phase), 0.45 * max(0, np.cos(phase))
    hip = np.array([x, -0.49])
    knee = _limb(hip, swing + 0.3 * bend, 0.235)
    ankle = _limb(knee, swing - bend, 0.225)
    cloth = shade(outfit.trousers, light)
    shoe = capsule(ankle + np.array([-0.01, 0.01]), ankle + np.array([0.05, 0.012]), 0.022)
    return [(capsule(hip, knee, 0.052), cloth), (capsule(knee, ankle, 0.04), cloth), (shoe, SHOES)]


def _arm(outfit: Outfit, x: float, phase: float, light: float) -> list[Shape]:
    swing = 0.25 * np.sin(phase)
    shoulder = np.array([x, -0.78])
    elbow = _limb(shoulder, swing - 0.08, 0.16)
    wrist = _limb(elbow, swing + 0.25, 0.13)
    sleeve = shade(outfit.shirt, light)
    hand = ellipse(_limb(wrist, swing + 0.25, 0.03), (0.024, 0.03))
    return [
        (hand, shade(outfit.skin, light)),
        (capsule(shoulder, elbow, 0.036), sleeve),
        (capsule(elbow, wrist, 0.029), sleeve),
    ]
