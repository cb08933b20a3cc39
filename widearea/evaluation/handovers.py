"""Scores across cameras: the paper's open-world protocol, and NLPR_MCT's MCTA."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from widearea.evaluation.matching import NOBODY, Block
from widearea.evaluation.metrics import Tally, clear_matches, percent
from widearea.evaluation.truth import Clock

VISIT_GAP = 5.0  # seconds out of a camera's sight that start another visit
SAME_MOMENT = 1e-5


def link_scores(blocks: Mapping[str, Sequence[Block]], clocks: Mapping[str, Clock]) -> dict[str, float]:
    """A true handover is recalled if both visits got one person; an attempt matches if both show one true id."""
    true_visits, found_visits = [], []
    for number, (camera, own_blocks) in enumerate(blocks.items()):
        true, found = sightings(own_blocks)
        true_visits.append(_visits(true, clocks[camera]).with_columns(camera=number))
        found_visits.append(_visits(found, clocks[camera]).with_columns(camera=number))
    handovers, recalled = _count_handovers(pl.concat(true_visits))
    attempts, matches = _count_handovers(pl.concat(found_visits))
    return {
        "matches": matches,
        "mismatches": attempts - matches,
        "attempts": attempts,
        "handovers": handovers,
        "link_recall": percent(recalled, handovers),
        "link_precision": percent(matches, attempts),
    }


def sightings(blocks: Sequence[Block]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The true boxes and the found ones: frame, id, and as `partner` the id of the matching box, or NOBODY."""
    true, found = [], []
    for block in blocks:
        matches = block.matches()
        true_partner, found_partner = np.full_like(block.true_id, NOBODY), np.full_like(block.found_id, NOBODY)
        true_partner[matches.true] = block.found_id[matches.found]
        found_partner[matches.found] = block.true_id[matches.true]
        true.append(pl.DataFrame({"frame": block.true_frame, "id": block.true_id, "partner": true_partner}))
        found.append(pl.DataFrame({"frame": block.found_frame, "id": block.found_id, "partner": found_partner}))
    return pl.concat(true), pl.concat(found)


def majority(boxes: pl.DataFrame, group: str) -> pl.DataFrame:
    """Each group's commonest partner (the earlier one in a tie) and its `votes`. Unmatched groups are left out."""
    votes = boxes.filter(pl.col("partner") != NOBODY).group_by(group, "partner")
    ranked = votes.agg(votes=pl.len(), first=pl.col("frame").min()).sort("votes", "first", descending=[True, False])
    return ranked.unique(group, keep="first").drop("first")


def mcta(blocks: Mapping[str, Sequence[Block]], network: Tally) -> float:
    """Detection F1, times the share of steps without a switch inside cameras, times the same between cameras."""
    matched = pl.concat(
        pl.DataFrame(
            {
                "true": block.true_id[matches.true],
                "found": block.found_id[matches.found],
                "frame": block.true_frame[matches.true],
            }
        ).with_columns(camera=number)
        for number, own_blocks in enumerate(blocks.values())
        for block, matches in clear_matches(own_blocks)
    ).sort("true", "frame", "camera")
    continues = _same_as_before("true")
    within = continues & _same_as_before("camera")  # the benchmark counts a first appearance as a step between cameras
    steps = matched.select(within=within, switch=continues & ~_same_as_before("found"))
    shares = steps.group_by("within").agg(right=1 - pl.col("switch").mean())["right"]
    return percent(2 * network.clear_matches, network.true_boxes + network.boxes) * float(shares.product())


def _same_as_before(column: str) -> pl.Expr:
    return pl.col(column).eq_missing(pl.col(column).shift())


def _visits(boxes: pl.DataFrame, clock: Clock) -> pl.DataFrame:
    boxes = boxes.sort("id", "frame")
    boxes = boxes.with_columns(time=clock.times(boxes["frame"].to_numpy()))
    begins = ~_same_as_before("id") | (pl.col("time").diff() > VISIT_GAP + SAME_MOMENT)
    boxes = boxes.with_columns(visit=begins.cum_sum())
    visits = boxes.group_by("visit").agg(pl.col("id").first(), start=pl.col("time").min(), end=pl.col("time").max())
    return visits.join(majority(boxes, "visit"), on="visit", how="left")


def _count_handovers(visits: pl.DataFrame) -> tuple[int, int]:
    """How many handovers there are, and in how many both visits have the same partner."""
    follows = pl.col("start") > pl.col("end").shift() + SAME_MOMENT
    handover = _same_as_before("id") & ~_same_as_before("camera") & follows
    agrees = pl.col("partner") == pl.col("partner").shift()
    in_order = visits.sort("id", (pl.col("start") / SAME_MOMENT).round(), "camera")
    return in_order.select(handovers=handover.sum(), agreed=(handover & agrees).sum()).row(0)
