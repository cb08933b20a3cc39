"""Opening a video file without letting it open anything else, and what its header says."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
from av.container import InputContainer
from av.format import Flags
from av.stream import Disposition
from av.video.stream import VideoStream

from widearea.errors import InputError
from widearea.times import parse_seconds

MAX_SIDE = 8192
DECODER_LIMITS = {"max_pixels": str(MAX_SIDE * MAX_SIDE)}
# Self-contained formats only. A playlist (HLS, DASH, concat, SDP) would make FFmpeg open other files or the network.
FORMATS = "mov,matroska,avi,mpegts,mpeg,asf,flv,mxf,nut,ogg,dhav,ivf,yuv4mpegpipe,h264,hevc,m4v,mpegvideo,mjpeg,obu"
TRANSPORT_PACKET_SIZES = (188, 192, 204)


@contextmanager
def open_video(path: Path) -> Iterator[tuple[InputContainer, VideoStream]]:
    """The file's largest video stream, wherever it stands among the others."""
    if path.stat().st_size == 0:
        raise InputError(f"{path} is empty: export or copy the recording again")
    options = {"protocol_whitelist": "file", "format_whitelist": FORMATS, **DECODER_LIMITS}
    try:
        container = av.open(f"file:{path.absolute()}", options=options)
    except av.FFmpegError as error:
        with path.open("rb") as file:
            is_mp4 = file.read(8)[4:] == b"ftyp"
        cure = "it was cut off before its index; export it again" if is_mp4 else "give an MP4, MKV, MOV, AVI or MTS"
        raise InputError(f"{path} cannot be read as a video ({error.strerror}): {cure}") from error
    with container:
        streams = [
            stream
            for stream in container.streams.video
            if stream.codec_context is not None and not stream.disposition & Disposition.attached_pic
        ]
        if not streams:
            raise InputError(f"{path} holds no video stream that can be decoded: give a camera's recording")
        stream = max(streams, key=lambda stream: stream.codec_context.width * stream.codec_context.height)
        check_size(path, stream.codec_context.width, stream.codec_context.height)
        stream.codec_context.options = dict(DECODER_LIMITS)
        stream.codec_context.thread_count = 1  # chunks run in parallel, and threads conceal damage unrepeatably
        yield container, stream


def check_size(path: Path, width: int, height: int) -> None:
    if max(width, height) > MAX_SIDE:
        raise InputError(f"{path} has {width}x{height} pictures; the limit is {MAX_SIDE} a side: scale it down")


def is_bare(container: InputContainer) -> bool:
    """Whether this is a codec's own stream, with no container to give it timestamps."""
    return Flags.no_timestamps in Flags(container.format.flags) or container.format.name == "mjpeg"


def pictures_cut_off(
    container: InputContainer, stream: VideoStream, known: int, end: float, period: float
) -> int | None:
    """How many pictures the file promises beyond the `known` ones, which end at `end` seconds on its own clock.

    None if it states no length, and should hold nothing but packets up to its last byte.
    """
    name = container.format.name
    if "mov" in name:
        entries = stream.index_entries
        return max(sum(entry.size > 0 for entry in entries) - known, 0) if len(entries) > known else 0
    if name == "mpegts":  # a cut inside one of its packets shows, and has taken at least one picture
        return 1 if all((container.size or 0) % size for size in TRANSPORT_PACKET_SIZES) else None
    promised, slack = float(stream.frames * (stream.time_base or 0)) if name == "avi" else 0.0, max(4 * period, 0.2)
    if "matroska" in name:
        try:
            promised = parse_seconds(stream.metadata.get("DURATION", ""))
        except ValueError:  # the whole file's, in which the sound may last a little longer
            promised, slack = (container.duration or 0) / av.time_base, slack + 2 * (len(container.streams) > 1)
    if not promised and name in ("matroska,webm", "mpeg", "flv"):
        return None
    return round((promised - end) / period) if promised - end > slack else 0
