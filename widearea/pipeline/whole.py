"""The main job: observe every camera, then link."""

import os
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from widearea.detection.detector import DetectorFunction
from widearea.errors import InputError
from widearea.pipeline.executors import job_runner
from widearea.pipeline.folder import begin, claimed, default_folder, tidy
from widearea.pipeline.inputs import check_camera
from widearea.pipeline.manifest import observed, planned, used_models
from widearea.pipeline.models import Models
from widearea.pipeline.plan import plan_cameras
from widearea.reid.loading import EncoderChoice
from widearea.settings import Settings
from widearea.sitefile import Cameras, PathLike, PerCamera, merge, resolve
from widearea.store import Run, write_manifest
from widearea.terminal import progress
from widearea.video.clock import shared_clock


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
    folder = Path(out).expanduser() if out is not None else default_folder(list(resolved.cameras))
    with claimed(folder, inputs, overwrite), ThreadPoolExecutor(1) as aside:
        used = used_models(inputs, models)
        plans = plan_cameras(folder.absolute(), inputs, clock, models)
        manifest = planned(plans, clock, models, used)
        begin(folder, manifest, overwrite)
        for plan in plans:
            plan.prepare_folder(resolved.reid.keep_crops)
        jobs = [job for plan in plans for job in plan.jobs]
        waiting = [job for job in jobs if not job.is_done()]
        linker = aside.submit(_linker)
        with progress("Observing", sum(job.seconds for job in waiting)) as advance:
            run_jobs(waiting, models, advance)
        aside.submit(models.unload)  # linking can use their memory
        manifest = observed(manifest, plans)
        manifest["chunks"] = {"observed": len(waiting), "reused": len(jobs) - len(waiting)}
        manifest["timings"] = {"observe": round(time.perf_counter() - began, 2)}
        write_manifest(folder, manifest)
        unlinked = Run(folder, unfinished=True)
        tidy(unlinked)
        return linker.result()(unlinked, resolved)


def _linker() -> Callable[[Run, Settings], Run]:
    """Importing it takes a fifth of a second, which decoding can share."""
    from widearea.pipeline.relink import link_folder

    return link_folder
