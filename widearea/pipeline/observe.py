"""Observing one chunk: frames, detections, tubes, crops, embeddings, files."""

import json
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from widearea.boxes import BOX
from widearea.detection.attention import Watcher, next_interval
from widearea.files import write_atomically
from widearea.forgotten import Forgotten
from widearea.pipeline.memory import return_free_memory
from widearea.pipeline.models import Models
from widearea.pipeline.prefetch import prefetched
from widearea.reid.gallery import Gallery
from widearea.settings import Settings
from widearea.store import Chunk, crop_table, embedding_table, read_table, write_table
from widearea.tracking.tubes import TubeBuilder
from widearea.video.footage import Passage
from widearea.video.frame import Frame
from widearea.video.recording import Damage

PREFETCHED_PIXELS = 66_000_000
Advance = Callable[[float], None]  # is told the seconds of footage done; raises to stop the work


@dataclass(frozen=True)
class ChunkJob:
    """All that a worker needs. Its result depends on nothing else, so jobs may run in any order, anywhere."""

    files: Chunk
    passage: Passage  # with the run-in
    first_frame: int
    settings: Settings
    ignore: list[np.ndarray]
    given: pl.DataFrame | None  # boxes from a file, instead of a detector
    given_tracks: bool
    encoder_key: str
    forgotten: Forgotten
    period: float  # seconds between the camera's pictures

    @property
    def seconds(self) -> float:
        return float(np.ptp(self.passage.pictures["time"]))

    @property
    def has_pictures(self) -> bool:
        return bool(self.passage.excerpts)

    def is_done(self) -> bool:
        needed = [self.files.detections, self.files.notes]
        if self.has_pictures:
            needed += [self.files.embeddings(self.encoder_key), *[self.files.crops] * self.settings.reid.keep_crops]
        return all(path.exists() for path in needed)


def observe(job: ChunkJob, models: Models, pool: Executor, advance: Advance) -> None:
    """Write whichever of the chunk's files are missing. `pool` runs the encoder."""
    began, damage = time.perf_counter(), Damage()
    gallery = Gallery(models.encoder, pool, job.settings.reid.keep_crops) if job.has_pictures else None
    notes: dict[str, Any] = {"frames_lost": [], "frames_damaged": [], "frames_detected": 0, "seconds": 0.0}
    if job.files.detections.exists() and job.files.notes.exists():
        detections, notes = read_table(job.files.detections), json.loads(job.files.notes.read_bytes())
        _embed_known(job, detections, models, gallery, damage, advance)
    elif job.given is not None:
        detections = _track_given(job, job.given)
        _embed_known(job, detections, models, gallery, damage, advance)
    else:
        assert gallery is not None
        detections, notes["frames_detected"] = _detect_and_embed(job, models, gallery, damage, advance)
    tables = {job.files.detections: detections}
    if gallery and job.settings.reid.keep_crops:
        tables[job.files.crops] = crop_table(gallery.keys, gallery.pictures)
    if gallery:
        tables[job.files.embeddings(job.encoder_key)] = embedding_table(gallery.keys, gallery.embeddings())
    for key, frames in (("frames_lost", damage.lost), ("frames_damaged", damage.marred)):
        notes[key] = sorted({*notes[key], *(frame for frame in frames if frame >= job.first_frame)})
    notes["seconds"] += time.perf_counter() - began
    write_atomically(job.files.notes, json.dumps(notes))
    for path, table in tables.items():
        write_table(path, job.forgotten.removed_from(table, detections) if job.forgotten.trails else table)
    return_free_memory()


def _detect_and_embed(
    job: ChunkJob, models: Models, gallery: Gallery, damage: Damage, advance: Advance
) -> tuple[pl.DataFrame, int]:
    settings, pictures = job.settings.detect, job.passage.pictures
    offered = job.passage.cheapest(settings.max_rate)
    numbers, times = pictures["frame"][offered], pictures["time"][offered]
    # A frame is taken when it lies nearer to the time that is due than the next one does. Seams are always taken.
    latest = dict(zip(numbers.tolist(), np.r_[(times[1:] + times[:-1]) / 2, np.inf].tolist(), strict=True))
    latest[int(numbers[numbers >= job.first_frame][0])] = np.inf
    watcher, builder = Watcher(models.detector, settings, job.passage.size), _tube_builder(job)
    due, looks = -np.inf, 0
    with _frames(job, offered | (models.encoder.clip_length > 1), damage, advance) as frames:
        for frame in frames:
            gallery.see(frame)
            if frame.number not in latest or latest[frame.number] < due:
                continue
            found = watcher.look(frame, anyone_in_view=bool(builder.tracker.tubes))
            if found is not None:
                tubes, boxes, cropped = builder.add(frame.number, frame.time, found, watcher.shift)
                gallery.note(frame.number, tubes, boxes)
                gallery.take(tubes[cropped], boxes[cropped])
                looks += 1
            due = frame.time + next_interval(builder.tracker.speeds(), settings)
    return builder.table(), looks


def _tube_builder(job: ChunkJob) -> TubeBuilder:
    return TubeBuilder(job.settings, job.passage.size, job.ignore, job.first_frame, job.period)


def _track_given(job: ChunkJob, given: pl.DataFrame) -> pl.DataFrame:
    builder = _tube_builder(job)
    if not job.given_tracks:
        given = given.filter(pl.col("score") >= job.settings.detect.min_score)
    frames, ids, boxes = given["frame"].to_numpy(), given["id"].to_numpy(), given.select(*BOX, "score").to_numpy()
    numbers, starts, counts = np.unique(frames, return_index=True, return_counts=True)
    times = np.interp(numbers, job.passage.pictures["frame"], job.passage.pictures["time"])
    for number, seconds, start, end in zip(numbers, times, starts, starts + counts, strict=True):
        builder.add(number, seconds, boxes[start:end], None, ids[start:end] if job.given_tracks else None)
    return builder.table()


def _embed_known(
    job: ChunkJob, detections: pl.DataFrame, models: Models, gallery: Gallery | None, damage: Damage, advance: Advance
) -> None:
    """Decode just what the chosen crops of known detections need."""
    if gallery is None:
        advance(job.seconds)
        return
    by_frame = detections.partition_by("frame", as_dict=True)
    chosen = detections.filter("cropped")["frame"].to_numpy()
    wanted = np.isin(job.passage.pictures["frame"], chosen[:, None] - np.arange(models.encoder.clip_length))
    unnoted = iter(sorted(by_frame))
    with _frames(job, wanted, damage, advance) as frames:
        noted = 0
        for frame in frames:
            gallery.see(frame)
            while noted < frame.number and (key := next(unnoted, None)):
                (noted,) = key
                gallery.note(noted, by_frame[key]["tube"].to_numpy(), by_frame[key].select(BOX).to_numpy())
            if noted == frame.number:
                rows = by_frame[(noted,)].filter("cropped")
                gallery.take(rows["tube"].to_numpy(), rows.select(BOX).to_numpy().astype(float))


@contextmanager
def _frames(job: ChunkJob, wanted: np.ndarray, damage: Damage, advance: Advance) -> Iterator[Iterator[Frame]]:
    def reported(frames: Iterator[Frame]) -> Iterator[Frame]:
        reached = job.passage.pictures["time"][0]
        for frame in frames:
            yield frame
            advance(frame.time - reached)
            reached = frame.time
        advance(job.passage.pictures["time"][-1] - reached)

    ahead = min(max(PREFETCHED_PIXELS // int(np.prod(job.passage.size)), 2), 32)
    with prefetched(job.passage.frames(wanted, damage), ahead) as frames:
        yield reported(frames)
