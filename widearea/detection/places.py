"""Where people may be although nothing moves."""

import numpy as np

from widearea.boxes import iou
from widearea.detection.detector import CONFIDENT
from widearea.video.frame import Size

BRIEFLY = 1.5  # seconds
SAME_PLACE = 0.2  # IoU


class Places:
    """The latest detections, and earlier ones that the detector has missed since.

    Nobody leaves without changing the picture, so a confident detection's place is kept for `longest` seconds
    unless it changes.
    """

    def __init__(self, size: Size, longest: float) -> None:
        self._size, self._longest = size, max(longest, BRIEFLY)
        self.boxes, self._until = np.empty((0, 4)), np.empty(0)

    def update(self, found: np.ndarray, changed: np.ndarray, time: float) -> None:
        """`changed` is a smaller mask of what differs from the look before."""
        overlaps = iou(self.boxes[:, None], found) > SAME_PLACE
        missed = ~overlaps.any(axis=1) & (self._until > time)
        cells = np.round(self.boxes[missed] * np.tile(np.divide(changed.shape[::-1], self._size), 2)).astype(int)
        stirred = np.array([changed[y : y + height, x : x + width].any() for x, y, width, height in cells], bool)
        waiting = np.minimum(self._until[missed], np.where(stirred, time + BRIEFLY, np.inf))
        inherited = np.where(overlaps, self._until[:, None], -np.inf).max(axis=0, initial=-np.inf)
        renewed = np.maximum(time + np.where(found[:, 4] >= CONFIDENT, self._longest, BRIEFLY), inherited)
        self.boxes, self._until = np.r_[self.boxes[missed], found[:, :4]], np.r_[waiting, renewed]
