"""Whom to look for: tracks of the first run, or crops from photos."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from widearea.boxes import BOX, centres
from widearea.errors import InputError
from widearea.reid.encoder import unit
from widearea.run_times import clock_seconds
from widearea.searching.gallery import Gallery
from widearea.searching.steps import Steps, minimised, sharpness
from widearea.times import format_seconds

NEAR_IN_TIME = 0.5  # seconds from the asked time to a box; times are shown rounded to whole seconds


@dataclass(frozen=True)
class Query:
    home: Gallery
    steps: Steps
    rows: np.ndarray = field(default_factory=lambda: np.empty(0, int))  # the query's own tracks in `home`
    photos: pl.DataFrame | None = None

    def rows_in(self, gallery: Gallery) -> np.ndarray:
        return self.rows if gallery is self.home else self.rows[:0]

    @property
    def weight(self) -> float:
        """The clear crops that the query is worth."""
        return float(self.home.weights[self.rows].sum()) if self.photos is None else self.photos.height

    def pooled(self, gallery: Gallery) -> np.ndarray:
        """One unit vector to compare with the gallery's tracks, or zeros if the query has no crop."""
        if not self.weight:
            return np.zeros(gallery.vectors.shape[1], np.float32)
        if len(rows := self.rows_in(gallery)) and self.steps.on.isdisjoint({"filter", "poses"}):
            return unit(np.sqrt(gallery.weights[rows]) @ gallery.vectors[rows]).astype(np.float32)
        return unit(self.poses(gallery).mean(axis=0))

    def poses(self, gallery: Gallery) -> np.ndarray:
        return gallery.centred(self.key_crops, own=bool(len(self.rows_in(gallery))))

    @cached_property
    def key_crops(self) -> pl.DataFrame:
        """The crops or photos that the first two steps leave."""
        tracks = self.home.ids[self.rows].tolist()
        crops = self.home.run.crops(tracks, pictures=bool(self.steps.on)) if self.photos is None else self.photos
        sharp = np.ones(crops.height)
        if "filter" in self.steps.on and not crops["picture"].has_nulls():
            sharp = np.array([sharpness(picture) for picture in pictures_of(crops)])
        vectors = self.home.centred(crops, own=self.photos is None)
        return crops[minimised(vectors, crops["visible"].to_numpy(), sharp, self.steps)]


def pictures_of(crops: pl.DataFrame) -> list[np.ndarray]:
    import cv2

    return [np.asarray(cv2.imdecode(np.frombuffer(own, np.uint8), cv2.IMREAD_COLOR)) for own in crops["picture"]]


def rows_of(gallery: Gallery, kind: str, number: int) -> np.ndarray:
    """The rows of a `person` or a `track`."""
    numbers = gallery.people if kind == "person" else gallery.ids
    if not len(rows := np.flatnonzero(numbers == number)):
        known = f"give one from {numbers.min()} to {numbers.max()}" if len(numbers) else "nobody was seen in it"
        raise InputError(f"{gallery.run.folder} has no {kind} {number}: {known}")
    return rows


def track_at(gallery: Gallery, place: Sequence[Any]) -> int:
    """The track whose box holds a point at a time. Of several, the one whose middle is nearest."""
    try:
        camera, moment, *coordinates = place
        x, y = map(float, coordinates)
    except (TypeError, ValueError):
        raise InputError("--at takes a camera, a time, and x and y in pixels, as in cam2 1:30 410 220") from None
    gallery.run.camera(camera)
    time = clock_seconds(gallery.run, "--at", moment)
    reach = max(NEAR_IN_TIME, 1 / gallery.run.camera(camera)["fps"])
    near = pl.col("camera") == camera, pl.col("time").is_between(time - reach, time + reach)
    with (gallery.run.folder / "tracks.parquet").open("rb") as file:
        seen = pl.scan_parquet(file).filter(*near).select("track", "time", *BOX).collect()
    lag = (pl.col("time") - time).abs()
    seen = seen.filter(lag == lag.min().over("track"))
    boxes = seen.select(BOX).to_numpy()
    offsets = np.abs(centres(boxes) - (x, y)) / boxes[:, 2:]
    holding = np.flatnonzero((offsets <= 0.5).all(axis=1))
    if not len(holding):
        others = ", ".join(f"{left:.0f} {top:.0f}" for left, top in centres(boxes))
        cure = f"people stand at {others}" if others else "nobody is in view then, so give another time"
        raise InputError(f"no track is at {x:g} {y:g} in {camera} at {format_seconds(time)}: {cure}")
    lags = seen.select(lag).to_series().to_numpy()[holding]
    return seen["track"][int(holding[np.lexsort((np.hypot(*offsets[holding].T), lags))[0]])]
