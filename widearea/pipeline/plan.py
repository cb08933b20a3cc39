"""What a run has to observe: each camera's chunks as jobs, in a folder named after all that they depend on."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from widearea.errors import InputError
from widearea.files import digest, write_atomically
from widearea.forgotten import Forgotten, forgotten_in, read_entries
from widearea.pipeline.inputs import CameraInput, Schedule
from widearea.pipeline.models import Models
from widearea.pipeline.observe import ChunkJob
from widearea.store import OBSERVED, Chunk, write_table
from widearea.terminal import progress
from widearea.times import format_seconds
from widearea.video.clock import SharedClock


@dataclass(frozen=True)
class CameraPlan:
    schedule: Schedule
    chunks: list[np.ndarray]  # the pictures of each job, without its run-in
    end: float  # --to, in seconds from the camera's first picture
    folder: Path
    jobs: list[ChunkJob]
    forgotten: Forgotten

    def prepare_folder(self, keep_pictures: bool) -> None:
        self.folder.parent.mkdir(mode=0o700, exist_ok=True)
        self.folder.mkdir(mode=0o700, exist_ok=True)
        write_table(self.folder / "timeline.parquet", self.schedule.timeline())
        camera = self.schedule.camera
        # Outside --from and --to nobody is observed, so nobody could be painted out.
        is_observed = bool(self.jobs) and self.jobs[0].first_frame == self.schedule.pictures["frame"][0]
        if not is_observed:
            (self.folder / "still.jpg").unlink(missing_ok=True)
        elif keep_pictures and camera.first_picture is not None:
            write_atomically(self.folder / "still.jpg", self.forgotten.painted_out(camera.first_picture, camera.size))


def plan_cameras(folder: Path, inputs: list[CameraInput], clock: SharedClock, models: Models) -> list[CameraPlan]:
    """Index each camera and cut it into jobs. Nothing is written, so an error here costs the run folder nothing."""
    settings = models.settings
    start = -math.inf if settings.start is None else clock.seconds(settings.start)
    end = math.inf if settings.end is None else clock.seconds(settings.end)
    if end <= start:
        raise InputError(f"--to is {format_seconds(end)} and --from is {format_seconds(start)}: --to must be later")
    schedules, plans = [], []
    with progress("Indexing", len(inputs)) as advance:
        for camera in inputs:
            schedules.append(Schedule(camera, clock.part_starts[camera.name]))
            advance(1)
    entries = read_entries(folder)
    for camera, schedule in zip(inputs, schedules, strict=True):
        offset, part_starts = clock.offsets[camera.name], clock.part_starts[camera.name]
        chunks = schedule.chunks(start - offset, end - offset)
        own_folder = folder / OBSERVED / _observation_key(schedule, part_starts, models)
        forgotten = forgotten_in(entries, schedule.recordings)
        jobs = [_job(schedule, pictures, own_folder, models, forgotten) for pictures in chunks]
        plans.append(CameraPlan(schedule, chunks, end - offset, own_folder, jobs, forgotten))
    if not any(plan.jobs for plan in plans):
        last = max(plan.schedule.pictures["time"][-1] + clock.offsets[plan.schedule.camera.name] for plan in plans)
        span = f"{format_seconds(min(clock.offsets.values()))} to {format_seconds(last)}"
        raise InputError(f"no footage lies between --from and --to: the cameras run from {span} on the shared clock")
    return plans


def _observation_key(schedule: Schedule, part_starts: list[float] | None, models: Models) -> str:
    """Changes with each input, model and setting that the camera's tubes depend on. An upgrade keeps finished work."""
    settings, camera = models.settings, schedule.camera
    content = camera.fingerprint, [part.checksum for part in schedule.footage.parts] if schedule.footage else None
    footage = camera.name, content, camera.size, camera.fps, part_starts, camera.settings.ignore
    if camera.given is None:
        boxes: list[object] = [
            models.detector.fingerprint,
            models.device,
            settings.detect.model_dump(exclude={"model"}),
        ]
    else:
        boxes = [bool(camera.settings.tracks), settings.detect.min_score]
    return digest(footage, boxes, settings.sort.model_dump(), settings.reid.interval, settings.reid.min_visible)


def _job(schedule: Schedule, pictures: np.ndarray, folder: Path, models: Models, forgotten: Forgotten) -> ChunkJob:
    camera, (first, last) = schedule.camera, pictures["frame"][[0, -1]].tolist()
    passage = schedule.passage(pictures, models.detector.run_in if camera.given is None else 0)
    given = camera.given
    if given is not None:
        low, high = given["frame"].search_sorted(pl.Series([passage.pictures["frame"][0], last + 1]))
        given = given[low:high]
    return ChunkJob(
        files=Chunk(folder, f"{first:08}-{last:08}"),
        passage=passage,
        first_frame=first,
        settings=models.settings,
        ignore=[np.array(polygon) for polygon in camera.settings.ignore],
        given=given,
        given_tracks=camera.settings.tracks is not None,
        encoder_key=models.encoder_key if camera.files else "",
        forgotten=forgotten.between(first, last),
        period=1 / schedule.fps,
    )
