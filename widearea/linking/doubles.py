"""Tracks that are only a second box on someone: with and without a shadow, a bag or the legs."""

import numpy as np

from widearea.boxes import area, intersection, iou
from widearea.linking.fragments import Fragments
from widearea.linking.likeness import Likeness
from widearea.linking.pairs import pair_distances

# Both are means over all of the double's detections.
NESTED = 0.8  # the share of the smaller box in the larger; about the most that NMS leaves to two people of one size
ALIKE = 0.4  # IoU; a small child in front of an adult has less
STRANGERS = -2.0  # log odds, from appearance


def are_doubles(tracks: Fragments, likeness: Likeness) -> np.ndarray:
    """Which tracks lie on a longer one from start to end, and do not look like somebody else."""
    seen, doubles = tracks.sightings, np.zeros(tracks.count, bool)
    (vectors, weights), times = tracks.appearance, seen.time[tracks.rows]
    for host, own in enumerate(tracks.by_fragment):
        rows = tracks.rows[
            np.searchsorted(times, tracks.start[host]) : np.searchsorted(times, tracks.end[host], "right")
        ]
        rows = rows[tracks.sizes[tracks.labels[rows]] < len(own)]
        guests, guest = np.unique(tracks.labels[rows], return_inverse=True)
        boxes = seen.boxes[rows]
        path = np.column_stack([np.interp(seen.time[rows], seen.time[own], column) for column in seen.boxes[own].T])
        shares = intersection(boxes, path) / np.maximum(np.minimum(area(boxes), area(path)), 1e-9), iou(boxes, path)
        nested, alike = (np.bincount(guest, share) / tracks.sizes[guests] for share in shares)
        guests = guests[(nested > NESTED) & (alike > ALIKE)]
        hosts = np.full(len(guests), host)
        looks = likeness.pooled_evidence(pair_distances(vectors, guests, hosts), weights[guests], weights[hosts])
        doubles[guests[looks > STRANGERS]] = True
    return doubles
