"""A decoded picture, converted only as far as it is looked at."""

import threading
from dataclasses import dataclass, field

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

Size = tuple[int, int]  # width, height
ROTATIONS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}


class _Scalers(threading.local):
    """Setting a scaler up costs more than using it, so each thread keeps one per size."""

    def __init__(self) -> None:
        self.by_size: dict[tuple[Size, str], VideoReformatter] = {}


_scalers = _Scalers()


def quarter_turns(decoded: av.VideoFrame) -> int:
    return round(decoded.rotation / 90) % 4


@dataclass
class Frame:
    number: int  # from 1, on across a camera's files
    time: float  # seconds from the camera's first picture
    size: Size  # as displayed: upright, with square pixels
    decoded: av.VideoFrame
    _whole: np.ndarray | None = field(default=None, repr=False)

    def scaled(self, size: Size, pixels: str = "bgr24") -> np.ndarray:
        """The picture as displayed, scaled straight from the decoder's planes."""
        turns = quarter_turns(self.decoded)
        width, height = size[::-1] if turns % 2 else size
        scaler = _scalers.by_size.setdefault((size, pixels), VideoReformatter())
        converted = scaler.reformat(self.decoded, width, height, pixels, interpolation="AREA", threads=1)
        picture: np.ndarray = converted.to_ndarray()
        if self.decoded.interlaced_frame and height == self.decoded.height:
            picture = cv2.blur(picture, (1, 2))  # blend the two fields, as scaling down does
        return cv2.rotate(picture, ROTATIONS[turns]) if turns else picture

    @property
    def picture(self) -> np.ndarray:
        """The whole picture, in BGR."""
        if self._whole is None:
            self._whole = self.scaled(self.size)
        return self._whole

    def crop(self, box: np.ndarray) -> np.ndarray:
        """The part of the picture in the box, at least one pixel large."""
        left, top = np.clip(np.round(box[:2]), 0, np.subtract(self.size, 1)).astype(int)
        right, bottom = np.maximum(np.round(box[:2] + box[2:4]), (left + 1, top + 1)).astype(int)
        return self.picture[top:bottom, left:right].copy()


def first_frame(decoded: av.VideoFrame, pixel_aspect: float) -> Frame:
    """A camera's first picture, which sets the size that all its others are shown at."""
    width, height = round(decoded.width * min(max(pixel_aspect, 0.25), 4)), decoded.height
    return Frame(1, 0.0, (height, width) if quarter_turns(decoded) % 2 else (width, height), decoded)


def fitted(size: Size, long_side: float) -> Size:
    """The size scaled down to this long side. Pictures are never scaled up."""
    scale = min(long_side / max(size), 1.0)
    return max(round(size[0] * scale), 2), max(round(size[1] * scale), 2)


def jpeg(picture: np.ndarray) -> bytes:
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()
