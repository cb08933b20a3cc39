"""Opening a video file without letting it open anything else."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from widearea.errors import InputError

MAX_SIDE = 8192
DECODER_LIMITS = {"max_pixels": str(MAX_SIDE * MAX_SIDE)}
# Self-contained formats only. A playlist (HLS, DASH, concat, SDP) would make FFmpeg open other files or the network.
FORMATS = "mov,matroska,avi,mpegts,mpeg,asf,flv,mxf,nut,ogg,dhav,ivf,yuv4mpegpipe,h264,hevc,m4v,mpegvideo,mjpeg,obu"


@contextmanager
def open_video(path: Path) -> Iterator[tuple[InputContainer, VideoStream]]:
    """The file's largest video stream, wherever it stands among the others."""
    if path.stat().st_size == 0:
        raise InputError(f"{path} is empty: export or copy the recording again")
    options = {"protocol_whitelist": "file", "format_whitelist": FORMATS, **DECODER_LIMITS}
    try:
        container = av.open(f"file:{path.absolute()}", options=options, metadata_errors="replace")
    except av.FFmpegError as error:
        raise InputError(
            f"{path} cannot be read as a video ({error.strerror}): give a recording such as MP4, MKV, MOV, AVI or MTS"
        ) from error
    with container:
        streams = [
            stream
            for stream in container.streams.video
            if stream.codec_context is not None and not stream.disposition & Disposition.attached_pic
        ]
        if not streams:
            raise InputError(f"{path} holds no video stream that can be decoded: give a camera's recording")
        stream = max(streams, key=lambda stream: stream.width * stream.height)
        check_size(path, stream.width, stream.height)
        stream.codec_context.options = dict(DECODER_LIMITS)
        stream.codec_context.thread_count = 1  # chunks run in parallel, and threads conceal damage unrepeatably
        yield container, stream


def check_size(path: Path, width: int, height: int) -> None:
    if max(width, height) > MAX_SIDE:
        raise InputError(f"{path} has {width}x{height} pictures; the limit is {MAX_SIDE} a side: scale it down")
