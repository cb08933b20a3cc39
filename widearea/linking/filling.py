"""A box for every frame of every track: interpolated between detections, and smoothed."""

import numpy as np
import polars as pl

from widearea.boxes import BOX, centres
from widearea.linking.fragments import Fragments

SIZE_SMOOTHING = 2.0  # sizes change more slowly than positions, and are measured worse
COLUMNS = pl.Schema(
    {"frame": pl.Int64, "track": pl.Int64} | dict.fromkeys([*BOX, "score"], pl.Float32) | {"detected": pl.Boolean}
)


def as_detected(tracks: Fragments) -> pl.DataFrame:
    seen, rows = tracks.sightings, tracks.rows
    return _table(np.c_[seen.frame[rows], tracks.member, seen.boxes[rows], seen.score[rows], np.ones(len(rows))])


def filled(tracks: Fragments, fps: float, smoothing: float, frame_range: tuple[int, int]) -> pl.DataFrame:
    """A track also gets the frames up to halfway to the looks before and after it, where it was not found."""
    seen = tracks.sightings
    values = np.c_[centres(seen.boxes), seen.boxes[:, 2:]]
    looked, first_rows = np.unique(seen.frame, return_index=True)
    pieces = [np.empty((0, len(COLUMNS)))]
    for track, rows in enumerate(np.split(tracks.in_turn, np.cumsum(tracks.sizes))[:-1]):
        known = seen.frame[rows]
        lead, trail = (np.minimum(seen.step[rows[[0, -1]]], 0.5) * fps / 2 - 0.01).astype(int)
        frames = np.arange(max(known[0] - lead, frame_range[0]), min(known[-1] + trail, frame_range[1]) + 1)
        path = values[rows]
        if smoothing:
            weights, times = seen.trust[rows] ** 2, seen.time[rows]
            place = _local_lines(times, path[:, :2], weights, smoothing)
            path = np.c_[place, np.maximum(_local_lines(times, path[:, 2:], weights, SIZE_SMOOTHING * smoothing), 1)]
        x, y, width, height, score = (np.interp(frames, known, column) for column in [*path.T, seen.score[rows]])
        near = slice(seen.look[rows[0]], seen.look[rows[-1]] + 1)
        pan_x, pan_y = (np.interp(frames, looked[near], column) for column in seen.pan[first_rows[near]].T)
        box = x + pan_x - width / 2, y + pan_y - height / 2, width, height
        detected = np.zeros(len(frames))
        detected[known - frames[0]] = 1
        pieces.append(np.column_stack([frames, np.full(len(frames), track), *box, score, detected]))
    return _table(np.concatenate(pieces))


def _local_lines(times: np.ndarray, values: np.ndarray, weights: np.ndarray, sigma: float) -> np.ndarray:
    """Each value replaced by a straight line through its neighbours, weighted by a Gaussian in time."""
    index = np.arange(len(times))
    reach = int((np.searchsorted(times, times + 2.5 * sigma) - index).max())
    near = index[:, None] + np.arange(-reach, reach + 1)
    exists, near = (near >= 0) & (near < len(times)), np.clip(near, 0, len(times) - 1)
    lag = (times[near] - times[:, None]) / sigma
    kernel = exists * weights[near] * np.exp(-0.5 * lag**2)
    s0, s1, s2 = ((kernel * lag**power).sum(axis=1, keepdims=True) for power in range(3))
    s2 += 0.02 * s0
    return np.einsum("ij,ijk->ik", kernel * (s2 - s1 * lag) / (s0 * s2 - s1**2), values[near])


def _table(rows: np.ndarray) -> pl.DataFrame:
    return pl.DataFrame(dict(zip(COLUMNS, rows.T, strict=True))).cast(COLUMNS)
