"""Stage 1: tubes and leftover detections become tracklets, on motion alone."""

import numpy as np

from widearea.boxes import centres
from widearea.linking.flow import cheapest_paths, paper_cost, path_labels
from widearea.linking.fragments import Fragments, Sightings
from widearea.linking.motion import measured_turning, motion_evidence
from widearea.linking.pairs import ranges
from widearea.settings import Settings

LOOKS = 2  # a link may span this many detected frames
LONGEST_GAP = 1.0  # seconds
BOX_SLACK = 0.15  # body heights by which a box moves while its person stands still
PATH_COST = 2.0
MIN_EVIDENCE = 2.0
MIN_LEAD = 3.0  # over any rival for either end


def link_tracklets(sightings: Sightings, settings: Settings) -> Fragments:
    """A weak detection survives only if it joins something: alone, its reward is below the cost of a path."""
    tubes = Fragments(sightings, sightings.tube)
    first_look, last_look = sightings.look[tubes.first], sightings.look[tubes.last]
    tails, heads = ranges(*(np.searchsorted(first_look, last_look + step, "right") for step in (0, LOOKS)))
    before, after = sightings.boxes[tubes.last[tails]], sightings.boxes[tubes.first[heads]]
    gap = tubes.start[heads] - tubes.end[tails]
    moved = np.hypot(*(centres(after) - centres(before)).T) / np.maximum(before[:, 3], after[:, 3])
    reach = settings.link.max_speed * gap + BOX_SLACK
    near = np.flatnonzero((moved <= reach) & (gap <= LONGEST_GAP))
    if settings.sort.enabled:  # what SORT found doubtful must wait for appearance, in stage 2
        evidence = motion_evidence(tubes, tails[near], heads[near], measured_turning(tubes))
        clear = (evidence > MIN_EVIDENCE) & _leads(tails[near], evidence) & _leads(heads[near], evidence)
        near = near[clear & (sightings.margin[tubes.first[heads[near]]] >= settings.sort.min_margin)]
    tails, heads, form = tails[near], heads[near], settings.link.costs
    skipped = first_look[heads] - last_look[tails] - 1
    costs = paper_cost(moved[near], reach[near], form) + paper_cost(skipped, LOOKS, form)
    rewards = np.minimum(
        PATH_COST * (0.501 + 0.5 * tubes.total(sightings.score) / max(settings.sort.start_score, 0.01)), 9
    )
    kept, used = cheapest_paths(rewards, tails, heads, costs, PATH_COST)
    return tubes.relabelled(np.where(kept, path_labels(tubes.count, tails[used], heads[used]), -1))


def _leads(ends: np.ndarray, evidence: np.ndarray) -> np.ndarray:
    """Whether each arc is far likelier than all the others that share its end."""
    odds = np.exp(evidence)
    return odds > np.exp(MIN_LEAD) * (np.bincount(ends, odds)[ends] - odds)
