"""Score boxes that are in memory against loaded ground truth."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from widearea.boxes import BOX, feet, inside
from widearea.errors import InputError
from widearea.evaluation.box_files import NO_BOXES, by_camera, first_repeat
from widearea.evaluation.handovers import link_scores, majority, mcta, sightings
from widearea.evaluation.matching import Block, compare
from widearea.evaluation.metrics import Tally, tally
from widearea.evaluation.truth import Truth

Scores = dict[str, Any]


def score_tracks(tracks: pl.DataFrame, truth: Truth) -> Scores:
    """Score a table like `Run.tracks`: on `person` for a camera network, and otherwise on `track`."""
    return score_boxes(boxes_by_camera(tracks, "person" if truth.is_network else "track"), truth)


def score_boxes(found: Mapping[str, pl.DataFrame], truth: Truth) -> Scores:
    """The overall scores, with each camera's under "cameras". A network's cameras are laid end to end in time."""
    blocks = _compare(found, truth)
    tallies = {camera: tally(own) for camera, own in blocks.items()}
    separately = Tally.combine(tallies.values())
    scores: Scores = separately.scores()
    if truth.is_network:
        network = tally([block for own in blocks.values() for block in own])
        scores |= network.scores()
        scores |= _link_scores(blocks, truth)
        if truth.format == "nlpr":
            scores["MCTA"] = mcta(blocks, network)
        scores["single_camera"] = separately.scores()
    return scores | {"cameras": {camera: own.scores() for camera, own in tallies.items()}}


def score_links(tracks: pl.DataFrame, truth: Truth) -> dict[str, float]:
    """Only the handover scores of `score_tracks`, which take a fraction of the time."""
    return _link_scores(_compare(boxes_by_camera(tracks, "person"), truth), truth)


def true_ids(tracks: pl.DataFrame, truth: Truth, column: str = "track") -> pl.DataFrame:
    """Whom each track shows: camera, track, `true_id` (null for nobody), and what `share` of its boxes do."""
    found = boxes_by_camera(tracks, column)
    true_numbers, found_numbers = _ids(found, truth)
    tables = []
    for camera, blocks in _compare(found, truth).items():
        boxes = sightings(blocks)[1]
        shown = boxes.group_by("id").len().join(majority(boxes, "id"), on="id", how="left")
        tables.append(
            shown.with_columns(camera=pl.lit(camera)).select(
                "camera",
                pl.Series(column, found_numbers).gather(shown["id"]),
                true_id=pl.Series(true_numbers).gather(shown["partner"]),
                share=pl.col("votes").fill_null(0) / pl.col("len"),
            )
        )
    return pl.concat(tables).sort("camera", column)


def boxes_by_camera(tracks: pl.DataFrame, id_column: str) -> dict[str, pl.DataFrame]:
    rows = tracks.select("camera", pl.col("frame").cast(pl.Int64), pl.col(BOX).cast(pl.Float64), id=id_column)
    cameras = by_camera(rows.cast({"id": pl.Int64}))
    for camera, boxes in cameras.items():
        if (row := first_repeat(boxes)) is not None:
            number, frame = boxes[row, "id"], boxes[row, "frame"]
            raise InputError(f"{id_column} {number} has two boxes in frame {frame} of {camera}; remove one")
    return cameras


def _link_scores(blocks: dict[str, list[Block]], truth: Truth) -> dict[str, float]:
    clocks = {name: camera.clock for name, camera in truth.cameras.items() if camera.clock}
    return link_scores(blocks, clocks) if len(clocks) == len(blocks) else {}


def _ids(found: Mapping[str, pl.DataFrame], truth: Truth) -> list[np.ndarray]:
    """The distinct true ids and found ids, in order. Blocks name an id by its place here."""
    sides = [camera.boxes for camera in truth.cameras.values()], [NO_BOXES, *found.values()]
    return [np.unique(np.concatenate([boxes["id"].unique().to_numpy() for boxes in side])) for side in sides]


def _compare(found: Mapping[str, pl.DataFrame], truth: Truth) -> dict[str, list[Block]]:
    if unknown := found.keys() - truth.cameras.keys():
        raise InputError(f"{truth.path}: has no ground truth for {min(unknown)}; it has {', '.join(truth.cameras)}")
    ids = _ids(found, truth)
    blocks = {}
    for name, camera in truth.cameras.items():
        in_frames = pl.col("frame").is_between(*camera.frames)
        boxes = found.get(name, NO_BOXES).filter(in_frames)
        if camera.region is not None:
            boxes = boxes.filter(inside(feet(boxes.select(BOX).to_numpy()), camera.region))
        blocks[name] = list(compare(camera.boxes.filter(in_frames), boxes, *ids))
    return blocks
