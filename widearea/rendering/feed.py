"""One camera's pictures at given moments, with its people drawn or hidden."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from widearea.boxes import BOX
from widearea.errors import InputError
from widearea.rendering.drawing import draw_label, draw_person, filled
from widearea.rendering.hiding import forgotten_people, hide, others
from widearea.run_times import longest_pause, pictures_read
from widearea.store import Run
from widearea.video.footage import Footage
from widearea.video.frame import Frame, Size
from widearea.video.recording import Damage
from widearea.video.sources import fingerprint, is_image

NO_FRAME = 0
NOBODY = np.empty((0, 5))
FRAMES_PER_PASS = 10_000  # bounds the bookkeeping of a long recording


class Feed:
    """With a `person`, only that one gets a box. A camera that has boxes alone shows them on a blank picture."""

    def __init__(self, run: Run, camera: str, size: Size, person: int | None, blur_others: bool) -> None:
        about = run.camera(camera)
        self._camera, self._size, self._fps = camera, size, about["fps"]
        self._footage, self._pictures = _open_footage(run, camera), pictures_read(run, camera)
        self._scale = np.tile(np.divide(size, about["size"]), 2)
        tracked = run.tracks.filter(camera=camera)
        self._shown = (tracked if person is None else tracked.filter(person=person)).sort("frame", "track")
        self._spares_shown = person is not None or not blur_others
        hidden = [forgotten_people(run, camera)]
        if blur_others:
            hidden.append(others(tracked, run.detections(camera), person, self._fps))
        self._hidden = pl.concat(hidden).sort("frame", *BOX)

    def tiles(self, moments: np.ndarray) -> Iterator[np.ndarray]:
        numbers = self._numbers_at(moments)
        wanted = np.unique(numbers[numbers != NO_FRAME])
        blank = filled(self._size)
        draw_label(blank, f"{self._camera}: no footage", (0, 0))
        drawn = self._drawn(wanted)
        ready, tile = NO_FRAME, blank
        for number in numbers.tolist():
            while ready < number:
                ready, tile = next(drawn, (int(wanted[-1]), blank))
            yield tile if ready == number else blank

    def _numbers_at(self, moments: np.ndarray) -> np.ndarray:
        """The frame that is on show at each moment."""
        fps = self._fps
        frames, times = np.r_[NO_FRAME, self._pictures["frame"]], np.r_[-np.inf, self._pictures["time"]]
        latest = np.searchsorted(times, moments + 0.25 / fps, "right") - 1  # timestamps jitter
        is_last = latest == len(times) - 1
        return np.where(
            moments - times[latest] < np.where(is_last, 0.99 / fps, longest_pause(fps)), frames[latest], NO_FRAME
        )

    def _drawn(self, wanted: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
        for first in range(0, len(wanted), FRAMES_PER_PASS):
            numbers = wanted[first : first + FRAMES_PER_PASS]
            people = self._by_frame(self._shown, "person", numbers)
            hidden = self._by_frame(self._hidden, "present", numbers)
            for number, frame in self._frames(numbers):
                picture = frame.scaled(self._size).copy() if frame else filled(self._size)
                in_view = people.get(number, NOBODY)
                if number in hidden:
                    hide(picture, hidden[number], spared=in_view if self._spares_shown else NOBODY)
                for row in in_view:
                    draw_person(picture, row[:4], int(row[4]))
                draw_label(picture, self._camera, (0, 0))
                yield number, picture

    def _frames(self, numbers: np.ndarray) -> Iterator[tuple[int, Frame | None]]:
        if self._footage is None:
            return ((number, None) for number in numbers.tolist())
        first, last = np.searchsorted(self._footage.pictures["frame"], [numbers[0], numbers[-1] + 1])
        passage = self._footage.passage(self._footage.pictures[first:last])
        frames = passage.frames(np.isin(passage.pictures["frame"], numbers), Damage())
        return ((frame.number, frame) for frame in frames)

    def _by_frame(self, boxes: pl.DataFrame, column: str, numbers: np.ndarray) -> dict[int, np.ndarray]:
        """Each frame's rows, over the range of `numbers`: the box in the tile's pixels, and one more column."""
        first, last = boxes["frame"].search_sorted(pl.Series([numbers[0], numbers[-1] + 1]))
        ordered = boxes[first:last]
        rows = np.c_[ordered.select(BOX).to_numpy() * self._scale, ordered[column].to_numpy()]
        frames, starts = np.unique(ordered["frame"].to_numpy(), return_index=True)
        return dict(zip(frames.tolist(), np.split(rows, starts[1:]), strict=False))


def _open_footage(run: Run, camera: str) -> Footage | None:
    """Other footage under the same name would get boxes and blurs in the wrong places, so it is refused."""
    about = run.camera(camera)
    files, boxes = [Path(source) for source in about["sources"]], about["boxes"] and Path(about["boxes"])
    if not files:
        return None
    for path in filter(None, [*files, boxes]):
        if not path.is_file():
            raise InputError(f"{path} is gone: put it back, or repeat `widearea run` with its new path")
    if fingerprint(files, boxes) != about["fingerprint"]:
        raise InputError(f"{files[0]}: camera {camera}'s files have changed since the run; repeat `widearea run`")
    fps = about["fps"] if is_image(files[0]) else run.settings.cameras[camera].fps
    return Footage(files, tuple(about["size"]), fps, about["part_starts"])
