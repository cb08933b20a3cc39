"""Stage 3 teaches itself, by expectation maximisation, what a true link looks like in this footage."""

from dataclasses import dataclass, replace

import numpy as np

from widearea.linking.candidates import PER_TRACK, Arcs, Gates, propose
from widearea.linking.commonness import Commonness
from widearea.linking.flow import link_probabilities
from widearea.linking.likeness import Likeness, reliability
from widearea.linking.network import NetworkTracks
from widearea.linking.pace import pace_evidence, paces
from widearea.linking.pairs import coexisting, pair_distances
from widearea.linking.traffic import Traffic
from widearea.linking.zones import Zones
from widearea.settings import Link

ITERATIONS = 8
STRANGER_PAIRS = 100_000
GATE_EVIDENCE = -1.0  # Emax is where appearance starts to speak against a link
STRONG = 3.0  # log odds
MIN_LINKS = 3.0  # with fewer, the footage cannot choose Emax
EVIDENCE_PER_DEVIATION = 2.5  # converts the camera graph's odds to cosines when candidates are ranked


@dataclass(frozen=True)
class Calibration:
    arcs: Arcs
    timing: np.ndarray  # each arc's log odds from where and when it leads
    across: Likeness  # for tracks of different cameras
    within: Likeness  # for returns to a camera
    commonness: Commonness
    overlapping: np.ndarray
    emax: float | None  # None with too little footage

    def appearance(self, arcs: Arcs, distances: np.ndarray, same_camera: np.ndarray, trust: np.ndarray) -> np.ndarray:
        distances = self.commonness.discounted(distances, arcs.tail, arcs.head)
        return _appearance(self.across, self.within, distances, same_camera, trust)


def calibrate(tracks: NetworkTracks, zones: Zones, gates: Gates, link: Link, default_emax: float) -> Calibration:
    commonness = Commonness(tracks)
    prior = Likeness.around(default_emax).with_strangers(_stranger_distances(tracks, commonness))
    prior_across = replace(prior, one_camera=False)
    across, within = prior_across.with_same(np.empty(0)), prior.with_same(np.empty(0))
    preference = np.zeros(gates.longest.shape)
    trust, pace = reliability(tracks.weights), paces(tracks, zones)
    for _ in range(2):  # among many cameras, the first pass shows where to look for candidates
        arcs = propose(tracks, gates, preference)
        traffic = Traffic(tracks, zones, gates, arcs)
        same_camera = tracks.camera[arcs.tail] == tracks.camera[arcs.head]
        arc_trust = trust[arcs.tail] * trust[arcs.head]
        distances, timing = commonness.discounted(arcs.distance, arcs.tail, arcs.head), traffic.log_odds(None)
        for iteration in range(ITERATIONS + 1):
            looks = _appearance(across, within, distances, same_camera, arc_trust)
            belief = link_probabilities(arcs.tail, arcs.head, looks + timing)
            if iteration < ITERATIONS:
                across = prior_across.with_same(distances, belief * arc_trust * ~same_camera)
                within = prior.with_same(distances, belief * arc_trust * same_camera)
                if link.learn_routes:
                    timing = traffic.log_odds(belief)
                if link.learn_routes and link.learn_pace and iteration >= 2:
                    timing += pace_evidence(tracks, pace, arcs, belief)
        if not link.learn_routes or len(tracks.cameras) <= 2 or np.bincount(arcs.head).max(initial=0) < PER_TRACK:
            break
        cosine_deviation = prior.strangers.deviation * prior.strangers.mean
        preference = traffic.camera_odds(belief) * cosine_deviation / EVIDENCE_PER_DEVIATION
    gated = [own.gate(GATE_EVIDENCE) for own, kind in ((across, ~same_camera), (within, same_camera)) if kind.any()]
    emax = round(max(gated), 3) if belief.sum() >= MIN_LINKS else None
    # Among several views of one person, no single link is the likely one, though each is strong.
    overlapping = traffic.overlapping(np.maximum(belief, looks + timing > STRONG))
    return Calibration(arcs, timing, across, within, commonness, overlapping, emax)


def _appearance(
    across: Likeness, within: Likeness, distances: np.ndarray, same_camera: np.ndarray, trust: np.ndarray
) -> np.ndarray:
    evidence = across.evidence(distances, trust)
    evidence[same_camera] = within.evidence(distances[same_camera], trust[same_camera])
    return evidence


def _stranger_distances(tracks: NetworkTracks, commonness: Commonness) -> np.ndarray:
    """Tracks that coexist in one camera are different people."""
    pairs = [np.empty((2, 0), int)]
    for rows in tracks.by_camera:
        rows = rows[tracks.weights[rows] > 0.5]
        pairs.append(rows[np.array(coexisting(tracks.start[rows], tracks.end[rows]))])
    first, second = np.concatenate(pairs, axis=1)
    step = len(first) // STRANGER_PAIRS + 1
    first, second = first[::step], second[::step]
    return commonness.discounted(pair_distances(tracks.vectors, first, second), first, second)
