"""Splitting a tracklet where its appearance shows that it has passed from one person to another."""

from typing import NamedTuple

import numpy as np

from widearea.linking.fragments import Fragments
from widearea.linking.likeness import Likeness
from widearea.reid.encoder import distance, unit

SURE = 3.0  # log odds; a needless cut costs little, since stage 2 rejoins it
BLOCK = 1024


class Steps(NamedTuple):
    """For each two successive crops of a fragment, how the crops up to the first differ from those from the second."""

    before: np.ndarray  # the two crops' detections
    after: np.ndarray
    distance: np.ndarray
    weight_before: np.ndarray
    weight_after: np.ndarray


def steps_in_appearance(fragments: Fragments, window: int) -> Steps:
    """Up to `window` crops are pooled on either side."""
    seen = fragments.sightings
    owners = fragments.labels[seen.crop_rows]
    order = np.argsort(owners, kind="stable")[np.count_nonzero(owners < 0) :]
    owners = owners[order]
    places = np.flatnonzero(owners[1:] == owners[:-1])

    def pooled(at: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        near = np.clip(at[:, None] + offsets, 0, len(order) - 1)
        weights = seen.crop_weights[order[near]] * (owners[near] == owners[at, None]) * (near == at[:, None] + offsets)
        return unit(np.einsum("ij,ijk->ik", weights.astype(np.float32), seen.crop_vectors[order[near]])), weights.sum(
            axis=1
        )

    def step(at: np.ndarray) -> np.ndarray:
        (early, early_weight), (late, late_weight) = pooled(at, -np.arange(window)), pooled(at, 1 + np.arange(window))
        return np.array([distance((early * late).sum(axis=1)), early_weight, late_weight])

    columns = np.concatenate([step(at) for at in np.array_split(places, len(places) // BLOCK + 1)], axis=1)
    return Steps(seen.crop_rows[order[places]], seen.crop_rows[order[places + 1]], *columns)


def split_at_switches(fragments: Fragments, likeness: Likeness, window: int) -> Fragments:
    """Cut wherever the change in appearance peaks and leaves real doubt that it is one person."""
    seen = fragments.sightings
    before, after, wide, *weights = steps_in_appearance(fragments, window)
    narrow = steps_in_appearance(fragments, 1).distance
    change, owner = np.r_[0, wide + narrow, 0], np.r_[-1, fragments.labels[before], -1]
    peak = np.ones(len(before), bool)
    for neighbour in (slice(None, -2), slice(2, None)):
        peak &= (owner[neighbour] != owner[1:-1]) | (change[1:-1] >= change[neighbour])
    switched = peak & (likeness.pooled_evidence(np.maximum(wide, (wide + narrow) / 2.2), *weights) < SURE)
    order = fragments.in_turn
    place = np.zeros(len(seen.time), int)
    place[order] = np.arange(len(order))
    begins = np.r_[True, np.diff(fragments.labels[order]) != 0][: len(order)]
    # Between the two crops, the switch is where the box jumped while SORT was least sure and the person least visible.
    boxes = seen.boxes[order]
    jump = np.abs(np.diff(boxes, axis=0, prepend=boxes[:1])).sum(axis=1) / boxes[:, 3]
    doubt = 2 * jump - np.minimum(seen.margin[order], 20) / 20 - seen.trust[order]
    for low, high in zip(place[before[switched]] + 1, place[after[switched]] + 1, strict=True):
        begins[low + np.argmax(doubt[low:high])] = True
    labels = np.full(len(seen.time), -1)
    labels[order] = np.cumsum(begins)
    return Fragments(seen, labels)
