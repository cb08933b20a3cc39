"""A track's boxes along a smoothing spline, in which doubtful and outlying detections yield to their neighbours."""

import numpy as np
from scipy.linalg import solveh_banded

SIZE_SMOOTHING = 2.0  # sizes change more slowly than positions, and are measured worse
STIFFNESS = 0.65  # the spline's bandwidth, as a share of the Gaussian's that smooths as much
WIDE = 2.0  # seconds over which a person's usual size is taken
ODD_SIZE = np.array([0.5, 0.3])  # a box this far from it, in log width and height, is cut off or holds two people
LEAST_BELIEF = 0.5  # in a clear box of odd size, since people do sit down and fall
ODD_PLACE = 0.2  # body heights from the path


def smoothed(times: np.ndarray, boxes: np.ndarray, trust: np.ndarray, step: np.ndarray, seconds: float) -> np.ndarray:
    """`boxes` are rows of centre x, centre y, width and height; `step` is the time that each stands for."""
    if len(times) < 3:
        return boxes
    weights, places, sizes = trust**2 * step, boxes[:, :2], np.log(boxes[:, 2:])
    weights *= np.maximum(_belief((sizes - _spline(times, sizes, weights, WIDE)) / ODD_SIZE), LEAST_BELIEF * trust**2)
    weights *= _belief((places - _spline(times, places, weights, seconds)) / boxes[:, 3:] / ODD_PLACE)
    smooth_sizes = np.clip(
        _spline(times, sizes, weights, SIZE_SMOOTHING * seconds), sizes.min(axis=0), sizes.max(axis=0)
    )
    return np.c_[_spline(times, places, weights, seconds), np.exp(smooth_sizes)]


def _belief(errors: np.ndarray) -> np.ndarray:
    return 1 / (1 + (errors**2).sum(axis=1)) ** 2


def _spline(times: np.ndarray, values: np.ndarray, weights: np.ndarray, seconds: float) -> np.ndarray:
    """The values that minimise the weighted squared error plus the squared curvature."""
    steps = np.maximum(np.diff(times), 1e-3)
    before, after = steps[:-1], steps[1:]
    bends = np.array([1 / before, -1 / before - 1 / after, 1 / after]) * np.sqrt(2 / (before + after))
    bands = np.zeros((3, len(times)))  # the diagonal of the normal equations, and the two below it
    for first in range(3):
        for second in range(first, 3):
            bands[second - first, first : first + len(before)] += bends[first] * bends[second]
    bands *= (STIFFNESS * min(seconds, 3600)) ** 4
    weights = np.maximum(weights, 1e-9 * bands[0])  # or rounding could make the equations singular
    bands[0] += weights
    return solveh_banded(bands, weights[:, None] * values, lower=True)
