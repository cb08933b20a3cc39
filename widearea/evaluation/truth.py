"""Ground truth of any supported layout, with the clocks and rules that its benchmark scores by."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import av
import numpy as np
import polars as pl

from widearea.datasets import duke
from widearea.datasets.mot import read_seqinfo, sequence_folder
from widearea.errors import InputError, suggestion
from widearea.evaluation.box_files import (
    DISTRACTOR_CLASSES,
    FORMATS,
    marked,
    mot_files,
    read_camera,
    read_network,
    sequence_truths,
    text_files,
)

MOT20_DISTRACTOR_CLASSES = (*DISTRACTOR_CLASSES, 6)
ALL_FRAMES = (1, 2**62)


@dataclass(frozen=True)
class Clock:
    """When a camera took each frame: at the listed times, and at a steady rate after each of them."""

    fps: float
    known_frames: np.ndarray = field(default_factory=lambda: np.ones(1, int))
    known_times: np.ndarray = field(default_factory=lambda: np.zeros(1))

    def times(self, frames: np.ndarray) -> np.ndarray:
        known = np.maximum(np.searchsorted(self.known_frames, frames, "right") - 1, 0)
        return self.known_times[known] + (frames - self.known_frames[known]) / self.fps


@dataclass(frozen=True)
class CameraTruth:
    boxes: pl.DataFrame  # frame, id, the box, `scored` and `distractor`
    clock: Clock | None = None  # handovers are scored only with one
    frames: tuple[int, int] = ALL_FRAMES  # the first and last to score
    region: np.ndarray | None = None  # found boxes that stand outside this polygon are dropped


@dataclass(frozen=True)
class Truth:
    path: Path
    format: str
    cameras: dict[str, CameraTruth]
    is_network: bool  # ids agree across several cameras; otherwise each is a sequence of its own


def load_truth(
    path: str | Path,
    format: str | None = None,
    *,
    fps: float | None = None,
    split: str | None = None,
    frames_from: int | None = None,
) -> Truth:
    """Read a scene or sequence folder, its gt folder, a folder of sequences, a DukeMTMC folder, or one file."""
    path = Path(path)
    if (path / duke.TRUTH_FILE).is_file():
        path = path / duke.TRUTH_FILE
    format = format or _format_of(path)
    if format not in FORMATS:
        raise InputError(f"--format {format} is unknown; {suggestion(format, FORMATS)}")
    if split and format != "duke":
        raise InputError("--split is for DukeMTMC's ground truth only; leave it out")
    if fps is not None and not 0 < fps < np.inf:
        raise InputError(f"--fps {fps} is not a frame rate; give a positive number")

    if format == "mot":
        truth = _load_mot(path, frames_from)
    else:
        boxes = read_network(path, format, frames_from)
        cameras = {name: CameraTruth(marked(rows)) for name, rows in boxes.items()}
        if format == "duke":
            cameras = {name: _with_duke_rules(path, int(name), own, split) for name, own in cameras.items()}
        truth = Truth(path, format, cameras, is_network=True)
    if not truth.cameras:
        raise InputError(f"{path}: holds no ground truth; give a file of boxes, or a folder with gt/<camera>.txt")
    if fps:
        return replace(truth, cameras={name: replace(own, clock=Clock(fps)) for name, own in truth.cameras.items()})
    return truth


def _format_of(path: Path) -> str:
    suffixes = {file.suffix.lower() for file in text_files(path)}
    return "duke" if suffixes == {".mat"} else "nlpr" if suffixes == {".dat"} else "mot"


def _load_mot(path: Path, frames_from: int | None) -> Truth:
    cameras = {}
    for name, file in mot_files(path).items():
        info = read_seqinfo(file)
        is_mot20 = (info.name if info else name).upper().startswith("MOT20")
        boxes = marked(read_camera(file, frames_from), MOT20_DISTRACTOR_CLASSES if is_mot20 else DISTRACTOR_CLASSES)
        if len(boxes) and not boxes["scored"].any():
            raise InputError(f"{file}: no box is marked for scoring; set column 7 to 1, and any class in column 8 to 1")
        cameras[name] = CameraTruth(boxes, Clock(info.fps) if info else _clock_of_video(file))
    return Truth(path, "mot", cameras, is_network=len(cameras) > 1 and not sequence_truths(path))


def _clock_of_video(file: Path) -> Clock | None:
    """The frame rate of <scene>/<camera>.mp4, for <scene>/gt/<camera>.txt."""
    try:
        with av.open(sequence_folder(file) / f"{file.stem}.mp4", format="mp4") as video:
            rates = [stream.average_rate for stream in video.streams.video]
    except av.FFmpegError:
        return None
    return Clock(float(rates[0])) if rates and rates[0] else None


def _with_duke_rules(path: Path, camera: int, truth: CameraTruth, split: str | None) -> CameraTruth:
    if camera not in duke.STARTS:
        raise InputError(f"{path}: has camera {camera}, but DukeMTMC's are 1 to 8; try --format aicity")
    clock = Clock(duke.FPS, known_times=np.array([duke.offset(camera)]))
    return CameraTruth(truth.boxes, clock, duke.local_frames(camera, split or "trainval"), duke.region(camera))
