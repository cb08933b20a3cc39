"""Geometry of boxes. A box is (left, top, width, height) in pixels from 0, unless a name says otherwise."""

import numpy as np

BOX = ["left", "top", "width", "height"]


def intersection(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Shared area of boxes, broadcast over the leading axes."""
    low = np.maximum(a[..., :2], b[..., :2])
    high = np.minimum(a[..., :2] + a[..., 2:4], b[..., :2] + b[..., 2:4])
    sides = np.maximum(high - low, 0)
    return sides[..., 0] * sides[..., 1]


def area(boxes: np.ndarray) -> np.ndarray:
    return boxes[..., 2] * boxes[..., 3]


def iou(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Intersection over union, broadcast: `iou(a[:, None], b)` gives every pair."""
    shared = intersection(a, b)
    return shared / np.maximum(area(a) + area(b) - shared, 1e-9)


def centres(boxes: np.ndarray) -> np.ndarray:
    return boxes[..., :2] + boxes[..., 2:4] / 2


def feet(boxes: np.ndarray) -> np.ndarray:
    return boxes[..., :2] + boxes[..., 2:4] * (0.5, 1.0)


def inside(points: np.ndarray, polygon: np.ndarray) -> np.ndarray:
    """Which of the (x, y) points lie in the polygon, by the even-odd rule."""
    x, y = points.T
    within = np.zeros(len(points), bool)
    for (x0, y0), (x1, y1) in zip(polygon, np.roll(polygon, 1, axis=0), strict=True):
        if y0 != y1:
            within ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
    return within
