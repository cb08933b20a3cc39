"""The main job: observe every camera, then link."""

import contextlib
import json
import math
import os
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from widearea import __version__
from widearea.detection.detector import DetectorFunction
from widearea.errors import InputError
from widearea.files import digest, write_atomically
from widearea.pipeline.executors import job_runner
from widearea.pipeline.folder import claimed, default_folder, finished_cameras, tidy
from widearea.pipeline.inputs import CameraInput, Schedule, check_camera
from widearea.pipeline.models import Models
from widearea.pipeline.observe import ChunkJob
from widearea.pipeline.relink import link_folder
from widearea.reid.loading import EncoderChoice
from widearea.settings import Settings
from widearea.sitefile import Cameras, PathLike, PerCamera, merge, resolve
from widearea.store import FORMAT, OBSERVED, Chunk, Run, read_manifest, write_manifest, write_table
from widearea.terminal import progress
from widearea.times import format_seconds
from widearea.video.clock import SharedClock, shared_clock


def run(
    cameras: Cameras | None = None,
    out: PathLike | None = None,
    *,
    config: PathLike | None = None,
    preset: str | None = None,
    device: str | None = None,
    start: Any = None,
    end: Any = None,
    offsets: PerCamera = None,
    fps: PerCamera = None,
    detector: PathLike | DetectorFunction | None = None,
    encoder: EncoderChoice | None = None,
    detections: PerCamera = None,
    tracks: PerCamera = None,
    tmax: float | None = None,
    emax: float | None = None,
    settings: Mapping[str, Any] | None = None,
    overwrite: bool = False,
    executor: str = "local",
    address: str | None = None,
) -> Run:
    """Turn footage into one identity per person, in the run folder `out`. Finished work in it is not repeated.

    `cameras` is a list of videos, folders or patterns, or a mapping from names to those or to camera settings.
    `offsets`, `fps`, `detections` and `tracks` take one value per camera, as a list or by name. `start` and `end` are
    --from and --to. `settings` is laid out like the site file `config`, and wins over it.
    """
    began = time.perf_counter()
    own_detector = None if isinstance(detector, str | os.PathLike) else detector
    own_encoder = None if isinstance(encoder, str | os.PathLike) else encoder
    flags = {"preset": preset, "device": device, "from": start, "to": end, "link": {"tmax": tmax, "emax": emax}}
    flags["detect"] = {"model": detector if own_detector is None else None}
    flags["reid"] = {"encoder": encoder if own_encoder is None else None}
    per_camera = {"detections": detections, "tracks": tracks, "start": offsets, "fps": fps}
    resolved = resolve(config, merge(settings or {}, flags), cameras, per_camera)
    if not resolved.cameras:
        raise InputError("no cameras: give --cameras, or a site file that lists them with --config")
    inputs = [check_camera(name, camera) for name, camera in resolved.cameras.items()]
    starts, parts = {own.name: own.settings.start for own in inputs}, {own.name: own.parts for own in inputs}
    clock = shared_clock(starts, parts, resolved.clock)
    run_jobs, models = job_runner(executor, address), Models(resolved, own_detector, own_encoder)
    manifest = _manifest(resolved, clock, inputs, models)
    folder = Path(out).expanduser() if out is not None else default_folder(list(resolved.cameras))
    with claimed(folder, inputs, overwrite):
        jobs = _plan(folder.absolute(), inputs, clock, models, manifest)
        with contextlib.suppress(InputError):
            manifest["replaces"] = {} if overwrite else finished_cameras(read_manifest(folder))
        write_manifest(folder, manifest)
        waiting = [job for job in jobs if not job.is_done()]
        with progress("Observing", sum(job.seconds for job in waiting)) as advance:
            run_jobs(waiting, models, advance)
        manifest.pop("replaces", None)
        for about in manifest["cameras"].values():
            _add_notes(about, folder)
        manifest["chunks"] = {"observed": len(waiting), "reused": len(jobs) - len(waiting)}
        manifest["timings"] = {"observe": round(time.perf_counter() - began, 2)}
        write_manifest(folder, manifest | {"status": "linking"})
        unlinked = Run(folder, unfinished=True)
        tidy(unlinked)
        return link_folder(unlinked, resolved)


def _manifest(settings: Settings, clock: SharedClock, inputs: list[CameraInput], models: Models) -> dict[str, Any]:
    """What is known before observing. Loading the models here makes a bad one fail before anything is written."""
    used: dict[str, Any] = {}
    if any(camera.given is None for camera in inputs):
        used["detector"] = {"name": models.detector.name, "sha256": models.detector.fingerprint}
    if any(camera.files for camera in inputs):
        encoder = models.encoder
        used["encoder"] = {"name": encoder.name, "sha256": encoder.fingerprint, "key": digest(encoder.fingerprint)}
        used["encoder"]["emax"] = encoder.emax
    return {
        "format_version": FORMAT,
        "widearea": __version__,
        "status": "observing",
        "device": models.device,
        "clock": {"source": clock.source, "origin": clock.origin and clock.origin.isoformat(), "zone": clock.zone},
        "models": used,
        "cameras": {},
        "settings": settings.model_dump(mode="json"),
    }


def _plan(
    folder: Path, inputs: list[CameraInput], clock: SharedClock, models: Models, manifest: dict[str, Any]
) -> list[ChunkJob]:
    """Index each camera, describe it in the manifest, and cut it into jobs."""
    settings = models.settings
    start = -math.inf if settings.start is None else clock.seconds(settings.start)
    end = math.inf if settings.end is None else clock.seconds(settings.end)
    schedules = [Schedule(camera, clock.part_starts[camera.name]) for camera in inputs]
    chunked = [own.chunks(*np.subtract([start, end], clock.offsets[own.camera.name])) for own in schedules]
    if not any(chunked):
        last = max(own.pictures["time"][-1] + clock.offsets[own.camera.name] for own in schedules)
        span = f"{format_seconds(min(clock.offsets.values()))} to {format_seconds(last)}"
        raise InputError(f"no footage lies between --from and --to: the cameras run from {span} on the shared clock")
    jobs = []
    for schedule, chunks in zip(schedules, chunked, strict=True):
        camera = schedule.camera
        own_folder = folder / OBSERVED / _observation_key(camera, clock.part_starts[camera.name], models)
        own_folder.mkdir(mode=0o700, exist_ok=True)
        write_table(own_folder / "timeline.parquet", schedule.timeline())
        own_jobs = [_job(schedule, pictures, own_folder, models) for pictures in chunks]
        if settings.reid.keep_crops and camera.first_picture is not None:
            write_atomically(own_folder / "still.jpg", camera.first_picture)
        about = _describe(schedule, chunks, end - clock.offsets[camera.name])
        about |= {"offset": clock.offsets[camera.name], "part_starts": clock.part_starts[camera.name]}
        manifest["cameras"][camera.name] = about | {
            "folder": own_folder.name,
            "chunks": [j.files.name for j in own_jobs],
        }
        jobs += own_jobs
    return jobs


def _observation_key(camera: CameraInput, part_starts: list[float] | None, models: Models) -> str:
    """Changes with everything that the camera's detections and tubes depend on, and with nothing else."""
    settings = models.settings
    detector = [models.detector.fingerprint, models.device] if camera.given is None else bool(camera.settings.tracks)
    footage = camera.name, camera.fingerprint, camera.size, camera.fps, part_starts, camera.settings.ignore
    stages = settings.detect.model_dump(exclude={"model"}), settings.sort.model_dump()
    return digest(footage, detector, stages, settings.reid.interval, settings.reid.min_visible)


def _job(schedule: Schedule, pictures: np.ndarray, folder: Path, models: Models) -> ChunkJob:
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
        encoder_key=digest(models.encoder.fingerprint) if camera.files else "",
    )


def _describe(schedule: Schedule, chunks: list[np.ndarray], end: float) -> dict[str, Any]:
    camera = schedule.camera
    first, last = (int(chunks[0]["frame"][0]), int(chunks[-1]["frame"][-1])) if chunks else (1, 0)
    missing = schedule.footage.missing if schedule.footage else []
    lost = sum(int(count) for frame, count in missing if first < frame <= last)
    if chunks:  # pictures missing right after the last one count as far as they were asked for
        asked_for = (end - chunks[-1]["time"][-1]) * schedule.fps - 1
        lost += sum(int(min(count, max(asked_for, 0))) for frame, count in missing if frame == last + 1)
    boxes = camera.settings.detections or camera.settings.tracks
    return {
        "sources": [str(file) for file in camera.files],
        "boxes": boxes and str(boxes),
        "fingerprint": camera.fingerprint,
        "size": camera.size,
        "fps": round(schedule.fps, 4),
        "first_frame": first,
        "last_frame": last,
        "frames_read": sum(map(len, chunks)),
        "frames_lost": lost,
        "seconds": round(sum(np.ptp(own["time"]) + 1 / schedule.fps for own in chunks), 3),
    }


def _add_notes(about: dict[str, Any], folder: Path) -> None:
    """Add what the chunks found to a camera's description."""
    notes = [
        json.loads(Chunk(folder / OBSERVED / about["folder"], name).notes.read_bytes()) for name in about["chunks"]
    ]
    undecodable = sum(len(own["frames_lost"]) for own in notes)
    about["frames_read"] -= undecodable
    about["frames_lost"] += undecodable
    about["frames_damaged"] = sum(len(own["frames_damaged"]) for own in notes)
    about["frames_detected"] = sum(own["frames_detected"] for own in notes)
    about["timings"] = {"observe": round(sum(own["seconds"] for own in notes), 2)}
