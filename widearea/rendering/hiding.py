"""Where the people are whom a video must not show, and blurring them."""

import cv2
import numpy as np
import polars as pl

from widearea.boxes import BOX, iou
from widearea.forgotten import forgotten_in, read_entries
from widearea.store import DETECTIONS, Run

HOLD = 0.5  # seconds that a blur stays before and after its sighting, since the detector looks only now and then
PRESENT = 0.1  # seconds around a sighting in which the person is taken to be still there
MARGIN = 0.12  # of a box's height, on every side
SAME_PERSON = 0.5  # IoU of a detection with the box of the track that took it
CELLS = (3, 6)  # all that remains of a blurred box is this many colours across and down


def others(tracked: pl.DataFrame, detections: pl.DataFrame, person: int | None, fps: float) -> pl.DataFrame:
    """frame and box of everyone else in one camera: those with a track, and detections too weak or brief to get one.

    `present` is false where the box is only held from another moment.
    """
    hold = round(HOLD * fps)
    hidden = tracked.filter(pl.col("person").ne_missing(person))
    is_end = (pl.col("frame") == pl.min("frame").over("track")) | (pl.col("frame") == pl.max("frame").over("track"))
    strays = _without_track(detections, tracked)
    held = pl.concat([hidden.filter(is_end).select("frame", *BOX), strays.select("frame", *BOX)])
    held = held.join(pl.DataFrame({"lag": range(-hold, hold + 1)}), how="cross")
    is_present = pl.col("lag").abs() <= PRESENT * fps
    held = held.select(pl.col("frame") + pl.col("lag"), *BOX, present=is_present)
    return pl.concat([hidden.select("frame", *BOX, present=True), held])


def _without_track(detections: pl.DataFrame, tracked: pl.DataFrame) -> pl.DataFrame:
    """A track's box accounts for one detection at most, so someone close beside it is still hidden."""
    numbered = detections.with_row_index("row")
    pairs = numbered.join(tracked.filter("detected"), on="frame", suffix="_tracked")
    overlap = iou(pairs.select(BOX).to_numpy(), pairs.select(f"{side}_tracked" for side in BOX).to_numpy())
    pairs = pairs.with_columns(overlap=overlap).filter(pl.col("overlap") >= SAME_PERSON)
    taken = pairs.sort("overlap").unique(["frame", "track"], keep="last")
    return numbered.join(taken, on="row", how="anti")


def forgotten_people(run: Run, camera: str) -> pl.DataFrame:
    """Like `others`, for those whom the run was told to forget. They are still in the footage."""
    about = run.camera(camera)
    forgotten = forgotten_in(read_entries(run.folder), about["recordings"])
    rows = [np.empty((0, 5))]
    for trail in forgotten.trails:
        frames = np.arange(trail[0, 0], trail[-1, 0] + 1)
        rows.append(np.column_stack([np.interp(frames, trail[:, 0], column).round() for column in trail.T]))
    table = pl.DataFrame(
        np.concatenate(rows), schema={name: DETECTIONS[name] for name in ("frame", *BOX)}, orient="row"
    )
    return table.with_columns(present=True)


def hide(picture: np.ndarray, hidden: np.ndarray, spared: np.ndarray) -> None:
    """Blur the `hidden` rows (box, present). A `spared` box stays clear, except where someone else is present."""
    kept = [(region, picture[region].copy()) for region in (_region(box, 0) for box in spared)]
    occupied = np.zeros(picture.shape[:2], bool)
    for row in hidden:
        if (part := picture[_region(row, MARGIN)]).size:
            step = max(min(part.shape[:2]) // 32, 1)  # averaging every pixel of a large box is slow, and no blurrier
            coarse = cv2.resize(part[::step, ::step], CELLS, interpolation=cv2.INTER_AREA)
            part[:] = cv2.resize(coarse, part.shape[1::-1], interpolation=cv2.INTER_LINEAR)
        if row[4]:
            occupied[_region(row, 0)] = True
    for region, pixels in kept:
        np.copyto(picture[region], pixels, where=~occupied[region][..., None])


def _region(box: np.ndarray, margin: float) -> tuple[slice, slice]:
    left, top = np.maximum(np.floor(box[:2] - margin * box[3]), 0).astype(int)
    right, bottom = np.maximum(np.ceil(box[:2] + box[2:4] + margin * box[3]), 0).astype(int)
    return slice(top, bottom), slice(left, right)
