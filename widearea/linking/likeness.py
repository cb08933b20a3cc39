"""What a distance between embeddings says: the likelihood ratio of "one person" to "two strangers"."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

GRID = np.linspace(0, 2, 401)
PRIOR_PAIRS = 4.0  # the weight of the encoder's defaults against the footage
LOOKALIKES = 0.06  # the share of strangers in a wider tail
POOLED_SAME, POOLED_STRANGERS = (0.85, 0.8), (0.96, 1.0)  # what pooling many crops does to mean and deviation
DRESSED_ALIKE = 5e-3  # the share that, in one camera's view and light, is nearly as close as one person
CLONES = 2e-5  # the share that appearance cannot tell apart at all


@dataclass(frozen=True)
class Spread:
    mean: float
    deviation: float

    def density(self, distances: np.ndarray) -> np.ndarray:
        return np.exp(-0.5 * ((distances - self.mean) / self.deviation) ** 2) / self.deviation

    def scaled(self, mean: float, deviation: float) -> "Spread":
        return Spread(mean * self.mean, deviation * self.deviation)

    def updated(self, distances: np.ndarray, weights: np.ndarray | None = None) -> "Spread":
        """This prior, moved towards the samples as far as their number warrants."""
        weights = np.ones(len(distances)) if weights is None else weights
        total = weights.sum() + PRIOR_PAIRS
        mean = (weights @ distances + PRIOR_PAIRS * self.mean) / total
        squares = weights @ (distances - mean) ** 2 + PRIOR_PAIRS * (self.deviation**2 + (self.mean - mean) ** 2 / 4)
        return Spread(float(mean), max(float(np.sqrt(squares / total)), 0.01))


@dataclass(frozen=True)
class Likeness:
    same: Spread
    strangers: Spread
    one_camera: bool = True

    @classmethod
    def around(cls, emax: float) -> Self:
        """The default for an encoder that tells people apart at `emax`."""
        return cls(Spread(0.8 * emax, 0.17 * emax), Spread(1.25 * emax, 0.085 * emax))

    def with_strangers(self, distances: np.ndarray) -> Self:
        """Fit known strangers. The nearest few are left out: they are one person detected twice, or a switch."""
        if len(distances) >= 10:
            median = np.median(distances)
            distances = distances[distances > median - 5.5 * np.median(np.abs(distances - median)) - 1e-6]
        return replace(self, strangers=self.strangers.updated(distances))

    def with_same(self, distances: np.ndarray, weights: np.ndarray | None = None) -> Self:
        """Fit pairs of one person, who are taken to be nearer than strangers and no more uniform."""
        same = self.same.updated(distances, weights)
        mean = min(same.mean, self.strangers.mean - 2 * self.strangers.deviation)
        return replace(self, same=Spread(mean, max(same.deviation, min(self.strangers.deviation, 0.3 * same.mean))))

    def evidence(self, distances: np.ndarray, trust: np.ndarray | float = 0.995) -> np.ndarray:
        """The log likelihood ratio. With probability 1 - `trust`, the crops say nothing about the person."""
        return np.log(trust * self._ratio_at(distances) + 1 - trust)

    def pooled_evidence(
        self, distances: np.ndarray, first_weights: np.ndarray, second_weights: np.ndarray
    ) -> np.ndarray:
        """The evidence when this model is of single crops, and the embeddings are pooled from this many."""
        single = (1 / np.maximum(first_weights, 1) + 1 / np.maximum(second_weights, 1)) / 2
        ratio = self._ratio_at(distances) ** single * self._pooled._ratio_at(distances) ** (1 - single)
        trust = reliability(first_weights) * reliability(second_weights)
        return np.log(trust * ratio + 1 - trust)

    def gate(self, evidence: float) -> float:
        """The largest distance that still gives this much evidence."""
        return float(GRID[self._ratio >= np.exp(evidence)].max(initial=0))

    def _ratio_at(self, distances: np.ndarray) -> np.ndarray:
        return self._ratio[np.minimum((distances * 200 + 0.5).astype(np.int32), 400)]

    @cached_property
    def _pooled(self) -> "Likeness":
        return replace(self, same=self.same.scaled(*POOLED_SAME), strangers=self.strangers.scaled(*POOLED_STRANGERS))

    @cached_property
    def _ratio(self) -> np.ndarray:
        mean, deviation = self.strangers.mean, self.strangers.deviation
        near = np.minimum(GRID, mean)  # beyond either mean, the density is held, so nearer is never worse
        tail = Spread(mean - deviation, 1.7 * deviation)
        same = self.same.density(np.maximum(GRID, self.same.mean))
        strangers = (1 - LOOKALIKES) * self.strangers.density(near) + LOOKALIKES * tail.density(near)
        if self.one_camera:
            strangers += DRESSED_ALIKE * Spread(self.same.mean + self.same.deviation, self.same.deviation).density(near)
        return np.minimum.accumulate(same / (strangers + CLONES * same + 1e-300))


def reliability(weights: np.ndarray) -> np.ndarray:
    """The chance that an embedding pooled from this many clear crops shows the right person."""
    return np.where(weights > 0, 1 - 0.5 / (1 + weights) ** 3, 0)
