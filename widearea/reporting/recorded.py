"""When a camera has footage."""

import json

import polars as pl

from widearea.store import Run


def longest_pause(fps: float) -> float:
    """The most seconds between two pictures that are not yet a gap in the footage."""
    return max(0.5, 3 / fps)


def pictures_read(run: Run, camera: str) -> pl.DataFrame:
    """The frame and time of each picture that the run covers and could decode."""
    about = run.camera(camera)
    notes = [json.loads(chunk.notes.read_bytes()) for chunk in run.chunks(camera)] if about["frames_lost"] else []
    lost = [frame for note in notes for frame in note["frames_lost"]]
    covered = pl.col("frame").is_between(about["first_frame"], about["last_frame"]) & ~pl.col("frame").is_in(lost)
    return run.timeline(camera).select("frame", "time").filter(covered)


def stretches(run: Run, camera: str) -> list[tuple[float, float]]:
    """The start and end of each unbroken stretch of footage, on the shared clock."""
    fps, time = run.camera(camera)["fps"], pl.col("time")
    stretch = (time.diff() > longest_pause(fps)).fill_null(False).cum_sum().alias("stretch")
    grouped = pictures_read(run, camera).group_by(stretch, maintain_order=True)
    return grouped.agg(start=time.first(), end=time.last() + 1 / fps).drop("stretch").rows()
