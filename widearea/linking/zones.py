"""The places where people enter and leave each camera."""

from dataclasses import dataclass

import numpy as np

from widearea.linking.network import NetworkTracks

RADIUS = 1.2  # body heights
MOST_PER_CAMERA = 8
SAMPLE = 600


@dataclass(frozen=True)
class Zones:
    camera: np.ndarray  # by zone
    point: np.ndarray  # by zone: x and y in pixels
    entry: np.ndarray  # by track: its zone
    exit: np.ndarray

    def nearest(self, camera: int, point: tuple[float, float]) -> int:
        own = np.flatnonzero(self.camera == camera)
        return int(own[np.argmin(np.hypot(*(self.point[own] - point).T))])


def find_zones(tracks: NetworkTracks) -> Zones:
    """The densest clusters of first and last positions. Every position belongs to the nearest one."""
    cameras: list[int] = []
    points, entry, exit = [], np.zeros(len(tracks), int), np.zeros(len(tracks), int)
    for camera, rows in enumerate(tracks.by_camera):
        ends = np.r_[tracks.entry[rows], tracks.exit[rows]]
        peaks = _peaks(ends[:: -(-len(ends) // SAMPLE)]) if len(rows) else np.zeros((1, 2))
        nearest = np.linalg.norm(ends[:, None, :2] - peaks, axis=-1).argmin(axis=1)
        entry[rows], exit[rows] = np.split(len(cameras) + nearest, 2)
        cameras += [camera] * len(peaks)
        points.append(peaks)
    return Zones(np.array(cameras), np.concatenate(points), entry, exit)


def _peaks(ends: np.ndarray) -> np.ndarray:
    apart = np.linalg.norm(ends[:, None, :2] - ends[:, :2], axis=-1) / np.maximum(ends[:, None, 2], ends[:, 2])
    free, peaks = np.ones(len(ends), bool), list[np.ndarray]()
    closeness = np.exp(-2 * (apart / RADIUS) ** 2)
    while free.any() and len(peaks) < MOST_PER_CAMERA:
        members = free & (apart[np.argmax(closeness @ free * free)] <= RADIUS)
        if peaks and members.sum() < 0.02 * len(ends):
            break
        peaks.append(ends[members, :2].mean(axis=0))
        free &= ~members
    return np.array(peaks)
