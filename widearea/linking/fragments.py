"""One camera's detections, and the pieces of path (tubes, tracklets, tracks) that they are grouped into."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from widearea.boxes import centres
from widearea.linking.pairs import group_sums, renumbered
from widearea.reid.encoder import unit

MEMORY = 1.0  # seconds over which a fragment's first or last motion is fitted
POSITION_NOISE = 0.05  # body heights, for a whole and confident detection
SPEED_PRIOR = np.array([0.6, 0.25])  # body heights a second, in x and y


def crop_weights(score: np.ndarray, visible: np.ndarray) -> np.ndarray:
    """What crops count for when they are pooled: 1 for a confident detection in full view."""
    return visible**2 * np.clip(score / 0.7, 0.1, 1)


def pooled(owners: np.ndarray, weights: np.ndarray, vectors: np.ndarray, count: int) -> np.ndarray:
    """Each owner's unit embedding. A half-hidden crop shows someone else too, so it yields to any clear one."""
    return unit(group_sums(owners, weights**2, vectors, count))


@dataclass(frozen=True)
class Sightings:
    """One camera's detections, in time order."""

    frame: np.ndarray
    time: np.ndarray
    boxes: np.ndarray  # with the camera's own motion taken out
    pan: np.ndarray  # what was taken out
    score: np.ndarray
    visible: np.ndarray
    margin: np.ndarray  # how sure SORT was that the detection continues its tube
    tube: np.ndarray
    crop_rows: np.ndarray  # the detections that have an embedding, in order
    crop_vectors: np.ndarray  # unit length
    longest_step: float  # seconds; looks that found nobody leave no trace, so a lone detection counts no more

    @cached_property
    def trust(self) -> np.ndarray:
        """From near 0 for a weak box of a hidden person, to 1."""
        return np.clip(self.score / 0.7, 0.1, 1) * (0.3 + 0.7 * self.visible)

    @cached_property
    def crop_weights(self) -> np.ndarray:
        return crop_weights(self.score[self.crop_rows], self.visible[self.crop_rows])

    @cached_property
    def look(self) -> np.ndarray:
        """Each detection's place among the frames that have any."""
        return np.unique(self.frame, return_inverse=True)[1]

    @cached_property
    def step(self) -> np.ndarray:
        """The seconds that each detection stands for."""
        times = np.unique(self.time)
        steps = np.diff(times) if len(times) > 1 else np.ones(1)
        return np.minimum(np.minimum(np.r_[steps[0], steps], np.r_[steps, steps[-1]]), self.longest_step)[self.look]


@dataclass(frozen=True)
class Motion:
    """Where each fragment is at one of its ends, by a weighted straight line through the nearby detections."""

    position: np.ndarray
    velocity: np.ndarray
    height: np.ndarray
    position_variance: np.ndarray  # in body heights
    velocity_variance: np.ndarray


class Fragments:
    """Groups of detections, numbered in order of their start. A label of -1 leaves a detection out."""

    def __init__(self, sightings: Sightings, labels: np.ndarray) -> None:
        self.sightings = sightings
        self.rows = np.flatnonzero(labels >= 0)
        self.member, first = renumbered(labels[self.rows])  # `member` is the fragment of each of `rows`
        self.labels = np.full(len(labels), -1)
        self.labels[self.rows] = self.member
        self.count = len(first)
        self.first = self.rows[first]
        self.last = np.zeros(self.count, int)
        np.maximum.at(self.last, self.member, self.rows)
        self.start, self.end = sightings.time[self.first], sightings.time[self.last]

    def relabelled(self, groups: np.ndarray) -> "Fragments":
        """Merge the fragments that share a group, and drop those in group -1."""
        return Fragments(self.sightings, np.r_[groups, -1][self.labels])

    def without(self, dropped: np.ndarray) -> "Fragments":
        return self.relabelled(np.where(dropped, -1, np.arange(self.count)))

    def total(self, values: np.ndarray) -> np.ndarray:
        """The sum, in each fragment, of one value per detection."""
        return np.bincount(self.member, values[self.rows], self.count)

    @cached_property
    def in_turn(self) -> np.ndarray:
        """The detections, fragment by fragment."""
        return self.rows[np.argsort(self.member, kind="stable")]

    @property
    def by_fragment(self) -> list[np.ndarray]:
        """Each fragment's detections, in time order."""
        return np.split(self.in_turn, np.cumsum(self.sizes))[:-1]

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.member, minlength=self.count)

    @cached_property
    def appearance(self) -> tuple[np.ndarray, np.ndarray]:
        """Each fragment's pooled unit embedding, and the number of clear crops that it is worth."""
        seen, groups = self.sightings, self.count + 1
        owners = self.labels[seen.crop_rows] + 1  # group 0 takes the crops that are left out
        vectors = pooled(owners, seen.crop_weights, seen.crop_vectors, groups)
        return vectors[1:], np.bincount(owners, seen.crop_weights, groups)[1:]

    @cached_property
    def entering(self) -> Motion:
        return self._motion(self.start)

    @cached_property
    def leaving(self) -> Motion:
        return self._motion(self.end)

    def _motion(self, when: np.ndarray) -> Motion:
        seen = self.sightings
        lag = seen.time - np.r_[when, 0][self.labels]
        # Detections closer than about 0.1 s share their errors, so they count as one.
        weight = seen.trust * np.minimum(seen.step / 0.1, 1) * np.exp(-(np.minimum(np.abs(lag) / MEMORY, 10) ** 2))
        s0, s1, s2 = (self.total(weight * lag**power)[:, None] for power in range(3))
        s2 = s2 + (POSITION_NOISE / SPEED_PRIOR) ** 2
        points = centres(seen.boxes).T
        y0, y1 = (np.column_stack([self.total(weight * lag**power * axis) for axis in points]) for power in range(2))
        determinant = s0 * s2 - s1**2
        return Motion(
            position=(s2 * y0 - s1 * y1) / determinant,
            velocity=(s0 * y1 - s1 * y0) / determinant,
            height=self.total(weight * seen.boxes[:, 3]) / s0[:, 0],
            position_variance=POSITION_NOISE**2 * s2 / determinant,
            velocity_variance=POSITION_NOISE**2 * s0 / determinant,
        )
