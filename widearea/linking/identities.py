"""Sets of tracks that are one person, merged only where that is physically possible."""

import itertools
from collections.abc import Iterable

import numpy as np

from widearea.linking.candidates import CLOCK_SLACK
from widearea.linking.network import NetworkTracks


class Identities:
    """`overlapping` says which cameras can see one person at once. `apart` lists tracks that must never merge."""

    def __init__(self, tracks: NetworkTracks, overlapping: np.ndarray, apart: Iterable[tuple[int, int]] = ()) -> None:
        self.labels = np.arange(len(tracks))  # each track's identity, named by one of its tracks
        self._tracks, self._overlapping = tracks, overlapping
        self._members: dict[int, list[int]] = {}
        self._apart: dict[int, list[int]] = {}
        for first, second in apart:
            self._apart.setdefault(first, []).append(second)
            self._apart.setdefault(second, []).append(first)

    @property
    def any_rule(self) -> bool:
        """Whether anything but the gates can yet keep two tracks apart."""
        return bool(self._members or self._apart)

    def merge(self, first: int, second: int, *, trusted: bool = False) -> bool:
        """Make two tracks one person, unless they are already, or cannot be. A trusted merge may prove an overlap."""
        large, small = sorted((int(self.labels[first]), int(self.labels[second])), key=lambda own: -len(self._of(own)))
        if large == small or self.conflict(large, small, trusted=trusted):
            return False
        moved = self._members.pop(small, [small])
        self._members.setdefault(large, [large]).extend(moved)
        self.labels[moved] = large
        return True

    def conflict(self, first: int, second: int, *, trusted: bool = False) -> tuple[int, int] | None:
        """Two tracks, one of each identity, that cannot be one person."""
        own, others = self._of(first), self._of(second)
        for track in others if self._apart else ():
            for rival in self._apart.get(track, ()):
                if self.labels[rival] == first:
                    return rival, track
        start, end, camera = self._tracks.start, self._tracks.end, self._tracks.camera
        pairs: Iterable[tuple[int, int]] = itertools.product(own, others)
        if len(own) * len(others) > 12:
            rows, columns = np.nonzero((start[own][:, None] <= end[others]) & (end[own][:, None] >= start[others]))
            pairs = ((own[row], others[column]) for row, column in zip(rows, columns, strict=True))
        for a, b in pairs:
            shared = min(end[a], end[b]) - max(start[a], start[b])
            if shared >= 0 and camera[a] == camera[b]:
                return a, b
            if shared > CLOCK_SLACK and not (trusted or self._overlapping[camera[a], camera[b]]):
                return a, b
        return None

    def _of(self, identity: int) -> list[int]:
        return self._members.get(identity) or [identity]
