"""From the timestamps in a file, however untidy, to the order, time and number of each picture."""

import heapq

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

REORDERING = 16  # the most pictures that a decoder holds back


def running_rank(values: np.ndarray, rank: int, reach: int) -> np.ndarray:
    """scipy.ndimage.rank_filter, whose import would delay every run by a tenth of a second."""
    windows = sliding_window_view(np.pad(values, reach, mode="reflect"), 2 * reach + 1)
    return np.concatenate(
        [np.sort(block)[:, rank].copy() for block in np.array_split(windows, len(values) // 10_000 + 1)]
    )


def typical_step(stamps: np.ndarray, default: float) -> float:
    """The usual time from one picture to the next. Pictures that share a timestamp share its step."""
    new = np.flatnonzero(np.diff(stamps, prepend=np.nan) != 0)
    steps = np.diff(stamps[new]) / np.diff(new)
    return float(np.median(steps[steps > 0])) if (steps > 0).any() else default


def without_strays(stamps: np.ndarray, period: float) -> np.ndarray:
    """Replace each timestamp that lies far outside all those around it, as a flipped bit leaves it."""
    if len(stamps) <= REORDERING:
        return stamps
    lowest, highest = (running_rank(stamps, rank, REORDERING) for rank in (2, -3))
    stray = (stamps < lowest - 2 * REORDERING * period) | (stamps > highest + 2 * REORDERING * period)
    return np.where(stray, running_rank(stamps, 2, 2), stamps)


def display_order(stamps: np.ndarray, keyframe: np.ndarray) -> np.ndarray:
    """The packets' places in the order that a decoder shows them, even where the clock jumps back."""
    shown: list[int] = []
    held: list[tuple[float, int]] = []
    latest = -np.inf
    for place, (stamp, is_key) in enumerate(zip(stamps.tolist(), keyframe.tolist(), strict=True)):
        if is_key or stamp < latest:  # nothing decoded before this picture is shown after it
            shown += [own for _, own in sorted(held)]
            held, latest = [], -np.inf
        heapq.heappush(held, (stamp, place))
        if len(held) > REORDERING:
            latest, own = heapq.heappop(held)
            shown.append(own)
    return np.array(shown + [own for _, own in sorted(held)])


def elapsed(stamps: np.ndarray, period: float) -> np.ndarray:
    """Rising seconds from the first picture, for timestamps in display order.

    Where the clock jumps back, time goes on from where it was. A picture whose timestamp is repeated, or alone out of
    line, lies evenly between its neighbours.
    """
    stamps = stamps.copy()
    for back in np.flatnonzero(np.diff(stamps) < 0):
        for lone in (back + 1, back):
            if 0 < lone < len(stamps) - 1 and stamps[lone + 1] - stamps[lone - 1] > 1.5 * period:
                stamps[lone] = (stamps[lone - 1] + stamps[lone + 1]) / 2
                break
    steps = np.diff(stamps)
    seconds = np.r_[0.0, np.cumsum(np.where(steps < 0, period, steps))]
    new = np.flatnonzero(np.r_[True, steps != 0])
    end = seconds[-1] + (len(stamps) - new[-1]) * period
    return np.interp(np.arange(len(stamps)), np.r_[new, len(stamps)], np.r_[seconds[new], end])


def picture_numbers(seconds: np.ndarray) -> np.ndarray:
    """Numbers from 0 that skip the pictures missing from a steady rate. An unsteady rate misses none."""
    steps = np.diff(seconds)
    if len(steps) < 3:
        return np.arange(len(seconds))
    usual = running_rank(steps, 10, 10)
    ratio = steps / usual
    off_beat = ((np.abs(ratio - np.round(ratio)) > 0.2) & (ratio < 5)) | (ratio < 0.5)
    steady = np.convolve(off_beat, np.ones(21))[10:-10] == 0
    period = np.mean(steps[np.abs(ratio - 1) < 0.2]) if (np.abs(ratio - 1) < 0.2).any() else np.nan
    # Over a long gap, only the mean step is fine enough: the usual one is rounded to the clock's ticks.
    ratio = np.where(np.abs(usual / period - 1) < 0.05, steps / period, ratio)
    return np.r_[0, np.cumsum(np.where(steady, np.round(ratio), 1))].astype(np.int64)
