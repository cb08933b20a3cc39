"""A video stream's packets: listing them without decoding, and finding one of them again."""

import contextlib
import itertools
import zlib
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.format import Flags
from av.video.frame import PictureType
from av.video.stream import VideoStream
from numpy.lib.recfunctions import unstructured_to_structured

from widearea.video.container import open_video

# Times are in seconds, and NaN where the file has none. The position is -1 where the demuxer does not know it.
PACKET = np.dtype(
    [(name, "f8") for name in ("shown_at", "decoded_at", "duration")]
    + [("position", "i8"), ("size", "i4"), ("keyframe", "?"), ("hidden", "?")]
)
RUN_UPS = 0, 1 << 12, 1 << 18, 1 << 24  # bytes that a demuxer may need to find its feet
PADDING_BYTES = 1 << 14
MATROSKA_CLUSTER = b"\x1f\x43\xb6\x75"


@dataclass(frozen=True)
class Listing:
    packets: np.ndarray  # PACKET rows, in decoding order
    checksum: int  # of their content
    gradual: bool  # its key frames only begin a refresh of the picture, which takes until the next one


@dataclass(frozen=True)
class Bookmark:
    """A packet's place in a file, by way of a landmark: the last packet up to it whose position is known."""

    place: int
    landmark_place: int
    position: int
    size: int
    stamp: float


def demuxed(container: InputContainer, stream: VideoStream) -> Iterator[av.Packet]:
    """The stream's packets, on past damage as long as the demuxer recovers."""
    failures = 0
    while failures < 100 + (container.size or 0) // 65_536:  # each attempt searches about that many bytes
        try:
            for packet in container.demux(stream):
                if packet.size:
                    failures = 0
                    yield packet
            return
        except (av.FFmpegError, IndexError):  # PyAV raises IndexError when damage makes up a new stream
            failures += 1


def list_packets(container: InputContainer, stream: VideoStream) -> Listing:
    tick, values, checksum = float(stream.time_base or 1), array("d"), 0
    keys: list[av.Packet] = []
    for packet in demuxed(container, stream):
        values.extend(np.nan if time is None else time * tick for time in (packet.pts, packet.dts, packet.duration))
        values.extend((-1 if packet.pos is None else packet.pos, packet.size))
        values.extend((packet.is_keyframe, packet.is_discard))
        checksum = zlib.crc32(packet, checksum)
        if packet.is_keyframe and len(keys) < 2:
            keys.append(packet)
    packets = unstructured_to_structured(np.frombuffer(values).reshape(-1, len(PACKET.descr)), PACKET)
    if container.format.name == "avi" and len(stream.index_entries) > len(packets) > 0:
        # An AVI's demuxer times packets by counting them, which goes wrong after damage. Its index still knows.
        positions, stamps = np.array([(entry.pos, entry.timestamp) for entry in stream.index_entries]).T
        packets["decoded_at"] = stamps[np.searchsorted(positions, packets["position"], "right") - 1] * tick
    return Listing(packets, checksum, gradual=len(keys) == 2 and not _is_whole_picture(keys[1], stream))


def _is_whole_picture(packet: av.Packet, stream: VideoStream) -> bool:
    try:
        pictures = stream.codec_context.decode(packet) + stream.codec_context.decode(None)
    except av.FFmpegError:
        return False
    return any(picture.pict_type == PictureType.I for picture in pictures)


def has_unreadable_end(path: Path, packets: np.ndarray) -> bool:
    """Whether the file goes on well past the last packet of any of its streams, as after a power cut."""
    position, size = int(packets["position"].max()), path.stat().st_size
    slack = PADDING_BYTES + 2 * int(packets["size"].max())
    if size - position <= slack:
        return False
    with open_video(path) as (container, _), contextlib.suppress(av.FFmpegError, IndexError):
        container.seek(position, unsupported_byte_offset=True)
        for packet in container.demux():
            position = max(position, packet.pos or 0)
    return size - position > slack


def bookmark(packets: np.ndarray, place: int) -> Bookmark:
    positions, landmark = packets["position"], place
    while landmark and (positions[landmark] < 0 or positions[landmark] == positions[landmark - 1]):
        landmark -= 1
    found = packets[landmark]
    stamp = np.fmin(found["shown_at"], found["decoded_at"])
    return Bookmark(place, landmark, int(found["position"]), int(found["size"]), float(stamp))


@contextlib.contextmanager
def opened_at(path: Path, mark: Bookmark) -> Iterator[tuple[VideoStream, Iterator[av.Packet]]]:
    """The stream, and its packets from the bookmarked one. No seek is trusted until it has met the landmark.

    Bytes come first: seeking by time is slow in a file without an index, and lost in one whose clock jumps.
    """
    for bytes_before in (*RUN_UPS, None) if mark.landmark_place else ():
        with open_video(path) as (container, stream):
            if found := _seek(path, container, stream, mark, bytes_before):
                yield stream, itertools.islice(found, mark.place - mark.landmark_place, None)
                return
    with open_video(path) as (container, stream):
        yield stream, itertools.islice(demuxed(container, stream), mark.place, None)


def _seek(
    path: Path, container: InputContainer, stream: VideoStream, mark: Bookmark, bytes_before: int | None
) -> Iterator[av.Packet] | None:
    try:
        if bytes_before is None or Flags.no_byte_seek in Flags(container.format.flags):
            container.seek(int(np.nan_to_num(mark.stamp) / float(stream.time_base or 1)) - 1, stream=stream)
        elif (position := mark.position - bytes_before) > 0:
            if "matroska" in container.format.name:  # it can only jump from the start of a cluster to that of another
                with path.open("rb") as file:
                    file.seek(position)
                    if (cluster := file.read(bytes_before).rfind(MATROSKA_CLUSTER)) < 0:
                        return None
                position += cluster
                container.seek(0)
            container.seek(position, unsupported_byte_offset=True)
    except av.FFmpegError:
        return None
    packets = demuxed(container, stream)
    packet = next((packet for packet in packets if (packet.pos or 0) >= mark.position), None)
    if packet is None or (packet.pos, packet.size) != (mark.position, mark.size):
        return None
    return itertools.chain([packet], packets)
