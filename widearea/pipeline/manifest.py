"""What run.json says about the models, the clock and each camera, before and after observing."""

import json
from typing import Any

import numpy as np

from widearea import __version__
from widearea.pipeline.inputs import CameraInput
from widearea.pipeline.models import Models
from widearea.pipeline.plan import CameraPlan
from widearea.store import FORMAT
from widearea.video.clock import SharedClock


def used_models(inputs: list[CameraInput], models: Models) -> dict[str, Any]:
    """This loads the models that the cameras need, so a bad one fails here."""
    used: dict[str, Any] = {}
    if any(camera.given is None for camera in inputs):
        used["detector"] = {"name": models.detector.name, "sha256": models.detector.fingerprint}
    if any(camera.files for camera in inputs):
        encoder = models.encoder
        used["encoder"] = {"name": encoder.name, "sha256": encoder.fingerprint, "key": models.encoder_key}
        used["encoder"]["emax"] = encoder.emax
    return used


def planned(plans: list[CameraPlan], clock: SharedClock, models: Models, used: dict[str, Any]) -> dict[str, Any]:
    """The manifest of a run that is about to be observed."""
    return {
        "format_version": FORMAT,
        "widearea": __version__,
        "status": "observing",
        "device": models.device,
        "clock": {"source": clock.source, "origin": clock.origin and clock.origin.isoformat(), "zone": clock.zone},
        "models": used,
        "cameras": {plan.schedule.camera.name: _describe(plan, clock) for plan in plans},
        "settings": models.settings.model_dump(mode="json"),
    }


def observed(manifest: dict[str, Any], plans: list[CameraPlan]) -> dict[str, Any]:
    """The planned manifest, with what the finished chunks found."""
    about_cameras = zip(manifest["cameras"].items(), plans, strict=True)
    cameras = {name: _with_notes(about, plan) for (name, about), plan in about_cameras}
    return manifest | {"status": "linking", "cameras": cameras}


def _describe(plan: CameraPlan, clock: SharedClock) -> dict[str, Any]:
    schedule, chunks, camera = plan.schedule, plan.chunks, plan.schedule.camera
    first, last = (int(chunks[0]["frame"][0]), int(chunks[-1]["frame"][-1])) if chunks else (1, 0)
    missing = schedule.footage.missing if schedule.footage else []
    lost = sum(count for frame, count in missing if first < frame <= last)
    if chunks:  # pictures missing right after the last one count as far as they were asked for
        asked_for = (plan.end - chunks[-1]["time"][-1]) * schedule.fps - 1
        lost += sum(round(min(count, max(asked_for, 0))) for frame, count in missing if frame == last + 1)
    cuts = schedule.footage.cuts if schedule.footage and lost else []
    gaps = schedule.footage.gaps if schedule.footage else []
    boxes = camera.settings.detections or camera.settings.tracks
    return {
        "sources": [str(file) for file in camera.files],
        "boxes": boxes and str(boxes),
        "fingerprint": camera.fingerprint,
        "recordings": schedule.recordings,
        "size": camera.size,
        "fps": round(schedule.fps, 4),
        "first_frame": first,
        "last_frame": last,
        "frames_read": sum(map(len, chunks)),
        "frames_lost": lost,
        "cut_short": [str(path) for frame, path in cuts if first <= frame <= last],
        "seconds": round(sum(np.ptp(own["time"]) + 1 / schedule.fps for own in chunks), 3),
        "seconds_between_files": round(sum(seconds for frame, seconds in gaps if first < frame <= last), 3),
        "offset": clock.offsets[camera.name],
        "part_starts": clock.part_starts[camera.name],
        "folder": plan.folder.name,
        "chunks": [job.files.name for job in plan.jobs],
    }


def _with_notes(about: dict[str, Any], plan: CameraPlan) -> dict[str, Any]:
    notes = [json.loads(job.files.notes.read_bytes()) for job in plan.jobs]
    undecodable = sum(len(own["frames_lost"]) for own in notes)
    return about | {
        "frames_read": about["frames_read"] - undecodable,
        "frames_lost": about["frames_lost"] + undecodable,
        "frames_damaged": sum(len({*own["frames_damaged"]} - {*own["frames_lost"]}) for own in notes),
        "frames_detected": sum(own["frames_detected"] for own in notes),
        "timings": {"observe": round(sum(own["seconds"] for own in notes), 2)},
    }
