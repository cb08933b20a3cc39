"""Choosing the detections whose appearance is worth an encoder's time."""

from dataclasses import dataclass

import numpy as np

from widearea.boxes import area, intersection
from widearea.settings import Reid
from widearea.video.frame import Size

FULL_WIDTH = 0.35  # of a standing person's height
FIRST_INTERVAL = 0.1  # as a share of the regular interval; it doubles with each crop
CONTACT = 0.3  # share of a box
BARELY_VISIBLE = 0.35


def visible_shares(boxes: np.ndarray, size: Size) -> tuple[np.ndarray, np.ndarray]:
    """The share of each person that is neither behind another nor out of the picture, and whether they touch one."""
    shared = intersection(boxes[:, None], boxes) / area(boxes)[:, None] * np.minimum(boxes[:, 4] / 0.4, 1)
    np.fill_diagonal(shared, 0)
    bottoms = boxes[:, 1] + boxes[:, 3]
    in_front = bottoms > (bottoms - 0.03 * boxes[:, 3])[:, None]  # lower in the picture is nearer
    visible = np.prod(1 - shared * np.where(in_front, 1, 0.2), axis=1)
    aspect, edge = boxes[:, 2] / boxes[:, 3], 0.01 * max(size)
    at_side = (boxes[:, 0] < edge) | (boxes[:, 0] + boxes[:, 2] > size[0] - edge)
    at_end = (boxes[:, 1] < edge) | (bottoms > size[1] - edge)
    visible *= np.where(at_side, np.minimum(aspect / FULL_WIDTH, 1), 1)
    visible *= np.where(at_end, np.minimum(1.5 * FULL_WIDTH / aspect, 1), 1)
    return visible, shared.max(axis=1, initial=0) > CONTACT


@dataclass
class _History:
    began: float
    last: float = -np.inf  # the time of the latest crop
    taken: int = 0  # good crops since the tube began or last touched another
    best: float = 0.0
    touching: bool = False


class CropChooser:
    """Crops often when a tube begins or has touched another, where its identity is in doubt, and then seldom."""

    def __init__(self, settings: Reid, every_detection: bool) -> None:
        self._settings, self._every_detection = settings, every_detection
        self._tubes: dict[int, _History] = {}

    def choose(
        self, tubes: np.ndarray, scores: np.ndarray, visible: np.ndarray, touching: np.ndarray, time: float
    ) -> list[bool]:
        return [
            self._wants(self._tubes.setdefault(tube, _History(time)), share * min(score / 0.5, 1), touches, time)
            for tube, score, share, touches in zip(tubes.tolist(), scores, visible, touching, strict=True)
        ]

    def _wants(self, tube: _History, quality: float, touching: bool, time: float) -> bool:
        if time == tube.began or self._every_detection:  # most false detections never get a second
            return self._every_detection
        if touching != tube.touching:  # a crop just before and just after shows whether the tube came through
            tube.taken, tube.touching = min(tube.taken, 2 if touching else 1), touching
        interval = self._settings.interval
        if quality >= self._settings.min_visible:
            wait = min(FIRST_INTERVAL * 2**tube.taken, 1) * interval
            wanted = time - tube.last >= wait or quality > tube.best + 0.2
            tube.taken = min(tube.taken + wanted, 2 if touching else 8)
        else:
            wanted = quality >= BARELY_VISIBLE and time - tube.last >= interval / 2
        if wanted:
            tube.last, tube.best = time, max(tube.best, quality)
        return bool(wanted)
