"""Splitting a tracklet where its appearance shows that it has passed from one person to another."""

import numpy as np

from widearea.linking.fragments import Fragments
from widearea.linking.likeness import Likeness, as_single_crops
from widearea.reid.encoder import distance, unit

BLOCK = 1024


def steps_in_appearance(fragments: Fragments, window: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each two successive crops of a fragment: their detections, and E between the crops up to and after them."""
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
        (before, before_weight), (after, after_weight) = (
            pooled(at, -np.arange(window)),
            pooled(at, 1 + np.arange(window)),
        )
        return as_single_crops(distance((before * after).sum(axis=1)), before_weight, after_weight)

    distances = np.concatenate([step(at) for at in np.array_split(places, len(places) // BLOCK + 1)])
    return seen.crop_rows[order[places]], seen.crop_rows[order[places + 1]], distances


def split_at_switches(fragments: Fragments, likeness: Likeness, window: int, split_below: float) -> Fragments:
    seen = fragments.sightings
    before, after, wide = steps_in_appearance(fragments, window)
    narrow = steps_in_appearance(fragments, 1)[2]
    change, owner = np.r_[0, wide + narrow, 0], np.r_[-1, fragments.labels[before], -1]
    peak = np.ones(len(before), bool)
    for neighbour in (slice(None, -2), slice(2, None)):
        peak &= (owner[neighbour] != owner[1:-1]) | (change[1:-1] >= change[neighbour])
    switched = peak & (likeness.evidence(np.maximum(wide, (wide + narrow) / 2)) < split_below)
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
