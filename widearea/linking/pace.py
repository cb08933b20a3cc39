"""A fast walker is fast in both cameras, and quick to get from one to the other."""

import numpy as np
import polars as pl

from widearea.linking.candidates import Arcs
from widearea.linking.network import NetworkTracks
from widearea.linking.zones import Zones

MIN_PEERS = 8  # tracks along the same path that a pace is compared with; with fewer, all of the camera's
MIN_WALK = 1.0  # body heights; a shorter track shows no pace
SHRINKAGE = 10.0  # links at which half of an observed correlation is believed
DAWDLERS = 0.15  # the share of people whose pace says nothing


def paces(tracks: NetworkTracks, zones: Zones) -> np.ndarray:
    """Each track's log speed, in robust standard deviations from others that take its path; NaN if unknown."""
    walked = 2 * np.hypot(*(tracks.exit - tracks.entry)[:, :2].T) / (tracks.exit[:, 2] + tracks.entry[:, 2])
    speed = np.log(np.where(walked >= MIN_WALK, walked, np.nan) / np.maximum(tracks.end - tracks.start, 1e-3))
    table = pl.DataFrame({"camera": tracks.camera, "entry": zones.entry, "exit": zones.exit, "speed": speed}).fill_nan(
        None
    )
    own, path = pl.col("speed"), ("entry", "exit")
    usual = (
        pl.when(own.count().over(path) >= MIN_PEERS)
        .then(own.median().over(path))
        .otherwise(own.median().over("camera"))
    )
    table = table.with_columns(own - usual)
    return table.select(own / (1.48 * own.abs().median().over("camera") + 0.01)).to_series().to_numpy()


def pace_evidence(tracks: NetworkTracks, pace: np.ndarray, arcs: Arcs, belief: np.ndarray) -> np.ndarray:
    """How much likelier each arc's two paces and log gap are when correlated, as the believed links are, than not."""
    cameras = len(tracks.cameras)
    pair = tracks.camera[arcs.tail] * cameras + tracks.camera[arcs.head]
    usable = (arcs.gap > 0) & (np.abs(pace[arcs.tail]) < 4) & (np.abs(pace[arcs.head]) < 4)
    usable = np.flatnonzero(usable & (np.bincount(pair, belief * usable, cameras**2)[pair] >= 3))
    pair, weight = pair[usable], belief[usable] ** 2
    total = np.bincount(pair, weight, cameras**2) + 1e-9

    def mean(values: np.ndarray) -> np.ndarray:
        return np.bincount(pair, weight * values, cameras**2) / total

    def standardised(values: np.ndarray) -> np.ndarray:
        values = values - mean(values)[pair]
        return values / np.sqrt(mean(np.minimum(values**2, 9 * mean(values**2)[pair])) + 1e-3)[pair]

    x, y, z = map(standardised, (pace[arcs.tail[usable]], pace[arcs.head[usable]], np.log1p(arcs.gap[usable])))
    clipped = [np.clip(values, -3, 3) for values in (x, y, z)]
    believed = total / (total + SHRINKAGE)
    xy, xz, yz = (
        np.clip(believed * mean(clipped[a] * clipped[b]), -0.9, 0.9)[pair] for a, b in ((0, 1), (0, 2), (1, 2))
    )
    determinant = np.maximum(1 + 2 * xy * xz * yz - xy**2 - xz**2 - yz**2, 0.02)
    squares = (1 - yz**2) * x**2 + (1 - xz**2) * y**2 + (1 - xy**2) * z**2
    products = (xz * yz - xy) * x * y + (xy * yz - xz) * x * z + (xy * xz - yz) * y * z
    log_ratio = -0.5 * (np.log(determinant) + (squares + 2 * products) / determinant - x**2 - y**2 - z**2)
    evidence = np.zeros(len(arcs.gap))
    evidence[usable] = np.log(DAWDLERS + (1 - DAWDLERS) * np.exp(np.minimum(log_ratio, 2.5)))
    return evidence
