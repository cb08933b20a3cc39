"""A box for every frame of every track: interpolated between detections, and smoothed."""

import numpy as np
import polars as pl

from widearea.boxes import BOX, centres
from widearea.linking.fragments import Fragments
from widearea.linking.smoothing import smoothed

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
    for track, rows in enumerate(tracks.by_fragment):
        known = seen.frame[rows]
        lead, trail = (np.minimum(seen.step[rows[[0, -1]]], 0.5) * fps / 2 - 0.01).astype(int)
        frames = np.arange(max(known[0] - lead, frame_range[0]), min(known[-1] + trail, frame_range[1]) + 1)
        path = values[rows]
        if smoothing:
            path = smoothed(seen.time[rows], path, seen.trust[rows], seen.step[rows], smoothing)
        x, y, width, height, score = (np.interp(frames, known, column) for column in [*path.T, seen.score[rows]])
        near = slice(seen.look[rows[0]], seen.look[rows[-1]] + 1)
        pan_x, pan_y = (np.interp(frames, looked[near], column) for column in seen.pan[first_rows[near]].T)
        box = x + pan_x - width / 2, y + pan_y - height / 2, width, height
        detected = np.zeros(len(frames))
        detected[known - frames[0]] = 1
        pieces.append(np.column_stack([frames, np.full(len(frames), track), *box, score, detected]))
    return _table(np.concatenate(pieces))


def _table(rows: np.ndarray) -> pl.DataFrame:
    return pl.DataFrame(dict(zip(COLUMNS, rows.T, strict=True))).cast(COLUMNS)
