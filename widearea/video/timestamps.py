"""From the timestamps in a file, however untidy, to the order, time and number of each picture."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

REORDERING = 32  # more pictures than any codec holds back


def running_median(values: np.ndarray, reach: int) -> np.ndarray:
    return np.median(sliding_window_view(np.pad(values, reach, mode="reflect"), 2 * reach + 1), axis=1)


def typical_step(stamps: np.ndarray, default: float) -> float:
    steps = np.diff(np.unique(stamps))
    return float(np.median(steps)) if len(steps) else default


def display_order(stamps: np.ndarray, keyframe: np.ndarray, period: float) -> tuple[np.ndarray, np.ndarray]:
    """For packets in decoding order: each one's rank in display order, and each rank's seconds from the first.

    A lone wild timestamp is ignored. Where the clock jumps back, time goes on from where it was.
    """
    local = running_median(stamps, 3)
    stamps = np.where(np.abs(stamps - local) > REORDERING * period, local, stamps)
    step = np.diff(stamps)
    restarts = (step < -REORDERING * period) | ((step < 0) & keyframe[1:])
    stretch = np.r_[0, np.cumsum(restarts)]
    shown = np.lexsort((stamps, stretch))
    steps = np.diff(stamps[shown])
    steps[(steps <= 0) | (np.diff(stretch[shown]) > 0)] = period
    return np.argsort(shown), np.r_[0.0, np.cumsum(steps)]


def picture_numbers(seconds: np.ndarray) -> np.ndarray:
    """Numbers from 0 that skip the pictures missing from a steady rate. An unsteady rate misses none."""
    steps = np.diff(seconds)
    if len(steps) < 3:
        return np.arange(len(seconds))
    usual = running_median(steps, 10)
    ratio = steps / usual
    off_beat = (np.abs(ratio - np.round(ratio)) > 0.2) & (ratio < 5)
    steady = np.convolve(off_beat, np.ones(21))[10:-10] <= 1
    period = np.mean(steps[np.abs(ratio - 1) < 0.2]) if steady.any() else np.nan  # finer than the clock's ticks
    ratio = np.where(np.abs(usual / period - 1) < 0.05, steps / period, ratio)
    return np.r_[0, np.cumsum(np.where(steady & ~off_beat, np.maximum(np.round(ratio), 1), 1))].astype(np.int64)
