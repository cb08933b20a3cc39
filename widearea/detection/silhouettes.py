"""From a mask of changed pixels to people's boxes."""

from collections import deque
from collections.abc import Iterator

import cv2
import numpy as np

SMALLEST_HEIGHT = 0.05  # of the picture's
ONE_PERSON = (0.18, 0.62)  # the range of a lone walker's width over height
NECK = 0.65  # two people part at a column with under this share of the fullest on either side
FLANK = 0.4  # and those two must fill this share of the blob's height
LEAST_FILL = 0.25  # of a box
SIZE_SAMPLES = (20, 300)  # lone walkers needed to know how tall people are, and remembered
USUAL_HEIGHT = (0.65, 1.45)  # times the height expected where the feet are
SURE, UNSURE = 0.9, 0.3


class Silhouettes:
    """Finds people in one camera's masks, and learns from them how height grows towards the camera."""

    def __init__(self) -> None:
        self._walkers: deque[tuple[int, int]] = deque(maxlen=SIZE_SAMPLES[1])  # foot row and height

    def find(self, foreground: np.ndarray) -> np.ndarray:
        """Rows of left, top, width, height and score."""
        solid = cv2.morphologyEx(cv2.medianBlur(foreground, 3), cv2.MORPH_CLOSE, np.ones((7, 3), np.uint8))
        count, labels, statistics, _ = cv2.connectedComponentsWithStats(solid)
        smallest, perspective, rows = SMALLEST_HEIGHT * len(foreground), self._perspective(), []
        for label in range(1, count):
            x, y, width, height, _ = statistics[label]
            if height < smallest:
                continue
            for left, top, shape in _side_by_side(labels[y : y + height, x : x + width] == label, x, y):
                if len(shape) >= smallest and shape.mean() >= LEAST_FILL:
                    rows.append((left, top, *shape.shape[::-1], self._score(top, shape, perspective)))
        return np.array(rows, float).reshape(-1, 5)

    def _score(self, top: int, shape: np.ndarray, perspective: np.ndarray | None) -> float:
        height, width = shape.shape
        if not ONE_PERSON[0] <= width / height <= ONE_PERSON[1]:
            return UNSURE
        self._walkers.append((top + height, height))
        if perspective is None:
            return SURE
        expected = np.polyval(perspective, top + height)
        return SURE if USUAL_HEIGHT[0] * expected <= height <= USUAL_HEIGHT[1] * expected else UNSURE

    def _perspective(self) -> np.ndarray | None:
        """Slope and offset of a person's height against the row of their feet, through the far and near medians."""
        if len(self._walkers) < SIZE_SAMPLES[0]:
            return None
        far, near = map(_typical, np.array_split(np.array(sorted(self._walkers)), 2))
        slope = np.clip((near[1] - far[1]) / max(near[0] - far[0], 1), 0, 1)
        return np.array([slope, near[1] - slope * near[0]])


def _typical(walkers: np.ndarray) -> np.ndarray:
    """The median foot row and height. Small blobs weigh less, since clutter is small and plentiful."""
    return np.quantile(walkers, 0.5, axis=0, weights=walkers[:, 1], method="inverted_cdf")


def _side_by_side(shape: np.ndarray, left: int, top: int) -> Iterator[tuple[int, int, np.ndarray]]:
    """Cut a blob at the thin columns between people. Yields each piece's left, top and tight mask."""
    x, y, width, height = cv2.boundingRect(shape.astype(np.uint8))
    shape, left, top = shape[y : y + height, x : x + width], left + x, top + y
    columns = shape.sum(axis=0)
    flanks = np.minimum(np.maximum.accumulate(columns), np.maximum.accumulate(columns[::-1])[::-1])
    cut = int(np.argmax(flanks - columns))
    if flanks[cut] >= FLANK * height and columns[cut] < NECK * flanks[cut]:
        yield from _side_by_side(shape[:, :cut], left, top)
        yield from _side_by_side(shape[:, cut:], left + cut, top)
    else:
        yield left, top, shape
