"""Checking each camera's files before any long work starts, and cutting them into chunks."""

import os
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from widearea.boxes import BOX
from widearea.datasets.mot import read_mot, read_seqinfo
from widearea.errors import InputError
from widearea.settings import Camera
from widearea.video.footage import PICTURE, Footage, Passage, pictures_between, read_headers
from widearea.video.frame import Size, fitted, jpeg
from widearea.video.sources import expand, fingerprint, is_image, opening_hash

CHUNK_SECONDS = 60.0
RUN_IN_SECONDS = 0.6
STILL_LONG_SIDE = 1280
MAX_FRAMES = 20_000_000  # of a camera that has boxes alone


@dataclass(frozen=True)
class CameraInput:
    name: str
    settings: Camera
    files: list[Path]  # none when there are boxes alone
    parts: list[tuple[Path, datetime | None]]  # each recording, with the time in its header
    size: Size
    fps: float | None  # as stated by the user or the sequence; otherwise the timestamps tell
    given: pl.DataFrame | None  # detections or tracks from a file
    length: int  # frames, when there are boxes alone
    fingerprint: str
    first_picture: bytes | None = None  # a JPEG

    @property
    def paths(self) -> list[Path]:
        return [*self.files, *filter(None, [self.settings.detections, self.settings.tracks])]


def check_camera(name: str, camera: Camera) -> CameraInput:
    """Look at the start of each of a camera's files, and refuse whatever would fail later."""
    if any(np.abs(polygon).max() <= 1 for polygon in camera.ignore):
        raise InputError(f"cameras.{name}.ignore has a polygon within one pixel: write pixels, not shares of the size")
    try:
        return _checked(name, camera)
    except OSError as error:
        raise InputError(f"{error.filename or name} cannot be read ({error.strerror}): check the path") from error


def _checked(name: str, camera: Camera) -> CameraInput:
    files = expand(camera.source)
    box_file = camera.detections or camera.tracks
    for path in [*files, *filter(None, [box_file])]:
        if (readable := os.fsencode(path).decode(errors="replace")) != str(path):
            raise InputError(f"{readable} has a name that is not UTF-8, which run.json cannot hold: rename it")
    given = _read_boxes(box_file, is_tracks=camera.tracks is not None) if box_file else None
    beside = files[0].parent if files else box_file
    sequence = read_seqinfo(beside) if beside and (not files or is_image(files[0])) else None
    fps = camera.fps or (sequence.fps if sequence else None)
    identity = fingerprint(files, box_file)
    if files:
        headers = read_headers(files, fps)
        first = next(headers)
        times = [first.recorded, *(header.recorded for header in headers)]
        still = jpeg(first.frame.scaled(fitted(first.frame.size, STILL_LONG_SIDE)))
        parts = list(zip(files, times, strict=False))
        return CameraInput(name, camera, files, parts, first.frame.size, fps, given, 0, identity, still)
    assert given is not None and box_file is not None
    if fps is None:
        raise InputError(f"{box_file} comes with no pictures and no seqinfo.ini: set its camera's `fps`, or pass --fps")
    ends = given.select(pl.col("left") + pl.col("width"), pl.col("top") + pl.col("height"), "frame").max()
    right, bottom, last = (int(end or 1) for end in ends.row(0))
    size, length = ((sequence.width, sequence.height), sequence.length) if sequence else ((right, bottom), last)
    if max(length, last) > MAX_FRAMES:
        raise InputError(
            f"{box_file} reaches frame {max(length, last)}; the limit is {MAX_FRAMES}: count frames from 1"
        )
    return CameraInput(name, camera, [], [(box_file, None)], size, fps, given, max(length, last), identity)


def _read_boxes(path: Path, is_tracks: bool) -> pl.DataFrame:
    boxes = read_mot(path)
    score = pl.col("score")
    if is_tracks:
        repeated = boxes.filter(pl.struct("frame", "id").is_duplicated())
        if repeated.height:
            frame, track = repeated.select("frame", "id").row(0)
            raise InputError(
                f"{path}: id {track} has two boxes in frame {frame}; if these are detections, use --detections"
            )
        score = pl.when(score.is_between(0, 1, closed="right")).then(score).otherwise(1.0)
    elif boxes["score"].n_unique() == 1:
        score = pl.lit(1.0)
    elif not boxes["score"].is_between(0, 1).all():  # ACF's and DPM's are not probabilities, so only their order counts
        score = 0.15 + 0.85 * score.rank() / pl.len()
    return boxes.select("frame", "id", *BOX, score=score).sort("frame", *BOX)


class Schedule:
    """A camera's pictures, real or implied by its boxes, and the fixed chunks that they fall into."""

    def __init__(self, camera: CameraInput, part_starts: list[float] | None) -> None:
        self.camera = camera
        self.footage = Footage(camera.files, camera.size, camera.fps, part_starts) if camera.files else None
        if self.footage:
            self.pictures, self.fps = self.footage.pictures, self.footage.fps
        else:
            self.pictures, self.fps = np.zeros(camera.length, PICTURE), camera.fps or 1.0
            self.pictures["frame"] = np.arange(1, camera.length + 1)
            self.pictures["time"] = np.arange(camera.length) / self.fps
        last = self.footage.length if self.footage else camera.length
        if camera.given is not None and (beyond := camera.given.filter(pl.col("frame") > last)).height:
            raise InputError(
                f"{camera.paths[-1]} has frame {beyond['frame'][-1]}, but camera {camera.name} ends at frame {last}: "
                "give the boxes that belong to this footage"
            )

    def chunks(self, start: float, end: float) -> list[np.ndarray]:
        """The pictures of each chunk between two times, in seconds from the camera's first."""
        pictures = pictures_between(self.pictures, start, end)
        minute = (pictures["time"] + 1e-6) // CHUNK_SECONDS
        return np.split(pictures, np.flatnonzero(np.diff(minute)) + 1) if len(pictures) else []

    def passage(self, pictures: np.ndarray, run_in: float) -> Passage:
        """A chunk's pictures, and before them the run-in that warms the tracker up."""
        start, end = pictures["time"][0] - max(run_in, RUN_IN_SECONDS), pictures["time"][-1] + 1e-5
        own = pictures_between(self.pictures, start, end)
        return self.footage.passage(own) if self.footage else Passage(self.camera.size, own, {})

    @cached_property
    def recordings(self) -> list[tuple[str, int, int]]:
        """For each file (of images, the first): a hash of it, the frames before it, and its last frame."""
        spans = self.footage.spans if self.footage else {0: (0, self.camera.length)}
        return [(opening_hash(self.camera.paths[part]), *span) for part, span in spans.items()]

    def timeline(self) -> pl.DataFrame:
        starts = np.array(self.footage.starts if self.footage else [0.0])[self.pictures["part"]]
        is_images = bool(self.camera.files) and is_image(self.camera.files[0])
        columns = {name: self.pictures[name].copy() for name in ("frame", "time")}
        position = np.zeros(len(starts)) if is_images else self.pictures["time"] - starts
        return pl.DataFrame(
            columns | {"file": self.pictures["rank" if is_images else "part"].copy(), "position": position}
        )
