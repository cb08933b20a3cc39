"""Proposing the pairs of tracks that stage 3 weighs: a few per track, from a window that slides through time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from widearea.linking.network import NetworkTracks
from widearea.reid.encoder import distance
from widearea.settings import Route

PER_TRACK = 12
ALIKE = 0.25  # in cosine, from the best
BLOCK = 256
CLOCK_SLACK = 1.0  # seconds by which a handover may seem to overlap


@dataclass(frozen=True)
class Arcs:
    """Possible links. The tail starts no later than the head; the gap is negative while they coexist."""

    tail: np.ndarray
    head: np.ndarray
    gap: np.ndarray
    distance: np.ndarray

    def __getitem__(self, chosen: np.ndarray) -> "Arcs":
        return Arcs(self.tail[chosen], self.head[chosen], self.gap[chosen], self.distance[chosen])


class Gates:
    """The gaps allowed between each two cameras: up to Tmax, or as the site file's routes say."""

    def __init__(self, cameras: list[str], routes: Sequence[Route] | None, tmax: float) -> None:
        count = len(cameras)
        self.shortest = np.full((count, count), -np.inf if routes is None else np.inf)
        self.longest = np.full((count, count), tmax if routes is None else -np.inf)
        self.overlap = np.full((count, count), routes is None)
        np.fill_diagonal(self.longest, tmax)  # a return to the same camera needs no route
        self.routes = [
            (cameras.index(origin), cameras.index(to), route)
            for given in routes or []
            for origin, to, route in _directions(given)
            if origin in cameras and to in cameras
        ]
        for origin, to, route in self.routes:
            low, high = route.seconds or (0, tmax)
            self.shortest[origin, to] = min(self.shortest[origin, to], low or -CLOCK_SLACK)
            self.longest[origin, to] = max(self.longest[origin, to], min(high, tmax))
            if route.overlap:
                self.overlap[origin, to] = self.overlap[to, origin] = True
        self.shortest[self.overlap] = -np.inf
        self.longest[self.overlap] = np.maximum(self.longest[self.overlap], 0)
        np.fill_diagonal(self.shortest, 1e-9)
        np.fill_diagonal(self.overlap, False)


def _directions(route: Route) -> list[tuple[str, str, Route]]:
    back = route.model_copy(update={"exit": route.entry, "entry": route.exit})
    return [(route.origin, route.to, route), *[(route.to, route.origin, back)] * route.both_ways]


def propose(tracks: NetworkTracks, gates: Gates, preference: np.ndarray) -> Arcs:
    """Each track's likeliest predecessors. `preference` is added to the cosine, by pair of cameras."""
    known = np.flatnonzero(tracks.weights > 0)
    tmax, preference = gates.longest.max(initial=0), preference.astype(np.float32)
    active, found = known[:0], [(known[:0], known[:0], np.empty(0, np.float32))]
    for at in range(0, len(known), BLOCK):
        heads = known[at : at + BLOCK]
        active = np.r_[active[tracks.end[active] >= tracks.start[heads[0]] - tmax], heads]
        similarity = tracks.vectors[heads] @ tracks.vectors[active].T
        gap = tracks.start[heads, None] - tracks.end[active]
        shortest, longest, bonus = (
            table.T[tracks.camera[heads]].take(tracks.camera[active], axis=1)
            for table in (gates.shortest, gates.longest, preference)
        )
        allowed = (active < heads[:, None]) & (gap >= shortest) & (gap <= longest)
        most = min(PER_TRACK, len(active))
        merit = np.where(allowed, similarity + bonus, -np.inf)
        # Someone who is seen very often would fill the list with earlier sightings, and crowd out the latest.
        alike = merit >= merit.max(axis=1, keepdims=True) - ALIKE
        merit[np.arange(len(heads)), np.where(alike & allowed, gap, np.inf).argmin(axis=1)] += 1
        best = np.argpartition(-merit, most - 1, axis=1)[:, :most]
        rows, columns = np.repeat(np.arange(len(heads)), most), np.sort(best, axis=1).ravel()
        rows, columns = rows[allowed[rows, columns]], columns[allowed[rows, columns]]
        found.append((active[columns], heads[rows], similarity[rows, columns]))
    tail, head, similarity = map(np.concatenate, zip(*found, strict=True))
    return Arcs(tail, head, tracks.start[head] - tracks.end[tail], distance(similarity))
