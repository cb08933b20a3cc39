"""How closely to look: at which scale, where, how often, and whether anything has changed at all."""

from collections import deque

import numpy as np

from widearea.detection.changes import changed_pixels, scene_shift
from widearea.detection.detector import CONFIDENT, Detector
from widearea.detection.patches import active_patches, detect_in_patches
from widearea.detection.places import Places
from widearea.settings import Detect
from widearea.video.frame import Frame, Size, fitted

LONG_SIDES = (320, 448, 640, 896, 1280, 1920, 2560)  # few, since each is compiled separately
USUAL_LONG_SIDE = 640
SURVEY_LONG_SIDE = 1280  # or half the picture's, if that is more
WORTH_A_SURVEY = 1.25  # a picture only this much larger than usual shows hardly anyone new
THUMBNAIL_LONG_SIDE = 240
STRAYS = 3
CHANGED_PIXELS = 2


class Watcher:
    """Runs a detector over one chunk, on pictures as small as the people in them allow."""

    def __init__(self, detector: Detector, settings: Detect, size: Size) -> None:
        self._detector, self._detect = detector, detector.start()
        self._settings, self._size = settings, size
        self._survey_side = min(max(size), max(SURVEY_LONG_SIDE, max(size) / 2))
        if self._survey_side < WORTH_A_SURVEY * USUAL_LONG_SIDE:
            self._survey_side = USUAL_LONG_SIDE
        self._surveyed = -np.inf
        self._heights: deque[tuple[float, float]] = deque()  # (time, height of the smallest confident detection)
        self._thumbnail: np.ndarray | None = None
        self._boxes = np.empty((0, 5))
        self._places = Places(size, settings.survey_interval)
        self.shift = np.zeros(2)  # pixels by which the background moved between the last two looks

    def look(self, frame: Frame, anyone_in_view: bool) -> np.ndarray | None:
        """The frame's detections, or None if it is as empty as the last one that was looked at."""
        thumbnail = frame.scaled(fitted(self._size, THUMBNAIL_LONG_SIDE), "gray")
        survey = frame.time - self._surveyed >= self._settings.survey_interval
        changed = np.ones(thumbnail.shape, bool)
        if self._thumbnail is not None:
            changed = changed_pixels(self._thumbnail, thumbnail)
            still = np.count_nonzero(changed) < CHANGED_PIXELS
            if self._detector.adaptive and still and not survey and not anyone_in_view:
                return None
            scale = self._size[0] / thumbnail.shape[1]
            self.shift = scale * scene_shift(self._thumbnail, thumbnail, self._boxes[:, :4] / scale)
        self._thumbnail = thumbnail
        if survey:
            self._surveyed = frame.time
        self._boxes = self._detected(frame, changed, survey)
        self._places.update(self._boxes, changed, frame.time)
        whole = self._boxes[(self._boxes[:, 4] >= CONFIDENT) & (self._boxes[:, 3] > 1.5 * self._boxes[:, 2])]
        if len(whole):
            self._heights += [(frame.time, whole[:, 3].min())] * (1 + STRAYS * survey)
        return self._boxes

    def _detected(self, frame: Frame, changed: np.ndarray, survey: bool) -> np.ndarray:
        size = fitted(self._size, self._survey_side if survey else self._long_side(frame.time))
        picture = frame.scaled(size) if self._detector.adaptive and size != self._size else frame.picture
        enlargement = np.tile(np.divide(self._size, picture.shape[1::-1]), 2)
        if self._detector.takes_patches and not survey:
            patches = active_patches(changed, self._places.boxes / enlargement, size)
            boxes = detect_in_patches(lambda sheet: self._detect(sheet, frame.time), picture, patches)
        else:
            boxes = self._detect(picture, frame.time)
        boxes[:, :4] *= enlargement
        return boxes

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


def next_interval(speeds: np.ndarray, settings: Detect) -> float:
    """Seconds until the next detection, from the speeds of those in view in body heights a second."""
    rate = speeds.max() / settings.step if len(speeds) else settings.max_rate / 2
    return 1 / min(max(rate, settings.min_rate), settings.max_rate)
