"""SORT's motion model: the state (u, v, s, r, du, dv, ds) is a box's centre, area and aspect ratio, and their rates.

Time is in seconds and noise is relative to the box, so the model fits any frame rate and picture size.
"""

import cv2
import numpy as np

MEASURED = np.eye(4, 7)
# Standard deviations: of u and v in body heights, of s and r as shares of themselves.
MEASUREMENT_NOISE = np.array([0.04, 0.04, 0.16, 0.16])
FIRST_SPEED = np.array([0.8, 0.35, 0.3])
ACCELERATION = np.array([0.45, 0.25, 0.25])  # per square root of a second
DRIFT = np.array([0.03, 0.04, 0.2, 0.3])


def to_measurement(boxes: np.ndarray) -> np.ndarray:
    left, top, width, height = boxes[:, :4].T
    return np.c_[left + width / 2, top + height / 2, width * height, width / height]


class BoxFilter:
    def __init__(self, measurement: np.ndarray) -> None:
        self._filter = cv2.KalmanFilter(7, 4, 0, cv2.CV_64F)
        self._filter.measurementMatrix = MEASURED
        self._filter.statePost = np.r_[measurement, 0, 0, 0][:, None]
        self._rescale()
        self._filter.errorCovPost = np.diag(np.r_[MEASUREMENT_NOISE * self.scale, FIRST_SPEED * self.scale[:3]] ** 2)

    @property
    def state(self) -> np.ndarray:
        return self._filter.statePost[:, 0]

    @property
    def covariance(self) -> np.ndarray:
        return self._filter.errorCovPost

    def predict(self, transition: np.ndarray, process_noise: np.ndarray) -> None:
        state, scale = self.state, self.scale[[0, 1, 2, 3, 0, 1, 2]]
        if state[2] + transition[2, 6] * state[6] <= 0.3 * state[2]:
            self._filter.statePost = np.r_[state[:6], 0][:, None]
        self._filter.transitionMatrix = transition
        self._filter.processNoiseCov = process_noise * scale * scale[:, None]
        self._filter.predict()

    def update(self, measurement: np.ndarray, doubt: float) -> None:
        """`doubt` multiplies the measurement noise."""
        self._filter.measurementNoiseCov = np.diag((doubt * MEASUREMENT_NOISE * self.scale) ** 2)
        self._filter.correct(measurement[:, None])
        self._rescale()

    def _rescale(self) -> None:
        size, aspect = max(self.state[2], 1.0), max(self.state[3], 0.05)
        height = (size / aspect) ** 0.5
        self.scale = np.array([height, height, size, aspect])


def motion_over(seconds: float) -> tuple[np.ndarray, np.ndarray]:
    """The transition matrix, and the process noise for a box of unit scale."""
    transition, noise = np.eye(7), np.diag(np.r_[DRIFT**2 * seconds, 0, 0, 0])
    for position, rate in enumerate(range(4, 7)):
        transition[position, rate] = seconds
        integrals = np.array([[seconds**3 / 3, seconds**2 / 2], [seconds**2 / 2, seconds]])
        noise[np.ix_([position, rate], [position, rate])] += ACCELERATION[position] ** 2 * integrals
    return transition, noise


def innovations(filters: list[BoxFilter], measurements: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Residuals (filters by measurements by 4), each filter's variances, and the share of them that is measurement.

    The model couples no two measured values, so these variances are the whole innovation covariance.
    """
    states = np.array([box.state[:4] for box in filters])
    noise = (MEASUREMENT_NOISE * np.array([box.scale for box in filters])) ** 2
    variances = np.array([box.covariance.diagonal()[:4] for box in filters]) + noise
    residuals = measurements - states[:, None]
    # Area and aspect ratio err by factors: half the size is as far off as twice the size.
    expected = np.maximum(states[:, None, 2:], 1e-3)
    residuals[..., 2:] = expected * np.log(measurements[:, 2:] / expected)
    return residuals, variances, noise / variances
