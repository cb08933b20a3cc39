"""Cutting the chosen crops out of passing frames, and embedding them in the background."""

from collections import deque
from concurrent.futures import Executor, Future

import cv2
import numpy as np

from widearea.reid.encoder import Encoder
from widearea.video.frame import Frame, fitted, jpeg

STORED_LONG_SIDE = 192
BACKLOG = 32  # frames whose crops may wait for the encoder


class Gallery:
    """One chunk's crops, keyed by (frame, tube)."""

    def __init__(self, encoder: Encoder, pool: Executor, keep_pictures: bool) -> None:
        self._encoder, self._pool, self._keep_pictures = encoder, pool, keep_pictures
        self._recent: deque[Frame] = deque(maxlen=encoder.clip_length)
        self._paths: dict[int, deque[np.ndarray]] = {}  # by tube: rows of frame and box
        self._batches: list[Future[np.ndarray]] = []
        self.keys: list[tuple[int, int]] = []
        self.pictures: list[bytes] = []

    def see(self, frame: Frame) -> None:
        self._recent.append(frame)

    def note(self, number: int, tubes: np.ndarray, boxes: np.ndarray) -> None:
        """Remember where the tubes were in this frame, so that clips can follow them."""
        if self._encoder.clip_length > 1:
            for tube, box in zip(tubes.tolist(), boxes, strict=True):
                self._paths.setdefault(tube, deque(maxlen=self._encoder.clip_length)).append(np.r_[number, box[:4]])

    def take(self, tubes: np.ndarray, boxes: np.ndarray) -> None:
        """Embed these detections of the frame last seen."""
        clips = [self._clip(tube, box) for tube, box in zip(tubes.tolist(), boxes, strict=True)]
        if not clips:
            return
        self.keys += [(self._recent[-1].number, tube) for tube in tubes.tolist()]
        if self._keep_pictures:
            self.pictures += [jpeg(_thumbnail(clip[-1])) for clip in clips]
        if len(self._batches) >= BACKLOG:
            self._batches[-BACKLOG].result()
        self._batches.append(self._pool.submit(self._encoder.embed, clips))

    def embeddings(self) -> np.ndarray:
        return np.concatenate([batch.result() for batch in self._batches] or [np.empty((0, 1))])

    def _clip(self, tube: int, box: np.ndarray) -> list[np.ndarray]:
        if tube not in self._paths:
            return [self._recent[-1].crop(box)]
        numbers, *sides = np.array(self._paths[tube]).T
        frames = [frame for frame in self._recent if frame.number >= numbers[0]]
        return [frame.crop(np.array([np.interp(frame.number, numbers, side) for side in sides])) for frame in frames]


def _thumbnail(crop: np.ndarray) -> np.ndarray:
    return cv2.resize(crop, fitted((crop.shape[1], crop.shape[0]), STORED_LONG_SIDE), interpolation=cv2.INTER_AREA)
