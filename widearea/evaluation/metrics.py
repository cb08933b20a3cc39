"""HOTA, CLEAR and the identity measures.

They give TrackEval's numbers, but count only the pairs of ids that ever overlap: its tables of every id against every
id take more than 7 GB at DukeMTMC's size.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from widearea.evaluation.matching import (
    EPSILON,
    MATCH_IOU,
    Block,
    Overlaps,
    assign,
    best_matching,
    frames_with,
    split_id_pairs,
)

HOTA_THRESHOLDS = np.arange(0.05, 0.99, 0.05)
CONTINUITY_BONUS = 1000


@dataclass(frozen=True)
class Tally:
    """The counts behind every score. Tallies of separate sequences add up."""

    true_boxes: int
    boxes: int
    true_ids: int
    ids: int
    hota_matches: np.ndarray  # one for each threshold
    association: np.ndarray  # summed over those matches
    clear_matches: int
    overlap: float  # summed over those matches
    switches: int
    identity_matches: int

    @staticmethod
    def combine(tallies: Iterable["Tally"]) -> "Tally":
        return Tally(*map(sum, zip(*map(astuple, tallies), strict=True)))  # type: ignore[arg-type]

    def scores(self) -> dict[str, float]:
        """Ratios in percent, then counts."""
        detection = self.hota_matches / np.maximum(1, self.true_boxes + self.boxes - self.hota_matches)
        association = self.association / np.maximum(1, self.hota_matches)
        false_positives = self.boxes - self.clear_matches
        return {
            "HOTA": float(100 * np.sqrt(detection * association).mean()),
            "DetA": float(100 * detection.mean()),
            "AssA": float(100 * association.mean()),
            "MOTA": percent(self.clear_matches - false_positives - self.switches, self.true_boxes),
            "MOTP": percent(self.overlap, self.clear_matches),
            "IDF1": percent(2 * self.identity_matches, self.true_boxes + self.boxes),
            "IDP": percent(self.identity_matches, self.boxes),
            "IDR": percent(self.identity_matches, self.true_boxes),
            "switches": self.switches,
            "false_positives": false_positives,
            "misses": self.true_boxes - self.clear_matches,
            "ids": self.ids,
            "true_ids": self.true_ids,
            "boxes": self.boxes,
            "true_boxes": self.true_boxes,
        }


def percent(part: float, whole: float) -> float:
    return 100 * part / whole if whole else 0.0


def tally(blocks: Sequence[Block]) -> Tally:
    """Count the blocks as one sequence, laid end to end."""
    true_counts = np.bincount(np.concatenate([block.true_id for block in blocks]))
    found_counts = np.bincount(np.concatenate([block.found_id for block in blocks]))
    hota_matches, association = _hota(blocks, true_counts, found_counts)
    return Tally(
        int(true_counts.sum()),
        int(found_counts.sum()),
        int(np.count_nonzero(true_counts)),
        int(np.count_nonzero(found_counts)),
        hota_matches,
        association,
        *_clear(blocks, len(true_counts)),
        _identity(blocks),
    )


def clear_matches(blocks: Iterable[Block]) -> Iterator[tuple[Block, Overlaps]]:
    """CLEAR's matches: a pair keeps its match from the last frame that had both kinds of box, if it still can."""
    carried = np.zeros(0, np.int64)
    for block in blocks:
        close = block.overlaps.close()
        pairs = block.id_pairs(close)
        compared_frames = np.intersect1d(block.true_frame, block.found_frame)
        step = np.searchsorted(compared_frames, block.true_frame[close.true])
        step_starts = np.searchsorted(step, np.arange(len(compared_frames)))
        chosen = (np.bincount(close.true)[close.true] == 1) & (np.bincount(close.found)[close.found] == 1)
        for frame in frames_with(~chosen, step):
            before = slice(step_starts[step[frame.start] - 1], frame.start)
            previous = pairs[before][chosen[before]] if step[frame.start] else carried
            continued = (pairs[frame, None] == previous).any(axis=1)
            chosen[frame] = assign(close.where(frame), CONTINUITY_BONUS * continued + close.iou[frame])
        if len(compared_frames):
            carried = pairs[chosen & (step == len(compared_frames) - 1)]
        yield block, close.where(chosen)


def _clear(blocks: Sequence[Block], true_id_count: int) -> tuple[int, float, int]:
    count, overlap, switches = 0, 0.0, 0
    last_found = np.full(true_id_count, -1)
    for block, matches in clear_matches(blocks):
        order = np.argsort(block.true_id[matches.true], kind="stable")
        true, found = block.true_id[matches.true][order], block.found_id[matches.found][order]
        before = np.where(np.diff(true, prepend=-1) == 0, np.roll(found, 1), last_found[true])
        is_last = np.diff(true, append=-1) != 0
        last_found[true[is_last]] = found[is_last]
        switches += int(np.sum((before >= 0) & (before != found)))
        count += len(true)
        overlap += float(matches.iou.sum())
    return count, overlap, switches


def _hota(blocks: Sequence[Block], true_counts: np.ndarray, found_counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    pairs, shared = _sum_by_pair((block.id_pairs(block.overlaps), _shares(block.overlaps)) for block in blocks)
    true, found = split_id_pairs(pairs)
    lengths = true_counts[true] + found_counts[found]
    alignment = shared / (lengths - shared)

    by_level = np.zeros((len(pairs), len(HOTA_THRESHOLDS) + 1), np.int32)  # level: how many thresholds a match passes
    for block in blocks:
        overlaps = block.overlaps
        pair = np.searchsorted(pairs, block.id_pairs(overlaps))
        chosen = best_matching(overlaps, alignment[pair] * overlaps.iou, block.true_frame)
        level = np.searchsorted(HOTA_THRESHOLDS - EPSILON, overlaps.iou[chosen], "right")
        np.add.at(by_level, (pair[chosen], level), np.int32(1))

    matched = by_level.any(axis=1)
    counts = by_level[matched, :0:-1].cumsum(axis=1)[:, ::-1]
    return counts.sum(axis=0), (counts**2 / np.maximum(1, lengths[matched, None] - counts)).sum(axis=0)


def _shares(overlaps: Overlaps) -> np.ndarray:
    """Each overlap as a share of all the overlaps of its two boxes."""
    totals = (np.bincount(boxes, overlaps.iou)[boxes] for boxes in (overlaps.true, overlaps.found))
    return overlaps.iou / (sum(totals) - overlaps.iou)


def _identity(blocks: Sequence[Block]) -> int:
    """The most boxes that can be right when each true id is given to one found id."""
    pairs, counts = _sum_by_pair((block.id_pairs(block.overlaps), block.overlaps.iou >= MATCH_IOU) for block in blocks)
    if not counts.any():
        return 0
    true, found = (np.unique(ids, return_inverse=True)[1] for ids in split_id_pairs(pairs[counts > 0]))
    # Every true id must be matched, so each gets a stand-in of its own, and every choice weighs one more.
    choices = sparse.hstack(
        [sparse.coo_array((counts[counts > 0] + 1, (true, found))), sparse.eye_array(true.max() + 1)]
    )
    choices = choices.tocsr()
    rows, columns = min_weight_full_bipartite_matching(choices, maximize=True)
    return round(choices[rows, columns].sum()) - len(rows)


def _sum_by_pair(parts: Iterable[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    def totals(pairs: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        distinct, position = np.unique(pairs, return_inverse=True)
        return distinct, np.bincount(position, values)

    pairs, values = zip(*(totals(*part) for part in parts), strict=True)
    return totals(np.concatenate(pairs), np.concatenate(values))
