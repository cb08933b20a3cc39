"""What the page shows of each track: its path, its pictures, and the box that names it in a correction."""

import polars as pl

from widearea.boxes import BOX
from widearea.store import DETECTION_KEY, Run, read_table

MOST_PICTURES = 12_000  # about 40 MB of page
PICTURES_PER_TRACK = 4
PATH_STEP, PATH_POINTS = 0.4, (8, 300)  # seconds between a path's points; the fewest and most of them
UPRIGHT = 0.45  # width over height; a wider crop seldom shows the whole person
PLACE, COUNT = pl.int_range(pl.len()), pl.len().cast(pl.Int64)  # of a track's rows


def describe_tracks(run: Run, listed: pl.DataFrame, doubtful: pl.Series) -> pl.DataFrame:
    """`listed` are rows of `run.appearances`. Where pictures run short, the `doubtful` tracks come first."""
    boxes = run.tracks.lazy().join(listed.lazy().select("track"), on="track", how="semi", maintain_order="left")
    # Crops keep the box as detected, which names a track more surely than a smoothed one. Boxes alone have no crops.
    middles = [_middles(run.crop_index.lazy().sort("frame")), _middles(boxes.filter("detected"))]
    anchors = pl.concat(middles).unique("track", keep="first")
    table = listed.select("track", "person", "camera", "start", "end")
    for more in [*pl.collect_all([_paths(boxes), anchors]), _pictures(run, listed["track"], doubtful)]:
        table = table.join(more, on="track", how="left", maintain_order="left")
    return table.with_columns(pl.col("pictures").fill_null([]))


def _paths(boxes: pl.LazyFrame) -> pl.LazyFrame:
    points = ((pl.max("time") - pl.min("time")) / PATH_STEP).clip(*PATH_POINTS).cast(pl.Int64)
    is_on_path = (PLACE % (COUNT // points + 1) == 0) | (PLACE == COUNT - 1)
    feet = boxes.select("track", "time", x=pl.col("left") + pl.col("width") / 2, y=pl.col("top") + pl.col("height"))
    return feet.cast({"x": pl.Int32, "y": pl.Int32}).group_by("track").agg(pl.col("x", "y").filter(is_on_path))


def _middles(boxes: pl.LazyFrame) -> pl.LazyFrame:
    middle = boxes.filter((PLACE == COUNT // 2).over("track"))
    return middle.select("track", "frame", box=pl.concat_list(pl.col(BOX).cast(pl.Float64).round(2)))


def _pictures(run: Run, tracks: pl.Series, doubtful: pl.Series) -> pl.DataFrame:
    """Each track's pictures in base64, best first: the clearest crop of each equal part of it."""
    parts = min(max(MOST_PICTURES // max(len(tracks), 1), 1), PICTURES_PER_TRACK)
    pictured = pl.concat([doubtful, tracks]).unique(maintain_order=True).head(MOST_PICTURES)
    crops = run.crop_index.filter(pl.col("track").is_in(pictured.implode()))
    wholeness = (UPRIGHT * pl.col("height") / pl.col("width")).clip(0, 1) ** 2
    crops = crops.sort("time").with_columns(
        part=(PLACE * parts // COUNT).over("track"),
        quality=pl.col("visible") * pl.col("score") * wholeness * pl.col("height") ** 0.25,
    )
    chosen = crops.sort("quality", descending=True, maintain_order=True).unique(["track", "part"], keep="first")
    found = [chosen.clear().with_columns(picture=pl.lit(None, pl.Binary))]
    for (camera, place), rows in chosen.group_by("camera", "chunk"):
        if (file := run.chunk(camera, place).crops).exists():
            found.append(rows.join(read_table(file), on=DETECTION_KEY))
    best_first = pl.concat(found).sort("quality", "frame", descending=True)
    return best_first.group_by("track").agg(pictures=pl.col("picture").bin.encode("base64"))
