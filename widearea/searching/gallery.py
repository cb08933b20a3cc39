"""One run as a gallery to search. It stays in memory between queries, and writes nothing to the run folder."""

import os
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import polars as pl

from widearea.errors import InputError, suggestion
from widearea.linking.likeness import Likeness, Spread, reliability
from widearea.reid.encoder import distance, unit
from widearea.run_times import clock_window
from widearea.store import MANIFEST, Run, read_table

RUNS_KEPT = 16
SAME_PERSON = 0.5  # the least confidence in two tracks that linking gave to one person
CROWD = (50, 10_000)  # the bounds on how many strangers a match is weighed against
Folder = str | os.PathLike[str]


class Gallery:
    def __init__(self, folder: Path) -> None:
        self.run = Run(folder)
        if "encoder" not in self.run.manifest["models"]:
            raise InputError(f"{folder} was made from boxes alone, so it knows nobody's looks: run it with its videos")
        self.encoder: dict[str, str] = self.run.manifest["models"]["encoder"]
        self.tracks = self.run.appearances.drop("embedding")
        self.vectors = self.run.appearances["embedding"].to_numpy()
        self.ids, self.people, self.weights = (self.tracks[name].to_numpy() for name in ("track", "person", "weight"))

    def within(self, cameras: Sequence[str], start: object, end: object) -> np.ndarray:
        """Which tracks are in one of these cameras, if any are named, at some time from `start` to `end`."""
        first, last = clock_window(self.run, start, end)
        inside = (self.tracks["end"] >= first) & (self.tracks["start"] <= last)
        return (inside & self.tracks["camera"].is_in(cameras) if cameras else inside).to_numpy()

    def centred(self, crops: pl.DataFrame, own: bool) -> np.ndarray:
        """Raw embeddings, placed among those as linked. What is not this run's `own` gets its cameras' mean centre."""
        cameras, centres = self._centres["camera"].to_list(), self._centres["centre"].to_numpy()
        centre = centres[crops["camera"].cast(pl.Enum(cameras)).to_physical().to_numpy()] if own else self._mean_centre
        return unit(unit(crops["embedding"].to_numpy()) - centre)

    def link_confidence(self, rows: np.ndarray) -> np.ndarray:
        """How sure stage 3 was, from looks, place and time, that each track shows the person of these tracks."""
        confidence = SAME_PERSON * (self.people == self.people[rows[0]])
        for near, far in (("from_track", "to_track"), ("to_track", "from_track")):
            links = self.run.links.filter(pl.col(near).is_in(self.ids[rows].tolist()))
            np.maximum.at(confidence, np.searchsorted(self.ids, links[far].to_numpy()), links["confidence"].to_numpy())
        return confidence

    def look_confidence(
        self, rows: np.ndarray, similarity: np.ndarray, same_camera: np.ndarray, query_weight: float, crowd: int
    ) -> np.ndarray:
        """The probability from looks alone, for a person who is a priori one of `crowd` people."""
        trust = reliability(self.weights[rows]) * reliability(np.array(query_weight))
        across, within = (self._likeness[kind].evidence(distance(similarity), trust) for kind in ("across", "within"))
        return 1 / (1 + np.clip(crowd, *CROWD) * np.exp(-np.where(same_camera, within, across)))

    @cached_property
    def _likeness(self) -> dict[str, Likeness]:
        fitted = self.run.manifest["linked"]["likeness"]
        return {
            kind: Likeness(Spread(**own["same"]), Spread(**own["strangers"]), one_camera=kind == "within")
            for kind, own in fitted.items()
        }

    @cached_property
    def _centres(self) -> pl.DataFrame:
        return read_table(self.run.folder / "centres.parquet")

    @cached_property
    def _mean_centre(self) -> np.ndarray:
        used = self._centres.join(self.tracks["camera"].value_counts(), on="camera")
        return np.average(used["centre"].to_numpy(), axis=0, weights=used["count"]).astype(np.float32)


def open_galleries(runs: Folder | Sequence[Folder], cameras: Sequence[str] = ()) -> list[Gallery]:
    """Each run once. They must share an encoder, and have the named cameras among them."""
    listed = [runs] if isinstance(runs, str | os.PathLike) else runs
    galleries = list(map(_current, dict.fromkeys(Path(run).expanduser().resolve() for run in listed)))
    if not galleries:
        raise InputError("give at least one run folder to search")
    first = galleries[0]
    for other in galleries[1:]:
        if other.encoder["sha256"] != first.encoder["sha256"]:
            made = " and ".join(f"{own.run.folder} has {describe(own.encoder)}" for own in (first, other))
            raise InputError(f"the runs' encoders differ: {made}; search them apart, or run both with one --encoder")
    known = {camera for gallery in galleries for camera in gallery.run.cameras}
    for camera in set(cameras) - known:
        raise InputError(f"there is no camera {camera!r} to search; {suggestion(camera, known)}")
    return galleries


def describe(encoder: dict[str, str]) -> str:
    return f"{encoder['name']} ({encoder['sha256'][:11]})"


def _current(folder: Path) -> Gallery:
    """Whatever changes a run replaces its manifest, so a gallery never outlives a new linking or a forgetting."""
    if not (folder / MANIFEST).is_file():
        return Gallery(folder)  # which says what is wrong
    status = (folder / MANIFEST).stat()
    return _kept(folder, (status.st_ino, status.st_mtime_ns, status.st_size))


@lru_cache(RUNS_KEPT)
def _kept(folder: Path, version: tuple[int, ...]) -> Gallery:
    return Gallery(folder)
