"""DukeMTMC: a submission file, its scores, and the paper's Table V, for each encoder."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import av
import numpy as np
import polars as pl

from widearea.batching.jobs import Row, Runner, first_last
from widearea.boxes import BOX, feet, inside
from widearea.datasets import duke
from widearea.errors import InputError
from widearea.evaluation.results import truth_for_run
from widearea.evaluation.scoring import score_tracks
from widearea.evaluation.sweep import sweep_emax
from widearea.evaluation.tables import HANDOVER_COLUMNS, TRACKING_COLUMNS, picked
from widearea.evaluation.truth import Truth, load_truth
from widearea.exporting.benchmark_files import write_network
from widearea.store import Run
from widearea.video.container import MAX_SIDE, open_video
from widearea.video.sources import expand

SPARE_SECONDS = 10  # a part's length is only estimated here


def plan(root: Path, split: str, cameras: Sequence[int | str] | None) -> dict[str, Any]:
    """The arguments of `widearea.run` that cover the split, on the global clock."""
    first, last = duke.global_frames(split)
    numbers = sorted({_camera_number(camera) for camera in cameras or duke.STARTS})
    settings = {
        f"camera{number}": {
            "source": _footage(root, number, duke.local_frames(number, split)[1]),
            "start": duke.offset(number),
            "fps": duke.FPS,
            "ignore": [_outside(duke.region(number))],
        }
        for number in numbers
    }
    return {"cameras": settings, "start": max(first - 1.5, 0) / duke.FPS, "end": (last - 0.5) / duke.FPS}


def run_dukemtmc(runner: Runner, root: Path, split: str, planned: dict[str, Any], encoders: Sequence[str]) -> None:
    batch, numbers = runner.batch, {name: _camera_number(name) for name in planned["cameras"]}
    truth = _truth(root, split, numbers)
    if truth is None:
        batch.notes.append(f"Not scored: {root / duke.TRUTH_FILE} is missing, or has no boxes in {split}.")
    stems = _file_stems(encoders)
    curves: list[Row] = []
    for encoder in first_last(encoders):
        with runner.attempt(f"{split} with {encoder}"):
            run = runner.run(split, encoder, **planned)
            _check_coverage(run, split, numbers)
            file = "duke.txt" if encoder == encoders[0] else f"duke-{stems[encoder]}.txt"
            write_network(_in_regions(run.tracks, numbers), numbers, "duke", batch.folder / file)
            if truth is not None:
                fitted = truth_for_run(truth, run, run.cameras)
                batch.scores[encoder] = score_tracks(run.tracks, fitted)
                curves = [{"encoder": encoder} | point for point in sweep_emax(run, fitted)] + curves
    _add_tables(runner, encoders, curves)


def _add_tables(runner: Runner, encoders: Sequence[str], curves: list[Row]) -> None:
    batch = runner.batch
    summary, cameras, handovers = [], [], []
    for encoder in filter(batch.scores.get, dict.fromkeys(encoders)):
        scores, single = batch.scores[encoder], batch.scores[encoder]["single_camera"]
        summary.append(
            {"encoder": encoder, "single_camera_IDF1": single["IDF1"], "single_camera_MOTA": single["MOTA"]}
            | {f"multi_camera_{name}": scores[name] for name in ("IDF1", "IDP", "IDR")}
        )
        for camera, own in scores["cameras"].items():
            cameras.append({"encoder": encoder, "camera": camera} | picked(own, TRACKING_COLUMNS))
        handovers.append({"encoder": encoder} | picked(scores, HANDOVER_COLUMNS))
    batch.add_table("scores", "DukeMTMC", summary)
    batch.add_table("cameras", "Each camera", cameras)
    batch.add_table("table-v", "Table V: links between cameras, out of all true handovers", handovers)
    batch.add_table("emax", "Links as Emax varies", curves)


def _camera_number(camera: int | str) -> int:
    number = str(camera).lower().removeprefix("camera")
    if number not in map(str, duke.STARTS):
        raise InputError(f"--cameras {camera} is not one of DukeMTMC's: give numbers from 1 to 8")
    return int(number)


def _footage(root: Path, camera: int, last_frame: int) -> list[Path]:
    """A camera's frames are counted from its first part or picture, so none before the last needed may be missing."""
    videos, pictures = root / f"videos/camera{camera}", root / f"frames/camera{camera}"
    if videos.is_dir() and any(videos.iterdir()):
        parts, seconds = [], 0.0
        for number, part in enumerate(expand([videos])):
            if seconds > last_frame / duke.FPS + SPARE_SECONDS:
                break
            if part.stem != f"{number:05}":
                raise InputError(f"{videos / f'{number:05}.MTS'} is missing, and later frames count on it: restore it")
            with open_video(part) as (container, _):
                seconds += (container.duration or 0) / av.time_base
            parts.append(part)
        return parts
    if not pictures.is_dir():
        raise InputError(
            f"{root} has neither videos/camera{camera} nor frames/camera{camera}: check ROOT and --cameras"
        )
    for number, picture in enumerate(expand([pictures])[:last_frame], start=1):
        if picture.stem.lstrip("0") != str(number):
            raise InputError(f"{pictures / f'{number}.jpg'} is missing: extract every frame from 1, or give the videos")
    return [pictures]


def _outside(polygon: np.ndarray) -> list[list[float]]:
    """A polygon around everything, with this one as a hole."""
    around = np.array([(-1, -1), (2, -1), (2, 2), (-1, 2), (-1, -1)]) * MAX_SIDE
    return np.concatenate([around, polygon, polygon[:1]]).tolist()


def _truth(root: Path, split: str, numbers: dict[str, int]) -> Truth | None:
    if not (root / duke.TRUTH_FILE).is_file():
        return None
    truth = load_truth(root, split=split)
    chosen = [own for name, own in truth.cameras.items() if int(name) in numbers.values()]
    return truth if any(own.boxes["frame"].is_between(*own.frames).any() for own in chosen) else None


def _check_coverage(run: Run, split: str, numbers: dict[str, int]) -> None:
    """Scores of part of a split must not pass for the split's."""
    for camera, number in numbers.items():
        wanted, about = duke.local_frames(number, split), run.camera(camera)
        if wanted[0] <= wanted[1] and not np.allclose(wanted, (about["first_frame"], about["last_frame"]), 0, duke.FPS):
            given = "frames {first_frame} to {last_frame}".format(**about) if about["frames_read"] else "no frames"
            raise InputError(
                f"{camera} gave {given}, but {split} needs {wanted[0]} "
                f"to {wanted[1]}: restore its footage, or give fewer global frames as --split FIRST-LAST"
            )


def _in_regions(tracks: pl.DataFrame, numbers: dict[str, int]) -> pl.DataFrame:
    cameras = {number: tracks.filter(pl.col("camera") == name) for name, number in numbers.items()}
    return pl.concat(
        own.filter(inside(feet(own.select(BOX).to_numpy()), duke.region(number))) for number, own in cameras.items()
    )


def _file_stems(encoders: Sequence[str]) -> dict[str, str]:
    stems = {encoder: re.sub(r"[^\w.-]", "_", Path(encoder).stem) for encoder in encoders}
    if len(set(stems.values())) == len(stems):
        return stems
    return {encoder: f"{stem}-{place}" for place, (encoder, stem) in enumerate(stems.items(), start=1)}
