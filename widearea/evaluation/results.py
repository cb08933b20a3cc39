"""`widearea.evaluate`: pair a run, or another tracker's files, with its ground truth and score it."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from widearea.datasets.networks import camera_numbers
from widearea.errors import InputError, suggestion
from widearea.evaluation.box_files import NO_BOXES, mot_files, read_network, read_result
from widearea.evaluation.scoring import Scores, score_boxes, score_tracks
from widearea.evaluation.truth import Clock, Truth, load_truth
from widearea.store import MANIFEST, Run


def evaluate(
    run: Run | str | Path,
    truth: str | Path,
    *,
    format: str | None = None,
    cameras: Sequence[str | int] | None = None,
    split: str | None = None,
    fps: float | None = None,
    frames_from: int | None = None,
) -> Scores:
    """Score a run, or another tracker's file or folder of files, against ground truth.

    Returns the overall scores by name, each camera's under "cameras", and under "notes" what was left unscored.
    """
    loaded = load_truth(truth, format, fps=fps, split=split, frames_from=frames_from)
    chosen = None if cameras is None else [str(camera) for camera in cameras]
    if isinstance(run, str | Path):
        if not (Path(run) / MANIFEST).is_file():
            return _evaluate_files(Path(run), loaded, chosen, frames_from)
        run = Run(run)
    fitted = truth_for_run(loaded, run, chosen)
    notes = _unscored(chosen or run.cameras, fitted) + _unscored_frames(fitted) + _past_the_footage(fitted, run)
    return score_tracks(run.tracks.filter(pl.col("camera").is_in(list(fitted.cameras))), fitted) | {"notes": notes}


def truth_for_run(truth: Truth, run: Run, chosen: Sequence[str] | None = None) -> Truth:
    """The ground truth under the run's camera names, on its clocks, and limited by its --from and --to."""
    truth = _paired(truth, run.cameras, chosen, run.folder)
    cameras = {}
    for name, camera in truth.cameras.items():
        covered, timeline = run.manifest["cameras"][name], run.timeline(name)
        first, last = camera.frames
        if run.settings.start is not None:
            first = max(first, covered["first_frame"])
        if run.settings.end is not None or not covered["frames_read"]:
            last = min(last, covered["last_frame"])
        clock = Clock(covered["fps"], timeline["frame"].to_numpy(), timeline["time"].to_numpy())
        cameras[name] = replace(camera, frames=(first, last), clock=clock)
    return _with_something_to_score(replace(truth, cameras=cameras))


def _evaluate_files(path: Path, truth: Truth, chosen: Sequence[str] | None, frames_from: int | None) -> Scores:
    if truth.format == "mot":
        files = mot_files(path)
        if not files:
            raise InputError(f"{path} is neither a run nor a folder of result files; check the path")
        available = sorted({*files, *truth.cameras}) if len(files) * len(truth.cameras) > 1 else []
        truth = _paired(truth, files, chosen, path)
        found = {name: read_result(files[name], frames_from) for name in truth.cameras}
        notes = _unscored(chosen or available, truth)
    else:
        # One file holds every camera, so a camera without rows is one in which the tracker found nobody.
        found = dict.fromkeys(truth.cameras, NO_BOXES) | read_network(path, truth.format, frames_from)
        truth = _paired(truth, found, chosen, path)
        found = {name: found[name] for name in truth.cameras}
        notes = [f"No boxes for camera {name}; --cameras leaves it out." for name in found if found[name].is_empty()]
    if truth.is_network and not all(camera.clock for camera in truth.cameras.values()):
        notes.append("Handovers are not scored without a frame rate: pass --fps.")
    return score_boxes(found, _with_something_to_score(truth)) | {"notes": notes + _unscored_frames(truth)}


def _paired(truth: Truth, names: Collection[str], chosen: Sequence[str] | None, source: Path) -> Truth:
    """The truth of the cameras to score, under the names that the result uses for them."""
    true_names = {name: name for name in names}
    if truth.format != "mot":
        true_names = {name: str(number) for name, number in camera_numbers(names).items()}
    elif len(names) == len(truth.cameras) == 1:
        (name,), (true_name,) = names, truth.cameras
        is_sibling = re.sub(r"\d+", "", name) == re.sub(r"\d+", "", true_name)  # as cam1 and cam2 are
        if not is_sibling and (truth.path.is_file() or not any(truth.path.rglob(f"{true_name}.*"))):
            true_names = {name: true_name}

    for name in chosen or []:
        if name not in names:
            raise InputError(f"--cameras {name} is not in {source}; {suggestion(name, names)}")
    if (
        not chosen
        and truth.format == "mot"
        and not truth.is_network
        and (truth.path.is_file() or len(truth.cameras) > 1)
    ):
        chosen = [name for name in names if true_names[name] in truth.cameras]
    wanted = {name: true_names[name] for name in chosen or names}
    lacks_truth = set(wanted.values()) - truth.cameras.keys()
    lacks_result = truth.is_network and not chosen and truth.cameras.keys() - wanted.values()
    if lacks_truth or lacks_result:
        raise InputError(
            f"{truth.path} has ground truth for {', '.join(truth.cameras)}, but {source} has {', '.join(names)}; "
            "make the names agree, or choose some with --cameras"
        )
    order = {name: place for place, name in enumerate(truth.cameras)}
    in_order = sorted(wanted, key=lambda name: order[wanted[name]])
    return replace(truth, cameras={name: truth.cameras[wanted[name]] for name in in_order})


def _with_something_to_score(truth: Truth) -> Truth:
    """A score against no boxes at all would be a quiet zero."""
    cameras = truth.cameras.values()
    has_boxes = any(len(camera.boxes) for camera in cameras)
    if has_boxes and not any(camera.boxes["frame"].is_between(*camera.frames).any() for camera in cameras):
        raise InputError(f"{truth.path} has no boxes in the frames to score; check the file, and --split or --from")
    return truth


def _unscored(names: Collection[str], truth: Truth) -> list[str]:
    left_out = [name for name in names if name not in truth.cameras]
    return [f"Not scored: {', '.join(left_out)}."] if left_out else []


def _unscored_frames(truth: Truth) -> list[str]:
    return [
        f"{name}: {outside} true boxes lie outside the chosen frames, and are not scored."
        for name, camera in truth.cameras.items()
        if (outside := (~camera.boxes["frame"].is_between(*camera.frames)).sum())
    ]


def _past_the_footage(truth: Truth, run: Run) -> list[str]:
    ends = {name: run.camera(name)["last_frame"] for name in truth.cameras}
    return [
        f"{name}: the run ends at frame {ends[name]}; {later} later true boxes count as misses."
        for name, camera in truth.cameras.items()
        if (later := camera.boxes.filter("scored")["frame"].is_between(ends[name] + 1, camera.frames[1]).sum())
    ]
