"""From what one camera observed to its tracks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from widearea.boxes import BOX, feet
from widearea.linking.corrections import Anchor, Correction, anchored_row, cut_between
from widearea.linking.filling import as_detected, filled
from widearea.linking.fragments import Fragments, Sightings
from widearea.linking.tracks import link_camera
from widearea.reid.encoder import unit
from widearea.settings import Settings
from widearea.store import DETECTION_KEY, Run


@dataclass(frozen=True)
class CameraTracks:
    """In all three tables, `track` counts from 0 within the camera."""

    boxes: pl.DataFrame  # one row per frame and track
    crops: pl.DataFrame  # one row per crop
    summary: pl.DataFrame  # one row per track
    anchored: dict[Anchor, int]  # the track that each correction's anchor in this camera points at


def camera_tracks(
    run: Run, camera: str, settings: Settings, default_emax: float, corrections: Sequence[Correction]
) -> CameraTracks:
    about, is_given = run.camera(camera), settings.cameras[camera].tracks is not None
    detections = run.detections(camera).with_row_index("row")
    cropped = detections.join(run.embeddings(camera), on=DETECTION_KEY, maintain_order="left")
    sightings = _sightings(detections, cropped, is_given, max(1 / about["fps"], 1.3 / settings.detect.min_rate))
    tracks = Fragments(sightings, sightings.tube) if is_given else link_camera(sightings, settings, default_emax)
    anchors = {anchor for own in corrections for anchor in (own.first, own.second) if anchor.camera == camera}
    rows = {anchor: row for anchor in anchors if (row := anchored_row(tracks, anchor, about["fps"])) is not None}
    for own in corrections:
        if not own.same and own.first in rows and own.second in rows:
            tracks = cut_between(tracks, rows[own.first], rows[own.second])
    if is_given:
        boxes = as_detected(tracks)
    else:
        boxes = filled(tracks, about["fps"], settings.link.smoothing, (about["first_frame"], about["last_frame"]))
    timeline = run.timeline(camera)
    boxes = boxes.with_columns(time=np.interp(boxes["frame"], timeline["frame"], timeline["time"]))
    # The frame beside a track's end may lie on the far side of a pause between files.
    seen = pl.col("time").filter("detected")
    boxes = boxes.filter(pl.col("time").is_between(seen.min().over("track") - 0.5, seen.max().over("track") + 0.5))
    vectors, weights = tracks.appearance
    entry, exit = (
        np.c_[feet(sightings.boxes[rows]) + sightings.pan[rows], sightings.boxes[rows, 3]]
        for rows in (tracks.first, tracks.last)
    )
    spans = boxes.group_by("track").agg(
        start=pl.min("time"), end=pl.max("time"), first_frame=pl.min("frame"), last_frame=pl.max("frame")
    )
    columns = {"entry": entry, "exit": exit, "weight": weights, "embedding": vectors}
    summary = spans.sort("track").with_columns(pl.Series(name, values) for name, values in columns.items())
    crops = cropped.select("chunk", "frame", "tube", *BOX, "score", "visible", time=pl.col("time") + about["offset"])
    crops = crops.with_columns(track=tracks.labels[sightings.crop_rows]).filter(pl.col("track") >= 0)
    return CameraTracks(boxes, crops, summary, {anchor: int(tracks.labels[row]) for anchor, row in rows.items()})


def _sightings(detections: pl.DataFrame, cropped: pl.DataFrame, is_given: bool, usual_step: float) -> Sightings:
    # Tube ids and the camera's motion both start afresh in each chunk.
    same_chunk = pl.col("chunk") == pl.col("chunk").shift()
    pan = detections.select(pl.when(same_chunk).then(pl.col("pan_x", "pan_y").diff()).otherwise(0).cum_sum()).to_numpy()
    tube = pl.struct("tube") if is_given else pl.struct("chunk", "tube")
    boxes = detections.select(BOX).to_numpy().astype(float)
    boxes[:, :2] -= pan
    within_tubes = detections.select(pl.col("time").diff().over("chunk", "tube").median()).item()
    return Sightings(
        longest_step=min(max(usual_step, within_tubes or 0), 1.0),
        boxes=boxes,
        pan=pan,
        tube=detections.select(tube.rank("dense")).to_series().to_numpy().astype(int),
        crop_rows=cropped["row"].to_numpy().astype(int),
        crop_vectors=unit(cropped["embedding"].to_numpy()),
        **{name: detections[name].to_numpy() for name in ("frame", "time", "score", "visible", "margin")},
    )
