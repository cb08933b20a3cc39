"""A cautious SORT: it cuts a tube wherever the match is in doubt, since the linker can rejoin but never unmix."""

import itertools
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from lap import lapjv

from widearea.settings import Sort
from widearea.tracking.kalman import BoxFilter, innovations, motion_over, to_measurement
from widearea.tracking.shake import Shake

WEAK_COST = 4.0  # a tube prefers a confident detection to a weak one
YOUNG_COST = 3.0  # a detection prefers an established tube to one that has only just begun
HANDICAP_ALLOWANCE = 6.0
UNRIVALLED = 50.0
_motion_over = lru_cache(maxsize=64)(motion_over)


@dataclass
class Tube:
    id: int
    filter: BoxFilter
    seen: float
    hits: int = 1


class Tracker:
    def __init__(self, settings: Sort) -> None:
        self._settings = settings
        self._ids = itertools.count(1)
        self._time = 0.0
        self._shake = Shake()
        self.tubes: list[Tube] = []
        self.pan = np.zeros(2)  # how far the camera's own motion has moved the scene, in pixels

    def update(self, detections: np.ndarray, time: float, shift: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        """Each detection's tube, and the margin by which it belongs there. A leftover gets an id of its own.

        `shift` is the camera's motion since the last update. Without pictures to show it, the boxes must.
        """
        self._predict(time)
        measurements, confident = to_measurement(detections), detections[:, 4] >= self._settings.start_score
        self.pan = self.pan + (self._shake.expected if shift is None else shift)
        measurements[:, :2] -= self.pan
        ids, margins = np.zeros(len(detections), int), np.full(len(detections), UNRIVALLED)
        for index, column, margin in self._match(measurements, confident, shift is None):
            tube = self.tubes[index]
            tube.filter.update(measurements[column], 1.0 if confident[column] else 1.5)
            tube.seen, tube.hits = time, tube.hits + 1
            if margin < self._settings.min_margin:
                tube.id = next(self._ids)
            ids[column], margins[column] = tube.id, margin
        for column in np.flatnonzero(ids == 0).tolist():
            ids[column] = next(self._ids)
            if confident[column]:
                self.tubes.append(Tube(int(ids[column]), BoxFilter(measurements[column]), time))
        return ids, margins

    def speeds(self) -> np.ndarray:
        """Body heights a second; infinite for a new tube, whose speed is not yet known."""
        current = [tube for tube in self.tubes if tube.seen == self._time]
        return np.array(
            [np.hypot(*tube.filter.state[4:6]) / tube.filter.scale[0] if tube.hits > 1 else np.inf for tube in current]
        )

    def _predict(self, time: float) -> None:
        # A slow camera leaves longer gaps, so a tube that was seen in the last picture gets more time.
        longest = self._settings.max_gap
        self.tubes = [
            tube for tube in self.tubes if time - tube.seen <= (longest + 1.5 if tube.seen == self._time else longest)
        ]
        motion = _motion_over(round(time - self._time, 4))
        for tube in self.tubes:
            tube.filter.predict(*motion)
        self._time = time

    def _match(self, measurements: np.ndarray, confident: np.ndarray, find_shift: bool) -> list[tuple[int, int, float]]:
        if not self.tubes or not len(measurements):
            return []
        residuals, variances, measured = innovations([tube.filter for tube in self.tubes], measurements)
        young = np.array([tube.hits == 1 for tube in self.tubes])
        handicaps = (YOUNG_COST * young - np.log(measured).sum(axis=1))[:, None] + WEAK_COST * ~confident
        gains, rows, columns = self._assign(residuals, variances + np.r_[self._shake.variance, 0, 0], handicaps)
        settled = ~young[rows] & find_shift
        if (jolt := self._shake.update(residuals[rows, columns, :2][settled], variances[rows[settled], :2])).any():
            self.pan = self.pan + jolt
            measurements[:, :2] -= jolt
            residuals[..., :2] -= jolt
            gains, rows, columns = self._assign(residuals, variances, handicaps)
        return list(zip(rows.tolist(), columns.tolist(), _margins(gains, rows, columns).tolist(), strict=True))

    def _assign(self, residuals: np.ndarray, variances: np.ndarray, handicaps: np.ndarray) -> tuple[np.ndarray, ...]:
        """The best assignment within the Mahalanobis gate: every pair's gain, and the chosen rows and columns."""
        distances, gate = (residuals**2 / variances[:, None]).sum(axis=-1), self._settings.gate
        gains = np.where(distances <= gate, np.maximum(gate + HANDICAP_ALLOWANCE - distances - handicaps, 0), 0)
        columns = lapjv(-gains, extend_cost=True)[1]
        rows = np.flatnonzero((columns >= 0) & (gains[np.arange(len(gains)), columns] > 0))
        return gains, rows, columns[rows]


def _margins(gains: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """For each match, the least that is lost by giving its detection to another tube, which may hand over its own."""
    own = gains[rows, columns]
    held, returned = np.zeros(len(gains)), np.zeros((len(gains), len(rows)))
    held[rows] = own
    returned[rows] = gains[np.ix_(rows, columns)].T
    losses = np.where(gains[:, columns] > 0, own + held[:, None] - gains[:, columns] - returned, UNRIVALLED)
    losses[rows, np.arange(len(rows))] = UNRIVALLED
    return losses.min(axis=0, initial=UNRIVALLED)
