"""A run's shared clock: when each camera has footage, and times as users write and read them."""

import json
import math
from datetime import UTC, datetime, timedelta

import polars as pl

from widearea.errors import InputError
from widearea.store import Run
from widearea.times import parse_moment, zone_named
from widearea.video.clock import SharedClock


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


def clock_seconds(run: Run, flag: str, moment: object) -> float:
    """A time as the user wrote it, on the run's shared clock."""
    try:
        return SharedClock({}, {}, run.origin, "", run.manifest["clock"]["zone"]).seconds(parse_moment(moment))
    except ValueError as error:
        raise InputError(f"{flag} {moment}: {error}") from None


def clock_window(run: Run, start: object, end: object) -> tuple[float, float]:
    """--from and --to in seconds. One that is not given sets no limit."""
    first = -math.inf if start is None else clock_seconds(run, "--from", start)
    last = math.inf if end is None else clock_seconds(run, "--to", end)
    if first > last:
        raise InputError(f"--from {start} is later than --to {end}: swap them")
    return first, last


def with_dates(table: pl.DataFrame, run: Run, *columns: str) -> pl.DataFrame:
    """Write these columns as wall-clock times, if the run has them. Each bears the UTC offset of its own moment."""
    origin, zone = run.origin, run.manifest["clock"]["zone"]
    if origin is None:
        return table

    def written(seconds: float) -> str:
        elapsed = timedelta(milliseconds=round(1000 * seconds))
        moment: datetime = origin + elapsed
        if origin.tzinfo and zone:
            moment = (origin.astimezone(UTC) + elapsed).astimezone(zone_named(zone))
        return moment.isoformat(" ", "milliseconds")

    for column in columns:
        texts = {seconds: written(seconds) for seconds in table[column].unique()}
        table = table.with_columns(pl.col(column).replace_strict(texts, return_dtype=pl.String))
    return table
