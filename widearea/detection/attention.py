"""How closely to look: at which scale, how often, and whether anything has changed at all."""

from collections import deque

import cv2
import numpy as np

from widearea.detection.detector import Detector
from widearea.settings import Detect
from widearea.video.frame import Frame, Size, fitted

LONG_SIDES = (320, 448, 640, 896, 1280, 1920, 2560)  # few, since each is compiled separately
USUAL_LONG_SIDE = 640
SURVEY_LONG_SIDE = 1280  # or half the picture's, if that is more
WORTH_A_SURVEY = 1.25  # a picture only this much larger than usual shows hardly anyone new
THUMBNAIL_LONG_SIDE = 240
CONFIDENT = 0.5
STRAYS = 3
CHANGE = 14  # grey levels in the thumbnail, where sensor noise has averaged out
CHANGED_PIXELS = 2


class Watcher:
    """Runs a detector over one chunk, on pictures as small as the people in them allow."""

    def __init__(self, detector: Detector, settings: Detect, size: Size) -> None:
        self._detect, self._adaptive = detector.start(), detector.adaptive
        self._settings, self._size = settings, size
        self._survey_side = min(max(size), max(SURVEY_LONG_SIDE, max(size) / 2))
        if self._survey_side < WORTH_A_SURVEY * USUAL_LONG_SIDE:
            self._survey_side = USUAL_LONG_SIDE
        self.first_sizes = sorted({fitted(size, side) for side in (self._survey_side, USUAL_LONG_SIDE)}, reverse=True)
        self._surveyed = -np.inf
        self._heights: deque[tuple[float, float]] = deque()  # (time, height of the smallest confident detection)
        self._thumbnail: np.ndarray | None = None
        self._boxes = np.empty((0, 5))
        self.shift = np.zeros(2)  # pixels by which the background moved between the last two looks

    def look(self, frame: Frame, anyone_in_view: bool) -> np.ndarray | None:
        """The frame's detections, or None if it is as empty as the last one that was looked at."""
        thumbnail = frame.scaled(fitted(self._size, THUMBNAIL_LONG_SIDE), "gray")
        survey = frame.time - self._surveyed >= self._settings.survey_interval
        if self._thumbnail is not None:
            still = np.count_nonzero(cv2.absdiff(thumbnail, self._thumbnail) > CHANGE) < CHANGED_PIXELS
            if self._adaptive and still and not survey and not anyone_in_view:
                return None
            scale = self._size[0] / thumbnail.shape[1]
            self.shift = scale * scene_shift(self._thumbnail, thumbnail, self._boxes[:, :4] / scale)
        self._thumbnail = thumbnail
        if survey:
            self._surveyed = frame.time
        size = fitted(self._size, self._survey_side if survey else self._long_side(frame.time))
        picture = frame.scaled(size) if self._adaptive and size != self._size else frame.picture
        self._boxes = self._detect(picture, frame.time)
        self._boxes[:, :4] *= np.tile(np.divide(self._size, picture.shape[1::-1]), 2)
        whole = self._boxes[(self._boxes[:, 4] >= CONFIDENT) & (self._boxes[:, 3] > 1.5 * self._boxes[:, 2])]
        if len(whole):
            self._heights += [(frame.time, whole[:, 3].min())] * (1 + STRAYS * survey)
        return self._boxes

    def _long_side(self, time: float) -> float:
        while self._heights and self._heights[0][0] < time - 1.5 * self._settings.survey_interval:
            self._heights.popleft()
        if not self._heights:
            return USUAL_LONG_SIDE
        # A lone small box is a stray. A survey counts for more, since it alone can find those too small to see.
        heights = sorted(height for _, height in self._heights)
        smallest = heights[min(STRAYS, len(heights) - 1)]
        needed, ample = (
            max(self._size) * pixels / smallest
            for pixels in (self._settings.min_person_pixels, self._settings.ample_person_pixels)
        )
        wanted = max(needed, min(ample, USUAL_LONG_SIDE))
        return min([side for side in LONG_SIDES if side >= wanted] + [self._survey_side])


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


def next_interval(speeds: np.ndarray, settings: Detect) -> float:
    """Seconds until the next detection, from the speeds of those in view in body heights a second."""
    rate = speeds.max() / settings.step if len(speeds) else settings.max_rate / 2
    return 1 / min(max(rate, settings.min_rate), settings.max_rate)
