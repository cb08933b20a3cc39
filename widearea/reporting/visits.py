"""What the page shows of each track: its path, its pictures, and the box that names it in a correction."""

import polars as pl

from widearea.boxes import BOX
from widearea.store import DETECTION_KEY, Run, read_table

MOST_PICTURES = 12_000  # about 40 MB of page
PICTURES_PER_TRACK = 4
PATH_POINTS = 24


def describe_tracks(run: Run, listed: pl.DataFrame, doubtful: pl.Series) -> pl.DataFrame:
    """`listed` are rows of `run.appearances`. Where pictures run short, the `doubtful` tracks come first."""
    boxes = run.tracks.lazy().join(listed.lazy().select("track"), on="track", how="semi", maintain_order="left")
    place, count = pl.int_range(pl.len()), pl.len().cast(pl.Int64)
    is_on_path = (place % (count // PATH_POINTS + 1) == 0) | (place == count - 1)
    feet = boxes.select("track", x=pl.col("left") + pl.col("width") / 2, y=pl.col("top") + pl.col("height"))
    paths = feet.cast({"x": pl.Int32, "y": pl.Int32}).group_by("track").agg(pl.col("x", "y").filter(is_on_path))
    anchors = boxes.filter("detected").filter((place == count // 2).over("track"))
    anchors = anchors.select("track", "frame", box=pl.concat_list(pl.col(BOX).cast(pl.Float64).round(2)))
    table = listed.select("track", "person", "camera", "start", "end")
    for more in [*pl.collect_all([paths, anchors]), _pictures(run, listed["track"], doubtful)]:
        table = table.join(more, on="track", how="left", maintain_order="left")
    return table.with_columns(pl.col("pictures").fill_null([]))


def _pictures(run: Run, tracks: pl.Series, doubtful: pl.Series) -> pl.DataFrame:
    """Each track's pictures in base64, best first: the clearest crop of each equal part of it."""
    parts = min(max(MOST_PICTURES // max(len(tracks), 1), 1), PICTURES_PER_TRACK)
    pictured = pl.concat([doubtful, tracks]).unique(maintain_order=True).head(MOST_PICTURES)
    crops = read_table(run.folder / "crops.parquet").filter(pl.col("track").is_in(pictured.implode()))
    crops = crops.sort("time").with_columns(
        part=(pl.int_range(pl.len()) * parts // pl.len()).over("track"),
        quality=pl.col("visible") * pl.col("score") * pl.col("height").sqrt(),
    )
    chosen = crops.sort("quality", descending=True, maintain_order=True).unique(["track", "part"], keep="first")
    found = [chosen.clear().with_columns(picture=pl.lit(None, pl.Binary))]
    chunks = {camera: run.chunks(camera) for camera in run.cameras}
    for (camera, place), rows in chosen.group_by("camera", "chunk"):
        if (file := chunks[camera][place].crops).exists():
            found.append(rows.join(read_table(file), on=DETECTION_KEY))
    best_first = pl.concat(found).sort("quality", "frame", descending=True)
    return best_first.group_by("track").agg(pictures=pl.col("picture").bin.encode("base64"))
