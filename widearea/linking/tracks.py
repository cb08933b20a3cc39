"""Stage 2: tracklets become tracks, across occlusions in one camera."""

import numpy as np

from widearea.linking.continuations import Continuations
from widearea.linking.doubles import are_doubles
from widearea.linking.flow import best_links, path_labels
from widearea.linking.fragments import Fragments, Sightings
from widearea.linking.likeness import Likeness
from widearea.linking.motion import measured_turning
from widearea.linking.pairs import coexisting, pair_distances
from widearea.linking.switches import split_at_switches, steps_in_appearance
from widearea.linking.tracklets import link_tracklets
from widearea.settings import Link, Settings

# Rounds of (share of the longest gap, log odds needed). Sure links go first: they lengthen the tracklets, whose
# motion and pooled appearance then decide the doubtful ones.
ROUNDS = ((0.1, 7.0), (0.3, 6.0), (1.0, 6.0), (0.1, 3.0), (0.3, 3.0), (1.0, 3.0), (0.3, 0.0), (1.0, 0.0))
PAPER_ROUNDS = ((0.2, 0.0), (1.0, 0.0))
REPEATS = 4
BLANK = 1.0  # clear crops
SPLIT_WINDOWS = 2, 4, 8  # crops compared on either side: in tubes first, then twice in the tracks joined from them
COVERAGE = 0.5  # a track detected for less of its time than this loses quality


def link_camera(sightings: Sightings, settings: Settings, default_emax: float) -> Fragments:
    """Stages 1 and 2 for one camera."""
    link = settings.link
    fragments = link_tracklets(sightings, settings)
    likeness = likeness_within(fragments, default_emax)
    rounds = ROUNDS if link.costs == "learned" else PAPER_ROUNDS
    for window in SPLIT_WINDOWS if link.split_tubes and len(sightings.crop_rows) else [0]:
        if window:
            fragments = split_at_switches(fragments, likeness, window)
        continuations = Continuations(link, likeness, measured_turning(fragments), default_emax)
        for share, needed in rounds:
            fragments = _round(fragments, continuations, share * link.track_tmax, needed)
        rounds = rounds[-2:]
    people = fragments.without(~_are_people(fragments, link))
    return people.without(are_doubles(people, likeness))


def _round(fragments: Fragments, continuations: Continuations, longest: float, needed: float) -> Fragments:
    for _ in range(REPEATS):
        tails, heads, gains = continuations.among(fragments, longest)
        chosen = best_links(tails, heads, np.where(gains > needed, gains - needed / 2, 0))
        checked = chosen[~_unchecked(fragments, tails[chosen], heads[chosen], gains[chosen])]
        if len(checked):
            fragments = _joined(fragments, tails[checked], heads[checked])
        if len(checked) == len(chosen):
            break
    return fragments


def _joined(fragments: Fragments, tails: np.ndarray, heads: np.ndarray) -> Fragments:
    """Follow the links. Where two linked tracklets overlap, the one that is seen worse gives way."""
    seen, labels = fragments.sightings, fragments.labels
    since, until = np.full(fragments.count + 1, -np.inf), np.full(fragments.count + 1, np.inf)
    since[heads], until[tails] = fragments.end[tails], fragments.start[heads]
    early, late = seen.time <= since[labels], seen.time >= until[labels]
    head_wins = fragments.total(seen.trust * early)[heads] >= fragments.total(seen.trust * late)[tails]
    since[heads[head_wins]], until[tails[~head_wins]] = -np.inf, np.inf
    kept = (seen.time > since[labels]) & (seen.time < until[labels])
    joined = np.where(kept, np.r_[path_labels(fragments.count, tails, heads), -1][labels], -1)
    # Tracklets that overlap across a short one between them could still give one person two boxes in a frame.
    alone = np.zeros(len(joined), bool)
    alone[np.unique(joined * len(joined) + seen.look, return_index=True)[1]] = True
    return Fragments(seen, np.where(alone, joined, -1))


def _unchecked(fragments: Fragments, tails: np.ndarray, heads: np.ndarray, gains: np.ndarray) -> np.ndarray:
    """A tracklet with hardly a crop could join two strangers unnoticed, so the weaker of its two links must wait."""
    if not len(fragments.sightings.crop_rows):
        return np.zeros(len(gains), bool)
    gain_in, gain_out = np.zeros((2, fragments.count))
    gain_in[heads], gain_out[tails] = gains, gains
    blank = fragments.appearance[1] < BLANK
    return (blank[heads] & (gain_out[heads] > gains)) | (blank[tails] & (gain_in[tails] >= gains))


def _are_people(tracks: Fragments, link: Link) -> np.ndarray:
    """Reflections, posters and stray boxes are brief, or never score as well as the camera's people do."""
    seen = tracks.sightings
    if not tracks.count:
        return np.zeros(0, bool)
    typical = np.quantile(seen.score[tracks.rows], 0.6)
    relative = np.minimum(seen.score / max(typical, 1e-3), 1)
    seconds = tracks.total(relative**3 * seen.step)
    best = tracks.total(relative**4 * seen.step) / np.maximum(seconds, 1e-9)
    coverage = tracks.total(seen.step) / (tracks.end - tracks.start + seen.step[tracks.first])
    quality = best * np.minimum(coverage / COVERAGE, 1) ** 0.5
    return (seconds >= min(link.min_seconds, 0.5 * np.ptp(seen.time))) & (quality >= link.min_quality)


def likeness_within(fragments: Fragments, default_emax: float) -> Likeness:
    """Footage labels itself: tracklets that coexist are strangers, and the crops of one tracklet are one person."""
    vectors, weights = fragments.appearance
    known = np.flatnonzero(weights > 0.5)
    first, second = coexisting(fragments.start[known], fragments.end[known])
    likeness = Likeness.around(default_emax).with_strangers(pair_distances(vectors, known[first], known[second]))
    steps = steps_in_appearance(fragments, 1).distance
    return likeness.with_same(steps, np.full(len(steps), min(1, 12 / max(len(steps), 1))))
