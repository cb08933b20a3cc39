"""Boxes in the text formats that benchmarks score."""

from collections.abc import Mapping
from pathlib import Path

import polars as pl

from widearea.boxes import BOX
from widearea.datasets.networks import NETWORK_FORMATS
from widearea.files import atomic


def write_mot(tracks: pl.DataFrame, id_column: str, path: Path) -> None:
    """One camera's boxes for MOTChallenge and TrackEval."""
    unknown = {axis: pl.lit(-1) for axis in "xyz"}
    rows = tracks.with_columns(pl.col("left", "top") + 1, **unknown).select("frame", id_column, *BOX, "score", *unknown)
    _write(rows.sort("frame", id_column), ",", path)


def write_network(tracks: pl.DataFrame, numbers: Mapping[str, int], format: str, path: Path) -> None:
    """Every camera's boxes in whole pixels, as a DukeMTMC or an AI City submission."""
    layout = NETWORK_FORMATS[format]
    rows = tracks.with_columns(
        pl.col("left", "top") + layout.first_pixel,
        camera=pl.col("camera").cast(pl.String).replace_strict(numbers, return_dtype=pl.Int64),
        id="person",
    )
    rows = rows.select(layout.columns).with_columns(pl.col(BOX).round().cast(pl.Int64))
    if format == "aicity":
        rows = rows.with_columns(world_x=-1, world_y=-1)
    _write(rows.sort("camera", "frame", "id"), " ", path)


def _write(rows: pl.DataFrame, separator: str, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with atomic(path) as partial, partial.open("wb") as file:
        rows.write_csv(file, include_header=False, separator=separator, float_precision=2)
