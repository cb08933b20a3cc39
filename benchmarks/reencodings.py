"""IDF1 of a video's re-encodings against the run on the video itself.

python -m benchmarks.reencodings VIDEO [RE-ENCODING ...] [--seconds S]
"""

import argparse
import itertools
import tempfile
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import polars as pl

import widearea
from tests.recorders import record
from widearea.boxes import BOX

Pictures = Iterator[np.ndarray]


def _squeezed(path: Path, pictures: Pictures, fps: float) -> Path:
    def widen(stream: av.VideoStream) -> None:
        stream.codec_context.sample_aspect_ratio = Fraction(4, 3)

    narrow = (cv2.resize(picture, None, fx=0.75, fy=1, interpolation=cv2.INTER_AREA) for picture in pictures)
    return record(path, narrow, fps, prepare=widen)


def _turned(path: Path, pictures: Pictures, fps: float) -> Path:
    turned = (np.rot90(picture, -1) for picture in pictures)
    return record(path, turned, fps, prepare=lambda stream: stream.set_display_rotation(90))


def _dropping(path: Path, pictures: Pictures, fps: float) -> Path:
    kept = np.arange(1_000_000) % 20 != 13
    return record(path, itertools.compress(pictures, kept), fps, times=5000 + np.flatnonzero(kept) / fps)


def _in_parts(path: Path, pictures: Pictures, fps: float) -> Path:
    for number, first in enumerate(pictures):
        record(path / f"{number}.mp4", itertools.chain([first], itertools.islice(pictures, round(9 * fps))), fps)
    return path


REENCODINGS = {
    "h264.mkv": lambda *given: record(*given, before="audio"),
    "h265-10-bit.mp4": lambda *given: record(*given, "h265-open", pixels="yuv420p10le"),
    "mjpeg.avi": lambda *given: record(*given, "mjpeg"),
    "mpeg4.mov": lambda *given: record(*given, "mpeg4"),
    "interlaced.mts": lambda *given: record(*given, "h264-interlaced"),
    "bare.h264": lambda *given: record(*given, "h264-open"),
    "grey.mp4": lambda *given: record(*given, pixels="gray"),
    "non-square.mp4": _squeezed,
    "rotated.mp4": _turned,
    "dropped.mts": _dropping,
    "parts": _in_parts,
}


def agreement(video: Path, names: list[str], folder: Path, seconds: float | None = None) -> Iterator[tuple[str, float]]:
    """Each re-encoding's IDF1, with the clean run's tracks as the ground truth."""
    clean = widearea.run({"camera": video}, folder / "clean", end=seconds)
    fps, count = clean.camera("camera")["fps"], clean.camera("camera")["last_frame"]
    truth = clean.tracks.with_columns(pl.col("left", "top") + 1).select("frame", "track", *BOX)
    truth.write_csv(folder / "camera.txt", include_header=False)
    for name in names:
        with av.open(video) as original:
            pictures = (frame.to_ndarray(format="bgr24") for frame in itertools.islice(original.decode(video=0), count))
            source = REENCODINGS[name](folder / name, pictures, fps)
        run = widearea.run({"camera": source}, folder / f"{name}-run", fps=fps if name.startswith("bare") else None)
        yield name, widearea.evaluate(run, folder / "camera.txt")["IDF1"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", type=Path)
    parser.add_argument("names", nargs="*", default=list(REENCODINGS))
    parser.add_argument("--seconds", type=float)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name, idf1 in agreement(arguments.video, arguments.names, Path(scratch), arguments.seconds):
            print(f"{name:18}{idf1:5.1f}", flush=True)
