"""One video file: what its packets say without being decoded, and decoding the wanted ones."""

import contextlib
import itertools
from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.format import Flags
from av.video.stream import VideoStream

from widearea.errors import InputError
from widearea.video.container import open_video
from widearea.video.frame import Frame, first_frame
from widearea.video.timestamps import display_order, picture_numbers, typical_step

PACKET = np.dtype([("stamp", "f8"), ("position", "i8"), ("size", "i4"), ("keyframe", "?"), ("rank", "i4")])
PROBED_PACKETS = 2000


@dataclass
class Damage:
    """The pictures, by rank or number, that a pass over footage could not decode, or only with visible errors."""

    lost: set[int] = field(default_factory=set)
    marred: set[int] = field(default_factory=set)


@dataclass(frozen=True)
class Excerpt:
    """Consecutive packets of a file, from a key frame on."""

    path: Path
    skipped: int  # packets before these
    packets: np.ndarray
    reordered: bool  # the file hides the display order, so only counting the decoder's output reveals it

    def decode(self, wanted: np.ndarray, damage: Damage) -> Iterator[tuple[int, av.VideoFrame]]:
        """Yield (rank, picture) for the wanted ranks, skipping the pictures that none of them refers to."""
        ranks, missing = self.packets["rank"].tolist(), set(wanted.tolist())
        rank = highest = -1
        with open_video(self.path) as (container, stream):
            codec = stream.codec_context
            for own, packet in itertools.chain(zip(ranks, self._read(container, stream), strict=False), [(-1, None)]):
                if packet is not None:
                    packet.pts, packet.dts = own, None  # the decoder hands this back on the picture
                codec.skip_frame = "DEFAULT" if own in missing or self.reordered else "NONREF"
                try:
                    pictures = codec.decode(packet)
                except av.FFmpegError:
                    damage.lost.add(own)
                    continue
                for picture in pictures:
                    tag = -1 if picture.pts is None else picture.pts
                    highest = max(highest, tag)
                    # Once a key frame is out, so is every packet read before the highest one seen.
                    rank = tag if not self.reordered else highest if picture.key_frame else rank + 1
                    if picture.is_corrupt:
                        damage.marred.add(rank)
                    if rank in missing:
                        missing.remove(rank)
                        yield rank, picture
        damage.lost |= missing

    def _read(self, container: InputContainer, stream: VideoStream) -> Iterator[av.Packet]:
        """The file's packets from this excerpt's first: by seeking where that finds it, or else by reading up to it."""
        first = self.packets[0]
        if self.skipped and first["position"] >= 0:
            seeks = [(int(first["position"]), {"unsupported_byte_offset": True})]
            if np.isfinite(first["stamp"]):
                seeks.insert(0, (int((first["stamp"] - 1) / float(stream.time_base or 1)), {"stream": stream}))
            for offset, manner in seeks:
                with contextlib.suppress(av.FFmpegError):
                    container.seek(offset, **manner)  # type: ignore[arg-type]
                    packets = _packets(container, stream)
                    packet = next((packet for packet in packets if (packet.pos or 0) >= first["position"]), None)
                    if packet is not None and (packet.pos, packet.size) == (first["position"], first["size"]):
                        yield from itertools.chain([packet], packets)
                        return
        with open_video(self.path) as (container, stream):
            yield from itertools.islice(_packets(container, stream), self.skipped, None)


@dataclass(frozen=True)
class Header:
    frame: Frame  # the first picture
    recorded: datetime | None


@dataclass(frozen=True)
class Recording:
    """A file's pictures. A rank is a place among those present; a number also counts those that were lost."""

    path: Path
    packets: np.ndarray  # in decoding order; the rank is -1 where the container says not to show the picture
    seconds: np.ndarray  # by rank, from the first picture
    numbers: np.ndarray  # by rank, from 0
    period: float
    first_stamp: float
    cut_off: int  # pictures that the header promises past the end of the file
    reordered: bool

    def referenced(self) -> np.ndarray:
        """By rank, whether other pictures seem to be predicted from it, so that it is decoded in any case."""
        ranks = self.packets["rank"][self.packets["rank"] >= 0]
        anchor = ranks == np.maximum.accumulate(ranks)
        early = ranks > np.minimum.accumulate(ranks[::-1])[::-1]
        return (anchor | early)[np.argsort(ranks)]

    def excerpt(self, wanted: np.ndarray) -> Excerpt:
        """The packets needed to decode these ranks."""
        ranks = self.packets["rank"]
        needed = np.flatnonzero((ranks >= wanted[0]) & (ranks <= wanted[-1]))
        before = slice(needed[0] + 1)
        keys = np.flatnonzero(self.packets["keyframe"][before] & (ranks[before] <= wanted[0]))
        back, ahead = (2, 16) if self.reordered else (1, 0)
        start = int(keys[-back]) if len(keys) >= back else 0
        return Excerpt(self.path, start, self.packets[start : needed[-1] + 1 + ahead], self.reordered)


def read_header(path: Path, fps: float | None) -> Header:
    """Check, quickly, that the file gives a picture and can be timed."""
    with open_video(path) as (container, stream):
        if fps is None and _is_bare(container):
            raise InputError(f"{path} is a bare stream without timestamps: set its camera's `fps`, or pass --fps")
        for packet in itertools.chain(itertools.islice(_packets(container, stream), PROBED_PACKETS), [None]):
            with contextlib.suppress(av.FFmpegError):
                for picture in stream.codec_context.decode(packet):
                    recorded = None
                    with contextlib.suppress(ValueError):
                        recorded = datetime.fromisoformat(container.metadata.get("creation_time", ""))
                    return Header(first_frame(picture, float(stream.sample_aspect_ratio or 1)), recorded)
    raise InputError(f"{path} holds no picture that can be decoded: export or copy the recording again")


def read_recording(path: Path, fps: float | None) -> Recording:
    """List the file's packets. A given `fps` replaces the file's own timestamps."""
    with open_video(path) as (container, stream):
        tick, values = float(stream.time_base or 1), array("d")
        period = 1 / float(stream.average_rate or 25)
        for packet in _packets(container, stream):
            stamp = packet.dts if packet.pts is None or container.format.name == "avi" else packet.pts
            position = -1 if packet.pos is None else packet.pos
            values.extend((np.nan if stamp is None else stamp * tick, position, packet.size, packet.is_keyframe))
            values.append(-packet.is_discard)
        packets = np.rec.fromarrays(np.reshape(values, (-1, 5)).T, dtype=PACKET).view(np.ndarray)
        shown = packets[packets["rank"] == 0]
        stamped = np.flatnonzero(np.isfinite(shown["stamp"]))
        if _is_bare(container) or len(stamped) < 2:
            stamps = np.arange(len(shown)) * period
        else:
            stamps = np.interp(np.arange(len(shown)), stamped, shown["stamp"][stamped])
        untimed = _is_bare(container) or container.format.name == "avi"
        reordered = bool(stream.codec_context.has_b_frames and (untimed or len(stamped) < len(shown)))
        promised = _promised_seconds(container, stream)
    if reordered:
        stamps = np.sort(stamps)
    period = typical_step(stamps, period)
    packets["rank"][packets["rank"] == 0], seconds = display_order(stamps, shown["keyframe"], period)
    numbers = picture_numbers(seconds)
    steps = np.diff(seconds)
    if (regular := np.abs(steps / period - 1) < 0.2).any():
        period = float(steps[regular].mean())
    absent = promised - max(stamps[0], 0) - seconds[-1] - period
    cut_off = round(absent / period) if absent > max(4 * period, 0.2) else 0
    if fps is not None:
        seconds, period = numbers / fps, 1 / fps
    return Recording(path, packets, seconds, numbers, period, float(stamps.min()), cut_off, reordered)


def _packets(container: InputContainer, stream: VideoStream) -> Iterator[av.Packet]:
    """The stream's packets, on past damage as long as the demuxer recovers."""
    failures = 0
    while failures < 100:
        try:
            for packet in container.demux(stream):
                if packet.size:
                    failures = 0
                    yield packet
            return
        except (av.FFmpegError, IndexError):  # PyAV raises IndexError when damage makes up a new stream
            failures += 1


def _is_bare(container: InputContainer) -> bool:
    return bool(container.format.flags & Flags.no_timestamps.value) or container.format.name == "mjpeg"


def _promised_seconds(container: InputContainer, stream: VideoStream) -> float:
    """The length that the header states, where it states one."""
    if container.format.name == "avi":
        return float(stream.frames * (stream.time_base or 0))
    if "mov" in container.format.name:
        return float((stream.duration or 0) * (stream.time_base or 0))
    with contextlib.suppress(ValueError):
        hours, minutes, seconds = stream.metadata.get("DURATION", "").split(":")
        return int(hours) * 3600 + int(minutes) * 60 + float(seconds)
    alone = "matroska" in container.format.name and len(container.streams) == 1
    return (container.duration or 0) / av.time_base if alone else 0.0
