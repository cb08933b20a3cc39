"""The tracks of all cameras, as stage 3 sees them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from widearea.reid.encoder import distance, unit

SAMPLE = 400  # tracks per camera from which its mean embedding is taken
LARGEST_DEFAULT_EMAX = 1.15  # centred strangers lie around the root of 2 apart, whatever the encoder
SHRINKAGE = 10.0  # with this many distinct people, half of the mean is subtracted


@dataclass(frozen=True)
class NetworkTracks:
    """One row per track, in order of start. Times are on the shared clock."""

    cameras: list[str]
    camera: np.ndarray  # index into `cameras`
    start: np.ndarray
    end: np.ndarray
    entry: np.ndarray  # x and y of the feet, and body height, in pixels
    exit: np.ndarray
    vectors: np.ndarray  # unit length, or zero without any crop
    weights: np.ndarray  # the clear crops that each vector is worth
    centres: np.ndarray | None = None  # by camera: what `normalised` subtracted

    def __len__(self) -> int:
        return len(self.start)

    @cached_property
    def by_camera(self) -> list[np.ndarray]:
        counts = np.bincount(self.camera, minlength=len(self.cameras))
        return np.split(np.argsort(self.camera, kind="stable"), np.cumsum(counts))[:-1]


def normalised(tracks: NetworkTracks, emax: float) -> tuple[NetworkTracks, float]:
    """Subtract what all of a camera's embeddings share. Returns also what the gate `emax` becomes."""
    vectors, lengths = tracks.vectors.copy(), [np.empty(0)]
    centres = np.zeros((len(tracks.cameras), vectors.shape[1]), np.float32)
    for camera, rows in enumerate(tracks.by_camera):
        rows = rows[tracks.weights[rows] > 0]
        centres[camera] = centre_of(vectors[rows], emax)
        centred = vectors[rows] - centres[camera]
        lengths.append(np.linalg.norm(centred, axis=1))
        vectors[rows] = unit(centred)
    stretch = 1 / max(float(every.mean()), 0.1) if len(every := np.concatenate(lengths)) else 1.0
    return replace(tracks, vectors=vectors, centres=centres), min(emax * stretch, max(emax, LARGEST_DEFAULT_EMAX))


def centre_of(vectors: np.ndarray, emax: float) -> np.ndarray:
    """With few people the mean is those people, so it is taken over distinct ones, and shrunk by their number."""
    if not len(vectors):
        return np.zeros(vectors.shape[1], np.float32)
    people = _distinct(vectors[:: -(-len(vectors) // SAMPLE)], 0.8 * emax)
    return people.mean(axis=0) * (len(people) - 1) / (len(people) - 1 + SHRINKAGE)


def _distinct(vectors: np.ndarray, radius: float) -> np.ndarray:
    """The mean of each group of vectors that lie within `radius` of the group's first."""
    alike = distance(vectors @ vectors.T) <= radius
    free, means = np.ones(len(vectors), bool), []
    for index in range(len(vectors)):
        if free[index]:
            means.append(vectors[alike[index] & free].mean(axis=0))
            free &= ~alike[index]
    return unit(np.array(means))
