"""Pictures become an H.264 MP4 that browsers play."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from widearea.files import atomic

TICK = Fraction(1, 90_000)  # seconds
BT601 = 6  # FFmpeg's number for the colour matrix that it converts with; untagged, browsers guess by picture size
ENCODER_THREADS = 4  # fixed, because x264's output depends on it


class VideoWriter:
    def __init__(self, container: av.container.OutputContainer, size: tuple[int, int], fps: float, crf: int) -> None:
        self._container, self._size, self._fps, self._count = container, size, fps, 0
        rate = Fraction(fps).limit_denominator(1001)
        self._stream = container.add_stream("libx264", rate, {"crf": str(crf), "preset": "veryfast"})
        codec = self._stream.codec_context
        codec.width, codec.height = (side + side % 2 for side in size)  # 4:2:0 needs even sides
        codec.pix_fmt = "yuv420p"
        codec.time_base, codec.colorspace, codec.gop_size = TICK, BT601, max(1, round(2 * fps))
        codec.thread_type, codec.thread_count = "FRAME", ENCODER_THREADS

    def write(self, picture: np.ndarray, time: float | None = None) -> None:
        """Add a BGR picture, shown from `time` seconds, which must rise. By default pictures follow the frame rate."""
        width, height = self._size
        if picture.shape != (height, width, 3):
            raise ValueError(f"a picture of shape {picture.shape} does not fit a {width}x{height} colour video")
        even = cv2.copyMakeBorder(picture, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
        frame = av.VideoFrame.from_ndarray(even, format="bgr24")  # type: ignore[arg-type]
        frame.time_base, frame.pts = TICK, round((self._count / self._fps if time is None else time) / TICK)
        self._container.mux(self._stream.encode(frame))
        self._count += 1

    def finish(self) -> None:
        self._container.mux(self._stream.encode(None))


@contextmanager
def write_video(path: Path, size: tuple[int, int], fps: float, crf: int = 22) -> Iterator[VideoWriter]:
    """Yield a writer for pictures of `size` (width, height). The file appears only once the block has succeeded.

    A lower `crf` gives a better picture and a larger file.
    """
    with (
        atomic(path) as partial,
        av.open(partial.absolute(), "w", "mp4", options={"movflags": "+faststart"}) as container,
    ):
        writer = VideoWriter(container, size, fps, crf)
        yield writer
        writer.finish()
