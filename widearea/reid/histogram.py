"""The paper's baseline: a colour histogram, compared by the Bhattacharyya distance."""

from collections.abc import Sequence

import cv2
import numpy as np

BINS = [8, 4, 4]  # hue, saturation, value


class HistogramEncoder:
    """Embeds the square roots of the bins, so that E is the Bhattacharyya distance times the root of 2.

    Torso and legs have a histogram each, which leave out the box's corners, where the background is.
    """

    name = "histogram"
    fingerprint = "histogram-1"
    clip_length = 1
    emax = 0.6

    def embed(self, clips: Sequence[Sequence[np.ndarray]]) -> np.ndarray:
        return np.sqrt([np.mean([_histogram(crop) for crop in clip], axis=0) for clip in clips]).astype(np.float32)


def _histogram(crop: np.ndarray) -> np.ndarray:
    colours = cv2.cvtColor(cv2.resize(crop, (32, 64)), cv2.COLOR_BGR2HSV)
    colours[..., 0][(colours[..., 1] < 40) | (colours[..., 2] < 40)] = 0  # grey and black have no hue, only noise
    parts = colours[10:34, 7:25], colours[34:60, 8:24]
    counts = [cv2.calcHist([part], [0, 1, 2], None, BINS, [0, 180, 0, 256, 0, 256]).ravel() for part in parts]
    return np.concatenate([count / count.sum() / len(parts) for count in counts])
