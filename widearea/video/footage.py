"""One camera's files as a single run of numbered, timed pictures."""

import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from widearea.errors import InputError
from widearea.video.frame import Frame, Size
from widearea.video.images import ImageExcerpt, ImageRecording, read_image_header
from widearea.video.recording import Damage, Excerpt, Header, Recording, read_header, read_recording
from widearea.video.sources import is_image

PICTURE = np.dtype([("frame", "i8"), ("time", "f8"), ("part", "i4"), ("rank", "i4"), ("referenced", "?")])
NAME_PRECISION = 1.0  # seconds: a start time this close to the previous file's end means "no gap"


@dataclass(frozen=True)
class Passage:
    """A stretch of footage, small and self-contained enough to hand to a worker."""

    size: Size
    pictures: np.ndarray  # PICTURE rows, in order
    excerpts: dict[int, Excerpt | ImageExcerpt]  # by part, in order

    def frames(self, wanted: np.ndarray, damage: Damage) -> Iterator[Frame]:
        """Decode the pictures that the mask selects, and note in `damage` the frames that fail."""
        for part, excerpt in self.excerpts.items():
            in_part = self.pictures["part"] == part
            ranks = self.pictures["rank"][in_part & wanted]
            if not len(ranks):
                continue
            by_rank = {rank: (frame, time) for frame, time, _, rank, _ in self.pictures[in_part].tolist()}
            found = Damage()
            for rank, decoded in excerpt.decode(ranks, found):
                yield Frame(*by_rank[rank], self.size, decoded)
            damage.lost.update(by_rank[rank][0] for rank in found.lost & by_rank.keys())
            damage.marred.update(by_rank[rank][0] for rank in found.marred & by_rank.keys())

    def cheapest(self, rate: float) -> np.ndarray:
        """A mask of the pictures that are decoded anyway, and enough others to offer about `rate` a second."""
        wanted, times = self.pictures["referenced"].copy(), self.pictures["time"]
        wanted[[0, -1]] = True
        last = times[0]
        for index in range(1, len(times) - 1):
            wanted[index] |= times[index + 1] - last > 1.25 / rate
            if wanted[index]:
                last = times[index]
        return wanted


def pictures_between(pictures: np.ndarray, start: float, end: float) -> np.ndarray:
    """The PICTURE rows from `start` up to `end`, in seconds from the camera's first."""
    first, last = (bisect.bisect_left(pictures["time"], time - 1e-6) for time in (start, end))
    return pictures[first:last]


def read_headers(files: list[Path], fps: float | None) -> Iterator[Header]:
    """One header per part: per video file, or one for a whole folder of images."""
    return iter([read_image_header(files, fps)]) if is_image(files[0]) else (read_header(file, fps) for file in files)


class Footage:
    """`starts` are the parts' start times in seconds from the earliest, where their names or headers give them."""

    def __init__(self, files: list[Path], size: Size, fps: float | None, starts: Sequence[float] | None = None) -> None:
        self.size = size
        self.parts: list[Recording | ImageRecording] = (
            [ImageRecording(files, fps)] if is_image(files[0]) and fps else [read_recording(f, fps) for f in files]
        )
        self.fps = 1 / self.parts[0].period
        self.starts = [0.0] * len(self.parts)
        self.missing: list[tuple[int, int]] = []  # the first frame and the length of each run that the files lack
        self.gaps: list[tuple[int, float]] = []  # the frame that follows each pause between files, and its seconds
        self.cuts: list[tuple[int, Path]] = []  # the last frame of each file that ends before it should
        self.spans: dict[int, tuple[int, int]] = {}  # by part: the frames before it, and its last
        self.length = 0  # frames, with the missing ones
        pieces: list[np.ndarray] = []
        end, previous = 0.0, 0
        for index in np.argsort(starts or self.starts, kind="stable").tolist():
            part = self.parts[index]
            self.starts[index] = self._start(index, end, starts) if pieces else 0.0
            rows = self._numbered(index)
            rows = rows[rows["time"] > (pieces[-1]["time"][-1] if pieces else -1)]  # recorders overlap their files
            if not len(rows):
                raise InputError(f"{part.path} covers the same time as {files[previous]}: give each camera its own")
            if self.starts[index] > end:
                self.gaps.append((int(rows["frame"][0]), self.starts[index] - end))
            end, previous = rows["time"][-1] + (1 + part.cut_off) * part.period, index
            pieces.append(rows)
        self.pictures = np.concatenate(pieces)

    def _start(self, index: int, previous_end: float, starts: Sequence[float] | None) -> float:
        if starts is not None:
            return previous_end if abs(starts[index] - previous_end) < NAME_PRECISION else starts[index]
        # Files cut from one stream keep its clock, which then shows any gap between them.
        carried_on = self.starts[index - 1] + self.parts[index].first_stamp - self.parts[index - 1].first_stamp
        return carried_on if carried_on > previous_end + NAME_PRECISION else previous_end

    def _numbered(self, index: int) -> np.ndarray:
        """A part's PICTURE rows, counted on from the parts before it."""
        part = self.parts[index]
        rows = np.empty(len(part.numbers), PICTURE)
        rows["frame"], rows["time"] = self.length + 1 + part.numbers, self.starts[index] + part.seconds
        rows["part"], rows["rank"], rows["referenced"] = index, np.arange(len(rows)), part.referenced()
        self.spans[index] = self.length, int(rows["frame"][-1])
        self.length = int(rows["frame"][-1]) + part.cut_off
        if part.cut_off:
            self.cuts.append((int(rows["frame"][-1]), part.path))
        absent = np.diff(rows["frame"], append=self.length + 1) - 1
        self.missing += zip((rows["frame"][absent > 0] + 1).tolist(), absent[absent > 0].tolist(), strict=True)
        return rows

    def passage(self, pictures: np.ndarray) -> Passage:
        parts = dict.fromkeys(pictures["part"].tolist())
        excerpts = {part: self.parts[part].excerpt(pictures["rank"][pictures["part"] == part]) for part in parts}
        return Passage(self.size, pictures, excerpts)
