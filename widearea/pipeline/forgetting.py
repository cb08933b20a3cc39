"""Removing a person from a run for good."""

import json
import shutil
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from widearea.boxes import BOX
from widearea.errors import InputError
from widearea.files import write_atomically
from widearea.forgotten import Forgotten, forgotten_in, read_entries, trail_entries
from widearea.linking.corrections import Anchor
from widearea.linking.fragments import crop_weights, pooled
from widearea.linking.network import centre_of
from widearea.pipeline.relink import counts, store_corrections, stored_corrections
from widearea.reid.encoder import unit
from widearea.reporting.page import write_report
from widearea.sitefile import PathLike
from widearea.store import (
    FORGOTTEN,
    VIDEOS,
    Chunk,
    Run,
    locked,
    read_manifest,
    read_table,
    write_manifest,
    write_table,
)

TRAIL_STEP = 0.25  # seconds between the boxes that mark where someone was
TRAIL_MARGIN = 0.7  # seconds before and after, in which other settings might still find them


def forget(run: Run | PathLike, person: int | Sequence[int]) -> Run:
    """Remove people's boxes, crops and embeddings from every file of a run. Everyone else keeps their ids."""
    people = np.atleast_1d(person).tolist()
    folder = Run(run, unfinished=True).folder
    with locked(folder):
        run = Run(folder, unfinished=read_manifest(folder)["status"] == "forgetting")
        resumed = run.manifest.get("forgetting", [])
        for unknown in set(people) - {*run.appearances["person"], *resumed}:
            raise InputError(f"{folder} has no person {unknown}: take the number from its report or tracks.parquet")
        gone = pl.col("person").is_in([*people, *resumed])
        write_manifest(folder, run.manifest | {"status": "forgetting", "forgetting": [*people, *resumed]})
        crops, entries = run.crop_index, read_entries(folder)
        entries += [entry for entry in _entries(run, run.tracks.filter(gone), crops) if entry not in entries]
        write_atomically(folder / FORGOTTEN, json.dumps(entries))
        forgotten = {name: forgotten_in(entries, run.camera(name)["recordings"]) for name in run.cameras}
        for camera, own in forgotten.items():
            _scrub(run, camera, own)
        _drop_corrections(run, forgotten)
        shutil.rmtree(folder / VIDEOS, ignore_errors=True)
        appearances = run.appearances.filter(~gone)
        links = run.links.filter(
            pl.all_horizontal(pl.col("from_track", "to_track").is_in(appearances["track"].implode()))
        )
        kept_crops = [
            own.filter(~gone, ~forgotten[name].shown_by(own)[0])
            for (name,), own in crops.group_by("camera", maintain_order=True)
        ]
        tables = {"crops": pl.concat([crops.clear(), *kept_crops]), "links": links, "tracks": run.tracks.filter(~gone)}
        for name, table in tables.items():
            write_table(folder / f"{name}.parquet", table)
        _write_appearances(Run(folder, unfinished=True), appearances)
        (folder / "report.html").unlink(missing_ok=True)
        manifest = {key: value for key, value in run.manifest.items() if key != "forgetting"}
        write_manifest(
            folder, manifest | {"status": "complete", "linked": manifest["linked"] | counts(appearances, links)}
        )
        write_report(finished := Run(folder))
        return finished


def _entries(run: Run, boxes: pl.DataFrame, crops: pl.DataFrame) -> list[dict[str, Any]]:
    """A trail per unbroken stretch of a track. It passes through the track's own crops, so that none can escape."""
    entries = []
    for (camera, track), whole in boxes.group_by("camera", "track", maintain_order=True):
        about = run.camera(camera)
        margin = np.ceil(TRAIL_MARGIN * about["fps"])
        for _, rows in whole.group_by(
            (pl.col("frame").diff() > 2 * margin).fill_null(False).cum_sum(), maintain_order=True
        ):
            spaced = rows.filter(pl.col("frame").floordiv(max(round(TRAIL_STEP * about["fps"]), 1)).is_first_distinct())
            own_crops = crops.filter(pl.col("frame").is_between(rows["frame"][0], rows["frame"][-1]), track=track)
            marks = pl.concat([own.select("frame", *BOX) for own in (own_crops, spaced, rows.tail(1))])
            trail = np.pad(marks.unique("frame", keep="first").sort("frame").to_numpy(), [(1, 1), (0, 0)], mode="edge")
            trail[[0, -1], 0] += -margin, margin
            entries += trail_entries(trail, about["recordings"])
    return entries


def _scrub(run: Run, camera: str, forgotten: Forgotten) -> None:
    """Every chunk and encoder in the camera's folder, also those that the run does not use at present."""
    folder = run.camera_folder(camera)
    for path in folder.glob("*.detections.parquet") if forgotten.trails else ():
        chunk, detections = Chunk(folder, path.name.split(".")[0]), read_table(path)
        if forgotten.shown_by(detections)[1].any():
            for file in [*folder.glob(chunk.embeddings("*").name), *folder.glob(chunk.crops.name), path]:
                write_table(file, forgotten.removed_from(read_table(file), detections))
    if still := run.still(camera):
        write_atomically(still, forgotten.painted_out(still.read_bytes(), run.camera(camera)["size"]))


def _write_appearances(run: Run, appearances: pl.DataFrame) -> None:
    """A camera's centre is a mean of its people, so it and what it was subtracted from are made anew."""
    vectors, centres = np.zeros_like(appearances["embedding"].to_numpy()), []
    for camera in run.cameras:
        rows = np.flatnonzero(appearances["camera"] == camera)
        crops = run.crops(appearances["track"][rows].to_list(), pictures=False)
        centre = np.zeros(vectors.shape[1], np.float32)
        if crops.height:
            tracks, owner = np.unique(crops["track"], return_inverse=True)
            weights = crop_weights(crops["score"].to_numpy(), crops["visible"].to_numpy())
            looks = pooled(owner, weights, unit(crops["embedding"].to_numpy()), len(tracks))
            if run.settings.link.normalise:
                centre = centre_of(looks, run.manifest["models"]["encoder"]["emax"])
            vectors[np.searchsorted(appearances["track"], tracks)] = unit(looks - centre)
        centres.append(centre)
    write_table(run.folder / "centres.parquet", pl.DataFrame({"camera": run.cameras, "centre": np.array(centres)}))
    write_table(run.folder / "appearances.parquet", appearances.with_columns(embedding=pl.Series(vectors)))


def _drop_corrections(run: Run, forgotten: dict[str, Forgotten]) -> None:
    def is_gone(anchor: Anchor) -> bool:
        box = pl.DataFrame({"frame": anchor.frame} | dict(zip(BOX, anchor.box, strict=True)))
        return bool(forgotten.get(anchor.camera, Forgotten()).shown_by(box)[0][0])

    if corrections := stored_corrections(run):
        kept = [own for own in corrections if not (is_gone(own.first) or is_gone(own.second))]
        store_corrections(run, kept)
