"""What differs between two small grey pictures of one camera."""

import cv2
import numpy as np

CHANGE = 14  # grey levels in a thumbnail, where sensor noise has averaged out
DIM_CHANGE = 0.2  # as a share of the brightness, where that is less
ABOVE_NOISE = 8  # times the median difference, which is over five deviations
LEAST_CHANGE = 3


def changed_pixels(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """A mask. Someone in the dark changes few grey levels, so there the threshold sinks as far as the noise allows."""
    difference = cv2.absdiff(before, after)
    noise = max(ABOVE_NOISE * np.median(difference[::4, ::4]), LEAST_CHANGE)
    return (difference > CHANGE) | (
        (difference > noise) & (difference > np.float32(DIM_CHANGE) * cv2.max(before, after))
    )


def scene_shift(before: np.ndarray, after: np.ndarray, people: np.ndarray) -> np.ndarray:
    """The (x, y) by which the background moved between two grey pictures; zero for a fixed camera."""
    background = np.full(before.shape, 255, np.uint8)
    for left, top, width, height in np.maximum(people + np.array([-2, -2, 4, 4]), 0).astype(int):
        background[top : top + height, left : left + width] = 0
    changed = cv2.absdiff(before, after)[background > 0] > CHANGE
    if changed.sum() <= 0.03 * changed.size:
        return np.zeros(2)
    corners = cv2.goodFeaturesToTrack(before, 60, 0.02, 10, mask=background)
    if corners is None:
        return np.zeros(2)
    moved, found, _ = cv2.calcOpticalFlowPyrLK(before, after, corners, corners.copy(), winSize=(11, 11), maxLevel=3)
    shifts = (moved - corners).reshape(-1, 2)[found.ravel() == 1]
    shift = np.median(shifts, axis=0) if len(shifts) >= 12 else np.zeros(2)
    return shift if np.hypot(*shift) > 0.15 else np.zeros(2)
