"""Camera motion that shows only in the boxes: every tube misses its prediction by the same amount."""

import numpy as np

MIN_TUBES = 3
FORGETTING = 0.1  # per update
MOMENTUM = 0.7
SIGNIFICANT = 1.5  # times what the tubes' own scatter would give


class Shake:
    def __init__(self) -> None:
        self.expected = np.zeros(2)  # the next shift in x and y, in pixels
        self.variance = np.zeros(2)  # of that shift; zero for a steady camera
        self._power, self._noise = np.zeros(2), np.zeros(2)

    def update(self, residuals: np.ndarray, variances: np.ndarray) -> np.ndarray:
        """The shift beyond `expected` that the matched tubes agree on, shrunk to nothing where it may be chance."""
        jolt = np.zeros(2)
        if len(residuals) >= MIN_TUBES:
            weights = 1 / variances / (1 + (residuals - np.median(residuals, axis=0)) ** 2 / variances)
            weights /= weights.sum(axis=0)
            common = (weights * residuals).sum(axis=0)
            noise = (weights**2 * (residuals - common) ** 2).sum(axis=0) * len(residuals) / (len(residuals) - 2)
            self._power += FORGETTING * (common**2 - self._power)
            self._noise += FORGETTING * (noise - self._noise)
            self.variance = np.maximum(self._power - SIGNIFICANT * self._noise, 0)
            jolt = common * self.variance / (self.variance + noise + 1e-9)
        self.expected = MOMENTUM * (self.expected + jolt)
        return jolt
