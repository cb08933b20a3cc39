"""Where forgotten people were, and taking them out of what is observed there."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import polars as pl

from widearea.boxes import BOX, area, intersection, iou
from widearea.store import DETECTION_KEY, FORGOTTEN
from widearea.video.frame import Size, jpeg

Recordings = Sequence[tuple[str, int, int]]  # a camera's files: hash, frames before it, last frame
SAME_IOU = 0.35
PART_OF = 0.8  # a box this far inside a forgotten one shows a part of them
IN_PICTURE = 0.2  # a crop this far covered by a forgotten box shows them too


@dataclass(frozen=True)
class Forgotten:
    """One camera's trails: coarse rows of frame and box, between which a box is interpolated."""

    trails: Sequence[np.ndarray] = ()

    def between(self, first: int, last: int) -> "Forgotten":
        return Forgotten([trail for trail in self.trails if trail[0, 0] <= last and trail[-1, 0] >= first])

    def shown_by(self, table: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Which boxes are a forgotten person's, and which show one at all."""
        frames, boxes = table["frame"].to_numpy(), table.select(BOX).to_numpy()
        own, shown = np.zeros((2, len(frames)), bool)
        for trail in self.trails:
            rows = np.flatnonzero((frames >= trail[0, 0]) & (frames <= trail[-1, 0]))
            theirs = np.column_stack([np.interp(frames[rows], trail[:, 0], side) for side in trail.T[1:]])
            covered = intersection(boxes[rows], theirs) / area(boxes[rows])
            own[rows] |= (iou(boxes[rows], theirs) >= SAME_IOU) | (covered >= PART_OF)
            shown[rows] |= covered >= IN_PICTURE
        return own, own | shown

    def removed_from(self, table: pl.DataFrame, detections: pl.DataFrame) -> pl.DataFrame:
        """A chunk's detections, embeddings or pictures, without the forgotten."""
        own, shown = self.shown_by(detections)
        gone = detections.filter(shown if "picture" in table.columns else own)
        return table.join(gone, on=DETECTION_KEY, how="anti", maintain_order="left")

    def painted_out(self, still: bytes, size: Size) -> bytes:
        """The JPEG of a camera's first picture, with grey boxes over the forgotten."""
        present = self.between(1, 1).trails
        picture = cv2.imdecode(np.frombuffer(still, np.uint8), cv2.IMREAD_COLOR) if present else None
        if picture is None:
            return still
        for trail in present:
            left, top, width, height = trail[0, 1:] * picture.shape[1] / size[0]
            low, high = (
                (int(left - width / 2), int(top - height / 8)),
                (int(left + 1.5 * width), int(top + 1.2 * height)),
            )
            cv2.rectangle(picture, low, high, (128, 128, 128), cv2.FILLED)
        return jpeg(picture)


def read_entries(folder: Path) -> list[dict[str, Any]]:
    return json.loads((folder / FORGOTTEN).read_bytes()) if (folder / FORGOTTEN).exists() else []


def trail_entries(trail: np.ndarray, recordings: Recordings) -> list[dict[str, Any]]:
    """A trail is stored with each file that it touches, in that file's own frames, since other files come and go."""
    return [
        {"recording": name, "trail": (trail - [before, 0, 0, 0, 0]).round().astype(int).tolist()}
        for name, before, last in recordings
        if trail[0, 0] <= last and trail[-1, 0] > before
    ]


def forgotten_in(entries: list[dict[str, Any]], recordings: Recordings) -> Forgotten:
    return Forgotten(
        [
            np.array(entry["trail"], float) + np.array([before, 0, 0, 0, 0])
            for name, before, _ in recordings
            for entry in entries
            if entry["recording"] == name
        ]
    )
