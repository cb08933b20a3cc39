"""A detector that needs no model: whatever differs from a still camera's background and is shaped like a person."""

from collections.abc import Callable

import cv2
import numpy as np

from widearea.detection.silhouettes import Silhouettes

WORKING_PIXELS = 512 * 384  # larger pictures are scaled down to this
MEMORY_SECONDS = 60  # someone who stands still for a third of this becomes background
FIRST_MEMORY_SECONDS = 3
BACKGROUND_SHARE = 0.7  # of the time that a pixel's background colours account for
THRESHOLD = 30  # squared standard deviations
LEAST_VARIANCE = 12  # compressed video repeats its background exactly, until a key frame changes it
DARKEST_SHADOW = 0.7  # as a share of the background's brightness
LARGEST_CHANGE = 0.6  # when more of the picture than this changes, the light did, or the camera moved


class BackgroundDetector:
    """Takes anything upright that moves for a person. It cannot follow a moving camera or tell a crowd apart."""

    name = "background"
    fingerprint = "background-1"
    run_in = 8.0
    adaptive = takes_patches = False

    def start(self) -> Callable[[np.ndarray, float], np.ndarray]:
        """A function from a BGR picture and its time to rows of left, top, width, height and score."""
        return Background().detect


class Background:
    """What has been learned of one camera's view."""

    def __init__(self) -> None:
        self._mixture = cv2.createBackgroundSubtractorMOG2(varThreshold=THRESHOLD)
        self._mixture.setBackgroundRatio(BACKGROUND_SHARE)
        self._mixture.setVarMin(LEAST_VARIANCE)
        self._mixture.setShadowThreshold(DARKEST_SHADOW)
        self._mixture.setShadowValue(0)
        self._silhouettes = Silhouettes()
        self._last_time: float | None = None
        self._seconds_seen = 0.0
        self._usual_levels = np.empty((0, 3))

    def detect(self, picture: np.ndarray, time: float) -> np.ndarray:
        height, width = picture.shape[:2]
        scale = min(1.0, (WORKING_PIXELS / (width * height)) ** 0.5)
        size = max(1, round(width * scale)), max(1, round(height * scale))
        small = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
        foreground = self._foreground(small, time)
        if foreground is None:
            return np.empty((0, 5))
        found = self._silhouettes.find(foreground)
        found[:, :4] *= np.tile((width / size[0], height / size[1]), 2)
        return found

    def _foreground(self, picture: np.ndarray, time: float) -> np.ndarray | None:
        """The changed pixels, or None when this picture starts the background afresh."""
        last_time, self._last_time = self._last_time, time
        if last_time is not None:
            step = max(time - last_time, 0)
            self._seconds_seen += step
            # A short memory at first, so that those who stood in the first picture soon fade from the background.
            rate = 1 - np.exp(-step / min(FIRST_MEMORY_SECONDS + 2 * self._seconds_seen, MEMORY_SECONDS))
            foreground = self._mixture.apply(self._evenly_exposed(picture, rate), learningRate=rate)
            if cv2.countNonZero(foreground) < LARGEST_CHANGE * foreground.size:
                return foreground
        self._mixture.apply(picture, learningRate=1)
        self._seconds_seen, self._usual_levels = 0, _levels(picture)
        return None

    def _evenly_exposed(self, picture: np.ndarray, rate: float) -> np.ndarray:
        """Undo a change of exposure or white balance, which shows as one ratio in most of the picture."""
        levels = _levels(picture)
        gains = np.median(self._usual_levels / levels, axis=0)
        self._usual_levels += rate * (levels - self._usual_levels)
        return cv2.transform(picture, np.diag(gains))


def _levels(picture: np.ndarray) -> np.ndarray:
    return picture[::8, ::8].reshape(-1, 3) + 1.0
