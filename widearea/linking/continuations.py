"""Stage 2's arcs: which tracklet might continue which, and what linking them gains."""

from dataclasses import dataclass

import numpy as np

from widearea.linking.flow import paper_cost
from widearea.linking.fragments import Fragments
from widearea.linking.likeness import Likeness
from widearea.linking.motion import exposure, line_errors, motion_evidence
from widearea.linking.pairs import pair_distances, ranges
from widearea.settings import Link

OVERLAP = 3.0  # seconds for which a tracklet may outlast the start of the next, on a second box or another person
ARCS_AT_ONCE = 200_000
# The rest are log odds.
PRIOR = -0.8  # of a continuation against a newcomer, at unit density
GAP_COST = 0.5  # per second
EXPOSED_COST = 2.0  # more, per root of a second, while nobody hides the person
OVERLAP_COST = 1.0
APPEARANCE_CAP = 6.5
MIN_MOTION = -9.0  # no likeness excuses a move less likely than this
# The paper's three costs run from 0 to 1 each.
PAPER_REWARD = 1.5
PAPER_MOTION_SCALE = 0.5  # body heights


@dataclass(frozen=True)
class Continuations:
    link: Link
    likeness: Likeness
    turning: np.ndarray
    default_emax: float

    def among(self, fragments: Fragments, longest: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The tails, heads and gains of the links worth making across gaps up to `longest`."""
        learned = self.link.costs == "learned"
        gaps = -min(OVERLAP, longest) if learned else 0, longest
        low, high = (np.searchsorted(fragments.start, fragments.end + gap, "right") for gap in gaps)
        low = np.maximum(low, np.searchsorted(fragments.start, fragments.start, "right"))
        found = []
        for block in np.array_split(np.arange(fragments.count), np.maximum(high - low, 0).sum() // ARCS_AT_ONCE + 1):
            tails, heads = ranges(low[block], high[block])
            tails = block[tails]
            motion = motion_evidence(fragments, tails, heads, self.turning)
            possible = (motion > MIN_MOTION) & (fragments.end[heads] > fragments.end[tails])
            tails, heads, motion = tails[possible], heads[possible], motion[possible]
            gains = motion + self._odds(fragments, tails, heads) if learned else self._paper(fragments, tails, heads)
            found.append([values[gains > 0] for values in (tails, heads, gains)])
        tails, heads, gains = map(np.concatenate, zip(*found, strict=True))
        if learned:  # the dearest term, so only for the links that are still worth making
            gap = np.maximum(fragments.start[heads] - fragments.end[tails], 0)
            gains = gains - EXPOSED_COST * np.sqrt(gap) * exposure(fragments, tails, heads)
        return tails, heads, gains

    def _odds(self, fragments: Fragments, tails: np.ndarray, heads: np.ndarray) -> np.ndarray:
        (vectors, weights), gap = fragments.appearance, fragments.start[heads] - fragments.end[tails]
        looks = self.likeness.pooled_evidence(pair_distances(vectors, tails, heads), weights[tails], weights[heads])
        waiting = np.where(gap > 0, GAP_COST * gap, OVERLAP_COST * (1 - gap))
        return PRIOR + np.minimum(looks, APPEARANCE_CAP) - waiting

    def _paper(self, fragments: Fragments, tails: np.ndarray, heads: np.ndarray) -> np.ndarray:
        (vectors, weights), emax, form = fragments.appearance, self.default_emax, self.link.costs
        distances = np.where(weights[tails] * weights[heads] > 0, pair_distances(vectors, tails, heads), emax)
        costs = (
            paper_cost(distances, emax, form)
            + paper_cost(fragments.start[heads] - fragments.end[tails], self.link.track_tmax, form)
            + paper_cost(line_errors(fragments, tails, heads), PAPER_MOTION_SCALE, form)
        )
        return np.where(distances <= emax, PAPER_REWARD - costs, 0)
