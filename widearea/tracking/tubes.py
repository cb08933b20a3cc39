"""One chunk's table of detections, built frame by frame."""

import numpy as np
import polars as pl

from widearea.boxes import feet, inside
from widearea.reid.crops import CropChooser, visible_shares
from widearea.settings import Settings
from widearea.store import DETECTIONS
from widearea.tracking.sort import UNRIVALLED, Tracker
from widearea.video.frame import Size

SLOW_CAMERA = 1.5  # seconds between pictures, beyond which motion cannot follow anyone and appearance must


class TubeBuilder:
    """Frames before `first_frame` are the run-in: they warm the tracker up and leave no rows."""

    def __init__(
        self, settings: Settings, size: Size, ignore: list[np.ndarray], first_frame: int, period: float
    ) -> None:
        self.tracker = Tracker(settings.sort)
        self._chooser = CropChooser(settings.reid, every_detection=period > SLOW_CAMERA)
        self._uses_sort, self._singles = settings.sort.enabled, 0
        self._size, self._ignore, self._first_frame = size, ignore, first_frame
        self._rows: list[np.ndarray] = []

    def add(
        self, frame: int, time: float, detections: np.ndarray, shift: np.ndarray | None, tubes: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Track a frame's detections, unless `tubes` already has. Returns their tubes, boxes and which to crop."""
        kept = (detections[:, 2] > 0) & (detections[:, 3] > 0)
        for polygon in self._ignore:
            kept &= ~inside(np.clip(feet(detections), 0.5, np.subtract(self._size, 1.5)), polygon)
        detections = detections[kept].astype(np.float32).astype(float)  # as stored, so that a second pass crops alike
        followed = tubes is None
        if tubes is None:
            tubes, margins = self.tracker.update(detections, time, shift)
        else:
            tubes, margins = tubes[kept], np.full(len(detections), UNRIVALLED)
        if frame < self._first_frame or not len(detections):
            return tubes[:0], detections[:0], kept[:0]
        visible, touching = visible_shares(detections, self._size)
        cropped = np.array(self._chooser.choose(tubes, detections[:, 4], visible, touching, time))
        if followed and not self._uses_sort:  # SORT has only spaced the crops; stage 1 gets single detections
            tubes, self._singles = self._singles + np.arange(len(tubes)), self._singles + len(tubes)
        shared = np.tile([frame, time, *self.tracker.pan], (len(tubes), 1))
        self._rows.append(np.column_stack([shared[:, :2], tubes, detections, margins, visible, shared[:, 2:], cropped]))
        return tubes, detections, cropped

    def table(self) -> pl.DataFrame:
        rows = np.concatenate(self._rows) if self._rows else np.empty((0, len(DETECTIONS)))
        return pl.DataFrame(dict(zip(DETECTIONS, rows.T, strict=True))).cast(DETECTIONS)
