"""What the pipeline asks of a detector, and how one is chosen."""

import threading
import uuid
from collections.abc import Callable
from typing import Protocol

import numpy as np

from widearea.errors import InputError
from widearea.settings import Detect

# (BGR picture, seconds) -> one row of left, top, width, height, score (0 to 1) per person
Detecting = Callable[[np.ndarray, float], np.ndarray]
DetectorFunction = Callable[[np.ndarray], np.ndarray]
CONFIDENT = 0.5  # a score that is seldom of anything but a person


class Detector(Protocol):
    name: str
    fingerprint: str  # changes with its weights
    run_in: float  # seconds of footage that it wants to see before a chunk
    adaptive: bool  # whether pictures may be scaled down for it, and still ones skipped
    takes_patches: bool  # whether showing it only parts of a picture saves time

    def start(self) -> Detecting:
        """Fresh state for one chunk. Several chunks run at once, each in its own thread."""
        ...


class OwnDetector:
    """A user's function of a BGR picture. It sees whole pictures, one call at a time."""

    run_in = 0.0
    adaptive = takes_patches = False

    def __init__(self, function: DetectorFunction) -> None:
        self.name = getattr(function, "__name__", type(function).__name__)
        self.fingerprint = str(
            getattr(function, "fingerprint", uuid.uuid4())
        )  # unknown code is never taken as unchanged
        self._function, self._lock = function, threading.Lock()

    def start(self) -> Detecting:
        return self._detect

    def _detect(self, picture: np.ndarray, time: float) -> np.ndarray:
        with self._lock:
            rows = np.array(self._function(picture), float)
        if rows.size and (rows.ndim != 2 or rows.shape[1] != 5 or not np.isfinite(rows).all()):
            raise InputError(
                f"detector {self.name} returned {rows.shape}: return rows of left, top, width, height, score"
            )
        return rows.reshape(-1, 5)


def load_detector(settings: Detect, device: str) -> Detector:
    if settings.model.lower() == "background":
        from widearea.detection.background import BackgroundDetector

        return BackgroundDetector()
    from widearea.detection.yolo import YoloDetector

    return YoloDetector(settings, device)
