"""A folder of images, read like a recording."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import av
import numpy as np

from widearea.errors import InputError
from widearea.video.container import DECODER_LIMITS, MAX_SIDE, check_size
from widearea.video.frame import first_frame
from widearea.video.recording import Damage, Header
from widearea.video.sources import IMAGE_CODECS


@dataclass(frozen=True)
class ImageExcerpt:
    files: dict[int, Path]  # by rank

    def decode(self, wanted: np.ndarray, damage: Damage) -> Iterator[tuple[int, av.VideoFrame]]:
        for rank in wanted.tolist():
            if (picture := decode_image(self.files[rank])) is None:
                damage.lost.add(rank)
                continue
            if picture.is_corrupt:
                damage.marred.add(rank)
            yield rank, picture


class ImageRecording:
    first_stamp = 0.0
    cut_off = 0
    checksum = 0  # the fingerprint has already read from every image

    def __init__(self, files: list[Path], fps: float) -> None:
        self.files = files
        self.path = files[0]
        self.period = 1 / fps
        self.numbers = _numbers(files)
        self.seconds = self.numbers / fps

    def referenced(self) -> np.ndarray:
        return np.zeros(len(self.files), bool)

    def excerpt(self, wanted: np.ndarray) -> ImageExcerpt:
        return ImageExcerpt({rank: self.files[rank] for rank in wanted.tolist()})


def _numbers(files: list[Path]) -> np.ndarray:
    """Numbers from 0. Where the names count the pictures from 0 or 1, the few that are missing keep their numbers."""
    endings = [re.search(r"(\d{1,9})\D*$", file.stem) for file in files]
    named = np.array([int(ending[1]) if ending else -1 for ending in endings])
    counts_pictures = named[0] in (0, 1) and (np.diff(named) > 0).all() and named[-1] < 1.25 * len(files)
    return named - named[0] if counts_pictures else np.arange(len(files))


def decode_image(path: Path) -> av.VideoFrame | None:
    codec = cast(av.VideoCodecContext, av.CodecContext.create(IMAGE_CODECS[path.suffix.lower()], "r"))
    codec.options, codec.thread_count = dict(DECODER_LIMITS), 1
    try:
        pictures = codec.decode(av.Packet(path.read_bytes()))
    except av.FFmpegError:
        return None
    return pictures[0] if pictures else None


def read_image_header(files: list[Path], fps: float | None) -> Header:
    if fps is None:
        raise InputError(f"the images in {files[0].parent} have no frame rate: set their camera's `fps`, or pass --fps")
    picture = next(filter(None, map(decode_image, files[:25])), None)
    if picture is None:
        raise InputError(f"{files[0]} is damaged, or larger than {MAX_SIDE} pixels a side: export the images again")
    check_size(files[0], picture.width, picture.height)
    return Header(first_frame(picture, 1.0), None)
