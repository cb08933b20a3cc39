"""An analyst's tables: visits, counts and flows. Times are seconds on the shared clock."""

import polars as pl

from widearea.run_times import pictures_read
from widearea.store import Run

ROUNDING = 1e-6  # seconds: keeps a frame that is exactly on an interval's edge from falling before it


def visits(run: Run) -> pl.DataFrame:
    """One row per track, with the file and the seconds into it at which the visit begins."""
    spans = run.tracks.group_by("person", "camera", "track").agg(
        entered=pl.col("time").min(),
        left=pl.col("time").max(),
        first_frame=pl.col("frame").min(),
        last_frame=pl.col("frame").max(),
    )
    tables = []
    for camera in run.cameras:
        own = spans.filter(pl.col("camera") == camera).sort("first_frame")
        pictures = run.timeline(camera).select("source", "position", first_frame="frame")
        tables.append(own.join_asof(pictures, on="first_frame", strategy="forward"))
    columns = "person", "camera", "track", "entered", "left", "dwell", "source", "position", "first_frame", "last_frame"
    table = pl.concat(tables).with_columns(dwell=pl.col("left") - pl.col("entered"))
    return table.select(columns).sort("entered", "track")


def counts(run: Run, interval: float) -> pl.DataFrame:
    """Per camera and interval that has footage: people seen, most at once, and visits that began and ended."""
    origin = run.origin
    since_midnight = (
        (origin - origin.replace(hour=0, minute=0, second=0, microsecond=0)).total_seconds() if origin else 0
    )

    def slot(column: str) -> pl.Expr:
        return ((pl.col(column) + since_midnight + ROUNDING) // interval).cast(pl.Int64).alias("slot")

    recorded = []
    for camera in run.cameras:
        fps = run.camera(camera)["fps"]
        seconds = pictures_read(run, camera).group_by(slot("time")).agg(seconds_recorded=pl.len() / fps)
        recorded.append(seconds.with_columns(camera=pl.lit(camera)))
    boxes, stays = run.tracks, visits(run)
    tallies = [
        boxes.group_by("camera", slot("time")).agg(
            people=pl.col("person").n_unique(), most_at_once=pl.col("frame").unique_counts().max()
        ),
        stays.group_by("camera", slot("entered")).agg(arrivals=pl.len()),
        stays.group_by("camera", slot("left")).agg(departures=pl.len()),
    ]
    table = pl.concat(recorded)
    for tally in tallies:
        table = table.join(tally, on=["camera", "slot"], how="full", coalesce=True)
    start = pl.col("slot") * float(interval) - since_midnight
    table = table.sort("camera", "slot").fill_null(0).with_columns(start=start, end=start + interval)
    return table.select(
        "camera", "start", "end", "people", "most_at_once", "arrivals", "departures", "seconds_recorded"
    )


def flows(run: Run) -> pl.DataFrame:
    """Per pair of cameras: how often a person's next visit was to the second, and the seconds in between."""
    steps = visits(run).select(
        "person",
        pl.col("camera").alias("from"),
        to=pl.col("camera").shift(-1).over("person"),
        seconds=pl.col("entered").shift(-1).over("person") - pl.col("left"),
    )
    seconds = pl.col("seconds")
    pairs = steps.filter(pl.col("from") != pl.col("to")).group_by("from", "to")
    return pairs.agg(
        transits=pl.len(),
        people=pl.col("person").n_unique(),
        shortest=seconds.min(),
        median=seconds.median(),
        longest=seconds.max(),
    ).sort("from", "to")
