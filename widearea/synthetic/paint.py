"""Smooth shapes at fractional pixel positions."""

import colorsys

import cv2
import numpy as np
from numpy.typing import ArrayLike

Colour = tuple[float, ...]  # BGR, from 0 to 255
FRACTION_BITS = 4


def colour(hue: float, saturation: float, value: float) -> Colour:
    return tuple(255 * part for part in colorsys.hsv_to_rgb(hue % 1, saturation, value)[::-1])


def shade(original: Colour, factor: float) -> Colour:
    return tuple(min(255, part * factor) for part in original)


def polygon(picture: np.ndarray, points: ArrayLike, fill: Colour) -> None:
    fixed_point = np.round(np.asarray(points) * 2**FRACTION_BITS).astype(np.int32)
    cv2.fillConvexPoly(picture, fixed_point, fill, cv2.LINE_AA, FRACTION_BITS)


def rectangle(left: float, top: float, right: float, bottom: float) -> np.ndarray:
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)])


def ellipse(centre: ArrayLike, radii: ArrayLike) -> np.ndarray:
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    return np.asarray(centre) + np.asarray(radii) * np.c_[np.cos(angles), np.sin(angles)]


def capsule(start: np.ndarray, end: np.ndarray, radius: float) -> np.ndarray:
    """The outline of a thick line with round ends."""
    x, y = end - start
    angles = np.arctan2(y, x) + np.linspace(-np.pi / 2, np.pi / 2, 8)
    arc = radius * np.c_[np.cos(angles), np.sin(angles)]
    return np.concatenate([end + arc, start - arc])
