"""A drawn scene in DukeMTMC's layout: cameras 2 and 5, small pictures, and a clock and split to match."""

from fractions import Fraction

import av
import cv2
import numpy as np
import polars as pl
import scipy.io

from widearea.boxes import BOX
from widearea.datasets import duke
from widearea.synthetic import Scene

SIZE = (320, 180)
PART_FRAMES = 420
CAMERAS = {"cam1": 2, "cam2": 5}
STARTS = {2: 16, 5: 1}
SPLIT = (25, 1180)
REGIONS = {2: "1 1 290 1 290 200 1 200", 5: "1 1 330 1 330 200 1 200"}  # camera 2's leaves out its right edge


def shrink_constants(patch):
    patch.setattr(duke, "STARTS", duke.STARTS | STARTS)
    patch.setattr(duke, "REGIONS", duke.REGIONS | REGIONS)
    patch.setattr(duke, "SPLITS", {"trainval": (1, 1200), "trainval_mini": SPLIT, "test_easy": (1201, 1300)})


def scene():
    """Three people. Two of them cross to the other camera."""
    return Scene(SIZE, seconds=22, people=3, fps=duke.FPS, cameras=2, seed=1)


def write_miniature(root, frames_for=()):
    """Every camera gets videos, except those in `frames_for`, which get a folder of pictures."""
    drawn = scene()
    for name, number in CAMERAS.items():
        pictures = [drawn.picture(name, frame) for frame in range(STARTS[number], drawn.frame_count + 1)]
        folder = root / ("frames" if number in frames_for else "videos") / f"camera{number}"
        folder.mkdir(parents=True)
        for local, picture in enumerate(pictures if number in frames_for else [], start=1):
            cv2.imwrite(str(folder / f"{local}.jpg"), picture)
        for part, first in enumerate(range(0, len(pictures), PART_FRAMES) if number not in frames_for else []):
            write_part(folder / f"{part:05}.MTS", pictures[first : first + PART_FRAMES], first)
    truth = drawn.truth().with_columns(pl.col("camera").replace_strict(CAMERAS), pl.col("left", "top") + 1)
    truth = truth.with_columns(pl.col("frame") + 1 - pl.col("camera").replace_strict(STARTS))
    truth = truth.filter((pl.col("camera") == 5) | (pl.col("left") + pl.col("width") / 2 < 290))
    write_trainval(root, truth.select("camera", "person", "frame", *BOX).to_numpy())


def write_trainval(root, rows):
    (root / "ground_truth").mkdir(parents=True)
    scipy.io.savemat(root / duke.TRUTH_FILE, {"trainData": np.pad(np.array(rows, float), [(0, 0), (0, 4)])})


def write_part(path, pictures, first):
    """As a camcorder does, each part carries on the timestamps of the one before."""
    with av.open(path, "w", "mpegts") as container:
        stream = container.add_stream("libx264", Fraction(60000, 1001), {"crf": "18", "preset": "veryfast", "g": "30"})
        stream.codec_context.width, stream.codec_context.height = SIZE
        for number, picture in enumerate(pictures, start=first + 60):
            frame = av.VideoFrame.from_ndarray(picture, format="bgr24")
            frame.pts = number
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
