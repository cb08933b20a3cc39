"""DukeMTMC's clocks, splits, regions of interest and ground truth. The data set itself is never downloaded."""

from pathlib import Path

import numpy as np
import polars as pl
import scipy.io

from widearea.boxes import BOX
from widearea.errors import InputError, suggestion

FPS = 60000 / 1001
TRUTH_FILE = "ground_truth/trainval.mat"

# The global frame at which each camera takes its local frame 1. The global clock is camera 5's.
STARTS = {1: 5543, 2: 3607, 3: 27244, 4: 31182, 5: 1, 6: 22402, 7: 18968, 8: 46766}

# First and last global frame. Ground truth was published for the first two only.
SPLITS = {
    "trainval": (47720, 227540),
    "trainval_mini": (127720, 187540),
    "test_hard": (227541, 263503),
    "test_easy": (263504, 356648),
}

# x, y, x, y, ... in pixels from 1.
REGIONS = {
    1: "214 553 1904 411 1897 1055 216 1051",
    2: "35 423 574 413 624 300 1075 284 1150 341 1153 396 1260 393 1610 492 1608 460 1614 446 1771 440 1777 485 "
    "1894 483 1894 1048 29 1051",
    3: "65 659 926 662 798 592 827 574 1201 573 1500 671 1888 673 1882 1047 68 1044",
    4: "1189 1043 1664 1043 1434 240 1267 240",
    5: "28 1054 1897 1054 1893 202 410 211 397 313 311 320 104 369 71 449 107 567 27 750",
    6: "154 646 957 626 1863 886 1866 1050 40 1059 56 775 103 682",
    7: "40 751 40 1049 1862 1050 1862 875 862 817 1004 730 667 710 445 779",
    8: "1867 637 1806 1066 53 1047 455 807 457 729 824 531",
}


def region(camera: int) -> np.ndarray:
    """The polygon, in pixels from 0, outside which a result's boxes are not scored."""
    return np.array(REGIONS[camera].split(), float).reshape(-1, 2) - 1


def offset(camera: int) -> float:
    """Seconds on the global clock at the camera's first frame."""
    return (STARTS[camera] - 1) / FPS


def global_frames(split: str) -> tuple[int, int]:
    """The first and last frame of a named split, or of a range written as FIRST-LAST."""
    first, _, last = split.partition("-")
    if first.isdecimal() and last.isdecimal() and int(first) <= int(last):
        return int(first), int(last)
    if split not in SPLITS:
        raise InputError(
            f"--split {split} is neither a split nor global frames FIRST-LAST; {suggestion(split, SPLITS)}"
        )
    return SPLITS[split]


def local_frames(camera: int, split: str) -> tuple[int, int]:
    first, last = global_frames(split)
    return max(first - STARTS[camera] + 1, 1), last - STARTS[camera] + 1


def read_trainval(path: Path) -> pl.DataFrame:
    """camera, id, frame (local), left, top, width, height (pixels from 0)."""
    try:
        with path.open("rb") as file:
            data = scipy.io.loadmat(file, variable_names=["trainData"])["trainData"]
        rows = pl.DataFrame(
            {name: data[:, at].astype(float) for at, name in enumerate(["camera", "id", "frame", *BOX])}
        )
        rows = rows.with_columns(pl.col("camera", "id", "frame").cast(pl.Int64), pl.col("left", "top") - 1)
    except Exception as error:  # SciPy raises many kinds for a damaged file
        raise InputError(f"{path}: cannot read the table trainData ({error}); give DukeMTMC's trainval.mat") from error
    if unknown := set(rows["camera"].unique()) - set(STARTS):
        raise InputError(f"{path}: has camera {min(unknown)}, but DukeMTMC's are 1 to 8; give its trainval.mat")
    return rows
