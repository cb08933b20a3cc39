"""A seeded scene: its pictures, its true boxes, and both as files."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import polars as pl

from widearea.boxes import BOX, area, intersection
from widearea.files import write_atomically
from widearea.synthetic.backdrop import draw_backdrop
from widearea.synthetic.figure import Outfit, Shape, figure
from widearea.synthetic.journeys import Visit, body_height, plan_visits
from widearea.synthetic.paint import ellipse, polygon
from widearea.video.writer import write_video

LEAST_VISIBLE = 0.5  # the share of someone's box that must be inside the picture for them to be in the truth
COLOUR_CAST = 0.03  # cameras differ by up to this share in each channel
SENSOR_NOISE = 4  # grey levels


class Scene:
    """People walking past cameras that do not overlap. Two in three cross to a second camera; the rest do not.

    A handover needs a scene of about 10 seconds or more. The same arguments always give the same scene.
    """

    def __init__(
        self,
        size: tuple[int, int] = (640, 360),
        seconds: float = 45,
        people: int = 12,
        fps: float = 15,
        cameras: int = 3,
        seed: int = 0,
    ) -> None:
        self.size, self.fps, self.frame_count = size, fps, round(seconds * fps)
        self.cameras = [f"cam{number + 1}" for number in range(cameras)]
        walks, clothes, places = np.random.default_rng(seed).spawn(3)
        self.visits = plan_visits(people, cameras, seconds, size[0] / size[1], walks)
        self._outfits = {number: Outfit.choose(number + seed, clothes) for number in range(1, people + 1)}
        self._backdrops = {camera: draw_backdrop(size, places) for camera in self.cameras}
        self._casts = {camera: 1 + places.uniform(-COLOUR_CAST, COLOUR_CAST, 3) for camera in self.cameras}
        self._noise = places.integers(0, SENSOR_NOISE, (7, size[1], size[0], 3), np.uint8)

    def picture(self, camera: str, frame: int) -> np.ndarray:
        """The BGR picture with this number, counted from 1."""
        picture = self._backdrops[camera].copy()
        present = self._present(camera, frame)
        for _, feet, height, _ in present:
            polygon(picture, ellipse(feet, (0.17 * height, 0.025 * height)), (150, 152, 156))
        for *_, shapes in present:
            for outline, fill in shapes:
                polygon(picture, outline, fill)
        return cv2.add(cv2.transform(picture, np.diag(self._casts[camera])), self._noise[frame % len(self._noise)])

    def pictures(self, camera: str) -> Iterator[np.ndarray]:
        return (self.picture(camera, frame) for frame in range(1, self.frame_count + 1))

    def boxes(self, camera: str, frame: int) -> dict[int, np.ndarray]:
        """Each person's true box, cut to the picture. People hidden behind others are included."""
        boxes = {}
        for visit, _, _, shapes in self._present(camera, frame):
            points = np.concatenate([outline for outline, _ in shapes])
            whole = np.r_[points.min(axis=0), np.ptp(points, axis=0)]
            if intersection(whole, np.array([0, 0, *self.size])) >= LEAST_VISIBLE * area(whole):
                seen = np.clip(points, 0, self.size)
                boxes[visit.person] = np.r_[seen.min(axis=0), np.ptp(seen, axis=0)]
        return boxes

    def truth(self) -> pl.DataFrame:
        """Columns: camera, frame (from 1), time, person, left, top, width, height (pixels from 0)."""
        rows = [
            (camera, frame, (frame - 1) / self.fps, person, *box.tolist())
            for camera in self.cameras
            for frame in range(1, self.frame_count + 1)
            for person, box in sorted(self.boxes(camera, frame).items())
        ]
        schema = {"camera": str, "frame": int, "time": float, "person": int} | dict.fromkeys(BOX, float)
        return pl.DataFrame(rows, schema, orient="row")

    def save(self, folder: str | Path) -> list[Path]:
        """Write `<camera>.mp4`, and `gt/<camera>.txt` in MOTChallenge form. Returns the videos."""
        (Path(folder) / "gt").mkdir(parents=True, exist_ok=True)
        truth = self.truth().with_columns(pl.col("left", "top") + 1, scored=1, x=-1, y=-1, z=-1)
        videos = [Path(folder, f"{camera}.mp4") for camera in self.cameras]
        for camera, video in zip(self.cameras, videos, strict=True):
            rows = truth.filter(camera=camera).drop("camera", "time").write_csv(include_header=False, float_precision=2)
            write_atomically(Path(folder, "gt", f"{camera}.txt"), rows)
            with write_video(video, self.size, self.fps) as writer:
                for picture in self.pictures(camera):
                    writer.write(picture)
        return videos

    def _present(self, camera: str, frame: int) -> list[tuple[Visit, np.ndarray, float, list[Shape]]]:
        """Each visit under way with its feet, height and shapes in pixels, from the farthest to the nearest."""
        time, scale, present = (frame - 1) / self.fps, self.size[1], []
        for visit in self.visits:
            if self.cameras[visit.camera] == camera and visit.start <= time <= visit.end:
                feet = visit.feet(time)
                height, facing = body_height(feet[1]), np.sign(visit.leaves[0] - visit.enters[0])
                shapes = figure(self._outfits[visit.person], walked=abs(feet[0] - visit.enters[0]) / height)
                placed = [(scale * (feet + outline * (facing * height, height)), fill) for outline, fill in shapes]
                present.append((visit, scale * feet, scale * height, placed))
        return sorted(present, key=lambda item: item[1][1])
