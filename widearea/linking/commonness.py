"""A dark coat resembles half the crowd and a striped one nobody, so the same cosine says more about the second."""

import numpy as np

from widearea.linking.network import NetworkTracks
from widearea.reid.encoder import distance

SAMPLE = 800  # tracks at most; each track's cohort is those of them in other cameras
ACQUAINTED = 5.2  # times the median cosine's size; one beyond that may be of the same person, and counts no more
SHRINKAGE = 80.0  # with a cohort of this size, half of what it shows is believed
BLOCK = 8192


class Commonness:
    """`spread` is how widely each track's cosines to other cameras' tracks scatter, where its camera's usual is 1."""

    def __init__(self, tracks: NetworkTracks) -> None:
        self.spread = np.ones(len(tracks), np.float32)
        known = np.flatnonzero(tracks.weights > 0.5)
        sample = known[:: len(known) // SAMPLE + 1]
        for camera, rows in enumerate(tracks.by_camera):
            rows, cohort = rows[tracks.weights[rows] > 0], tracks.vectors[sample[tracks.camera[sample] != camera]]
            if len(rows) and len(cohort):
                limit = ACQUAINTED * np.median(np.abs(tracks.vectors[rows[:SAMPLE]] @ cohort.T)) + 1e-6
                blocks = np.array_split(rows, len(rows) // BLOCK + 1)
                power = [np.minimum((tracks.vectors[own] @ cohort.T) ** 2, limit**2).mean(axis=1) for own in blocks]
                logs = np.log(np.concatenate(power) + 1e-9) / 2
                self.spread[rows] = np.exp((logs - np.median(logs)) * len(cohort) / (len(cohort) + SHRINKAGE))

    def discounted(self, distances: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """The distances of these pairs of tracks, had both been of usual commonness."""
        return distance((1 - distances**2 / 2) / np.sqrt(self.spread[first] * self.spread[second]))
