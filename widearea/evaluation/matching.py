"""Which true and found boxes overlap, kept sparse and in blocks of frames so that memory follows the boxes."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.optimize import linear_sum_assignment

from widearea.boxes import BOX, iou

EPSILON = float(np.finfo(float).eps)
MATCH_IOU = 0.5
BLOCK_BOXES = 30_000
NOBODY = -1


@dataclass(frozen=True)
class Overlaps:
    """Pairs of a true and a found box of one frame, by their rows in a block, in order of frame."""

    true: np.ndarray
    found: np.ndarray
    iou: np.ndarray

    def where(self, chosen: np.ndarray | slice) -> "Overlaps":
        return Overlaps(self.true[chosen], self.found[chosen], self.iou[chosen])

    def close(self) -> "Overlaps":
        return self.where(self.iou >= MATCH_IOU - EPSILON)


@dataclass(frozen=True)
class Block:
    """The scored boxes of some consecutive frames of one camera. Ids are numbered from 0."""

    true_frame: np.ndarray
    true_id: np.ndarray
    found_frame: np.ndarray
    found_id: np.ndarray
    overlaps: Overlaps

    def id_pairs(self, overlaps: Overlaps) -> np.ndarray:
        """One number for each overlap's two ids."""
        return self.true_id[overlaps.true].astype(np.int64) << 32 | self.found_id[overlaps.found]

    def matches(self) -> Overlaps:
        """The one-to-one matches that overlap most, whatever their ids."""
        return _matches(self.overlaps, self.true_frame)


def split_id_pairs(pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return pairs >> 32, pairs & 0xFFFFFFFF


def compare(truth: pl.DataFrame, found: pl.DataFrame, true_ids: np.ndarray, found_ids: np.ndarray) -> Iterator[Block]:
    """One camera's blocks. As in MOTChallenge, found boxes that match a distractor count neither way."""
    frames = np.sort(np.r_[truth["frame"].to_numpy(), found["frame"].to_numpy()])
    cuts = np.unique(frames[BLOCK_BOXES::BLOCK_BOXES])
    del frames
    for true, own in zip(_cut(truth, cuts), _cut(found, cuts), strict=True):
        true_frame, found_frame = (rows["frame"].to_numpy() for rows in (true, own))
        overlaps = _overlaps(true_frame, true.select(BOX).to_numpy(), found_frame, own.select(BOX).to_numpy())
        scored, kept = true["scored"].to_numpy(), np.ones(len(own), bool)
        if true["distractor"].any():
            matches = _matches(overlaps, true_frame)
            kept[matches.found[true["distractor"].to_numpy()[matches.true]]] = False
        overlaps = overlaps.where(scored[overlaps.true] & kept[overlaps.found])
        true_row, found_row = (np.cumsum(mask, dtype=np.int32) - 1 for mask in (scored, kept))
        yield Block(
            true_frame[scored],
            np.searchsorted(true_ids, true["id"].to_numpy()[scored]).astype(np.int32),
            found_frame[kept],
            np.searchsorted(found_ids, own["id"].to_numpy()[kept]).astype(np.int32),
            Overlaps(true_row[overlaps.true], found_row[overlaps.found], overlaps.iou),
        )


def best_matching(overlaps: Overlaps, weights: np.ndarray, true_frame: np.ndarray) -> np.ndarray:
    """Which overlaps make the heaviest one-to-one matching of each frame."""
    # An overlap that outweighs the best rivals for its two boxes together is certain, which settles most frames.
    chosen = weights > _best_rival(overlaps.true, weights) + _best_rival(overlaps.found, weights)
    undecided = ~np.isin(overlaps.true, overlaps.true[chosen]) & ~np.isin(overlaps.found, overlaps.found[chosen])
    for frame in frames_with(undecided, true_frame[overlaps.true]):
        chosen[frame] = assign(overlaps.where(frame), weights[frame])
    return chosen


def frames_with(marked: np.ndarray, frames: np.ndarray) -> Iterator[slice]:
    """The slice of each frame that has a marked element."""
    wanted = np.unique(frames[marked])
    return map(slice, np.searchsorted(frames, wanted).tolist(), np.searchsorted(frames, wanted, "right").tolist())


def assign(overlaps: Overlaps, weights: np.ndarray) -> np.ndarray:
    """Which overlaps of one frame the Hungarian algorithm chooses."""
    rows, columns = overlaps.true - overlaps.true[0], overlaps.found - overlaps.found.min()
    costs = np.zeros((rows[-1] + 1, columns.max() + 1))
    costs[rows, columns] = -weights
    chosen = np.zeros(costs.shape, bool)
    chosen[linear_sum_assignment(costs)] = True
    return chosen[rows, columns]


def _matches(overlaps: Overlaps, true_frame: np.ndarray) -> Overlaps:
    close = overlaps.close()
    return close.where(best_matching(close, close.iou, true_frame))


def _best_rival(boxes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each overlap, the greatest weight among the other overlaps of its box."""
    best, second = np.zeros((2, boxes.max(initial=0) + 1))
    np.maximum.at(best, boxes, weights)
    is_best = weights == best[boxes]
    alone_best = is_best & (np.bincount(boxes, is_best)[boxes] == 1)
    np.maximum.at(second, boxes[~alone_best], weights[~alone_best])
    return np.where(alone_best, second[boxes], best[boxes])


def _cut(rows: pl.DataFrame, cuts: np.ndarray) -> Iterator[pl.DataFrame]:
    frames = rows["frame"].to_numpy()
    order = np.argsort(frames, kind="stable")
    return (rows[part] for part in np.split(order, np.searchsorted(frames, cuts, sorter=order)))


def _overlaps(true_frame: np.ndarray, true: np.ndarray, found_frame: np.ndarray, found: np.ndarray) -> Overlaps:
    """Sweep each frame from left to right. Complex numbers sort by real part first, so they serve as (frame, x)."""
    positions = found_frame + 1j * found[:, 0]
    order = np.argsort(positions)
    reach = true[:, 0] - found[:, 2].max(initial=0), true[:, 0] + true[:, 2]
    first, end = (np.searchsorted(positions[order], true_frame + 1j * x) for x in reach)
    counts = np.maximum(end - first, 0)
    true_row = np.repeat(np.arange(len(true)), counts)
    found_row = order[np.arange(len(true_row)) + np.repeat(first - (np.cumsum(counts) - counts), counts)]
    overlaps = Overlaps(true_row, found_row, iou(true[true_row], found[found_row]))
    return overlaps.where(overlaps.iou > 0)
