"""Where and when people reappear: the camera graph, its zones and its transit times, as odds for a link.

A track that leaves by one zone is next seen at another zone after some gap, or never. The chance of each is counted
from the links believed so far, and backs off from zones to cameras to "anywhere, at any time" where counts are few.
"""

import numpy as np

from widearea.linking.candidates import CLOCK_SLACK, Arcs, Gates
from widearea.linking.network import NetworkTracks
from widearea.linking.zones import Zones

BINS = 40  # of the gap, on a nearly logarithmic scale; one more, the last, is for tracks that coexist
KNEE = 3.0  # seconds below which the scale is linear
BACKOFF = 5.0  # tracks' worth of belief in the coarser estimate
REAPPEARING = 0.5  # the share of tracks that are expected to, before anything is learned
COEXISTING = 0.15  # the share of those that do so while still in view
LOOKALIKE_SHARE, LOOKALIKE_LINKS = 0.15, 5.0  # links that two cameras get by chance: per track, and at most
RATE_WINDOW = 300.0  # seconds either way over which arrivals are counted


def _smoothing() -> np.ndarray:
    """Row i spreads a transit in bin i: narrowly for the most part, so that few samples still generalise."""
    apart = np.abs(np.arange(BINS)[:, None] - np.arange(BINS))
    kernels = [np.exp(-0.5 * (apart / width) ** 2) for width in (1.0, 3.5, 1e3)]
    matrix = np.eye(BINS + 1)
    matrix[:BINS, :BINS] = sum(
        share * kernel / kernel.sum(axis=1, keepdims=True)
        for share, kernel in zip((0.65, 0.3, 0.05), kernels, strict=True)
    )
    return matrix


SMOOTHING = _smoothing()


class Traffic:
    def __init__(self, tracks: NetworkTracks, zones: Zones, gates: Gates, arcs: Arcs) -> None:
        self._zones, self._gates, self._arcs = zones, gates, arcs
        self._cameras = count = len(tracks.cameras)
        self._scale = np.log1p(max(gates.longest.max(initial=0), 1.0) / KNEE) / BINS
        self._origin, self._to = tracks.camera[arcs.tail], tracks.camera[arcs.head]
        self._exit, self._entry = zones.exit[arcs.tail], zones.entry[arcs.head]
        self.coexist = arcs.gap < -CLOCK_SLACK
        self._bin = np.where(self.coexist, BINS, self._bin_of(arcs.gap))
        self._pair = self._origin * count + self._to
        self._routes, self._route = np.unique(self._exit * len(zones.camera) + self._entry, return_inverse=True)
        self._tracks = np.bincount(tracks.camera, minlength=count)
        self._exits, self._entries = (
            np.bincount(own, minlength=len(zones.camera)) for own in (zones.exit, zones.entry)
        )
        widths = np.diff(KNEE * np.expm1(np.arange(BINS + 2) * self._scale))[self._bin]
        seconds = np.where(self.coexist, (tracks.end - tracks.start)[arcs.tail] + 1, widths)
        self._arrivals = seconds * _arrival_rates(tracks)[arcs.head]  # expected in the bin, in the head's camera
        self._unlearned = self._prior()[self._pair, self._bin]

    def log_odds(self, belief: np.ndarray | None) -> np.ndarray:
        """Each arc's odds against "the tail is gone and the head is new". No arc counts as evidence for itself."""
        tracks_out, tracks_in = self._tracks[self._origin], self._tracks[self._to]
        exits, entries = self._exits[self._exit], self._entries[self._entry]
        learned = belief is not None
        belief = np.zeros(len(self._bin)) if belief is None else belief
        # Among thousands of strangers a few always look alike, and they must not vouch for one another.
        linked = np.bincount(self._pair, belief, self._cameras**2)[self._pair]
        chance_links = LOOKALIKE_SHARE * np.minimum(tracks_out, tracks_in)
        counted = belief * linked**2 / (linked**2 + np.minimum(chance_links, LOOKALIKE_LINKS) ** 2)
        pair_counts, route_counts, pair_stated, exit_stated = self._counts(counted)
        own = counted * SMOOTHING.diagonal()[self._bin]
        others = np.maximum(pair_counts[self._pair, self._bin] - own, 0) + BACKOFF * self._unlearned
        by_camera = others / (learned * (tracks_out - 1) + pair_stated[self._origin] + BACKOFF)
        others = np.maximum(route_counts[self._route, self._bin] - own, 0) + BACKOFF * by_camera * entries / tracks_in
        chance = others / (learned * (exits - 1) + exit_stated[self._exit] + BACKOFF)
        gone, new = (
            self._unlinked_share(zone, totals, ends, belief) if learned else 1 - REAPPEARING
            for zone, totals, ends in ((self._exit, exits, self._arcs.tail), (self._entry, entries, self._arcs.head))
        )
        return np.log(chance / (gone * new * self._arrivals * entries / tracks_in))

    def camera_odds(self, belief: np.ndarray) -> np.ndarray:
        """For each two cameras, the log of the share of the first one's tracks that go on to the second."""
        counts = np.bincount(self._pair, belief, self._cameras**2).reshape(self._cameras, -1)
        return np.log((counts + 1) / (self._tracks[:, None] + self._cameras))

    def overlapping(self, belief: np.ndarray) -> np.ndarray:
        """For each two cameras, whether people have been seen in both at once."""
        counts = np.bincount(self._pair, belief * self.coexist, self._cameras**2).reshape(self._cameras, -1)
        return (counts + counts.T >= 0.5) & self._gates.overlap

    @staticmethod
    def _unlinked_share(zone: np.ndarray, totals: np.ndarray, ends: np.ndarray, belief: np.ndarray) -> np.ndarray:
        linked = np.bincount(zone, belief)[zone] - np.bincount(ends, belief)[ends]
        return (np.maximum(totals - 1 - linked, 0) + BACKOFF * (1 - REAPPEARING)) / (totals - 1 + BACKOFF)

    def _bin_of(self, gap: np.ndarray) -> np.ndarray:
        return np.minimum(np.log1p(np.maximum(gap, 0) / KNEE) / self._scale, BINS - 1).astype(int)

    def _prior(self) -> np.ndarray:
        """By camera pair and bin: an even share for each camera and gap that the gates allow."""
        gates = self._gates
        low, high = (self._bin_of(np.minimum(limit, 1e9)).reshape(-1, 1) for limit in (gates.shortest, gates.longest))
        open_bins = (np.arange(BINS) >= low) & (np.arange(BINS) <= high)
        together = COEXISTING * gates.overlap.reshape(-1, 1)
        shares = np.c_[open_bins / np.maximum(open_bins.sum(axis=1, keepdims=True), 1) * (1 - together), together]
        reachable = (gates.longest >= gates.shortest).sum(axis=1)
        return REAPPEARING * shares / np.repeat(np.maximum(reachable, 1), self._cameras)[:, None]

    def _counts(self, belief: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Smoothed transits by camera pair and by route, and the site file's share of them by camera and exit."""
        pairs, routes = (
            np.bincount(key * (BINS + 1) + self._bin, belief, count * (BINS + 1)).reshape(-1, BINS + 1).astype(float)
            for key, count in ((self._pair, self._cameras**2), (self._route, len(self._routes)))
        )
        by_camera, by_exit = np.zeros(self._cameras), np.zeros(len(self._exits))
        for origin, to, route in self._gates.routes:
            if route.typical is None:
                continue
            typical = self._bin_of(np.array(route.typical))
            pairs[origin * self._cameras + to, typical] += route.handovers
            by_camera[origin] += route.handovers
            if route.exit and route.entry:
                exit, entry = self._zones.nearest(origin, route.exit), self._zones.nearest(to, route.entry)
                routes[self._routes == exit * len(self._exits) + entry, typical] += route.handovers
                by_exit[exit] += route.handovers
        return pairs @ SMOOTHING, routes @ SMOOTHING, by_camera, by_exit


def _arrival_rates(tracks: NetworkTracks) -> np.ndarray:
    """Tracks a second that begin in each track's camera, around the time it does."""
    rates = np.ones(len(tracks))
    first, last = tracks.start.min(initial=np.inf), tracks.end.max(initial=-np.inf)
    for rows in tracks.by_camera:
        starts = tracks.start[rows]
        low, high = np.maximum(starts - RATE_WINDOW, first), np.minimum(starts + RATE_WINDOW, last)
        rates[rows] = (np.searchsorted(starts, high, "right") - np.searchsorted(starts, low)) / (high - low + 10)
    return rates
