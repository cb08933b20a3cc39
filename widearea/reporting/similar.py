"""Tracks that look alike, but were left as different people."""

import numpy as np
import polars as pl

from widearea.reid.encoder import distance

BLOCK = 256
NEIGHBOURS = 500  # tracks compared on each side in time, which keeps the work linear
PER_TRACK = 3


def similar_tracks(appearances: pl.DataFrame, emax: float) -> pl.DataFrame:
    """track, other and distance: the nearest within `emax` that one camera did not see beside it."""
    ordered = appearances.sort("start")
    names = "track", "person", "start", "end", "embedding"
    track, person, start, end, vectors = (ordered[name].to_numpy() for name in names)
    camera, has_looks = ordered["camera"].rank("dense").to_numpy(), np.linalg.norm(vectors, axis=1) > 0
    tables = [pl.DataFrame(schema={"track": pl.Int64, "other": pl.Int64, "distance": pl.Float64})]
    for first in range(0, len(track), BLOCK):
        own, near = slice(first, first + BLOCK), slice(max(first - NEIGHBOURS, 0), first + BLOCK + NEIGHBOURS)
        beside = (camera[own, None] == camera[near]) & (start[own, None] <= end[near]) & (end[own, None] >= start[near])
        possible = ~beside & (person[own, None] != person[near]) & has_looks[own, None] & has_looks[near]
        distances = np.where(possible, distance(vectors[own] @ vectors[near].T), np.inf)
        nearest = np.argpartition(distances, min(PER_TRACK, distances.shape[1]) - 1)[:, :PER_TRACK]
        columns = {
            "track": track[own].repeat(nearest.shape[1]),
            "other": track[near][nearest].ravel(),
            "distance": np.take_along_axis(distances, nearest, axis=1).ravel(),
        }
        tables.append(pl.DataFrame(columns, schema=tables[0].schema))
    return pl.concat(tables).filter(pl.col("distance") <= emax)
