"""One video file: the order, time and number of its pictures, and decoding the wanted ones."""

import contextlib
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream

from widearea.errors import InputError
from widearea.video.container import MAX_SIDE, is_bare, open_video, pictures_cut_off
from widearea.video.frame import Frame, first_frame
from widearea.video.packets import Bookmark, Listing, bookmark, demuxed, has_unreadable_end, list_packets, opened_at
from widearea.video.timestamps import REORDERING, display_order, elapsed, picture_numbers, typical_step, without_strays

PROBED_PACKETS = 2000
NO_RANK = -1  # of a packet that is no picture of its own


@dataclass
class Damage:
    """The pictures, by rank or number, that a pass over footage could not decode, or only with visible errors."""

    lost: set[int] = field(default_factory=set)
    marred: set[int] = field(default_factory=set)


@dataclass(frozen=True)
class Excerpt:
    """Consecutive packets of a file, from a key frame on."""

    path: Path
    start: Bookmark
    ranks: np.ndarray  # by packet
    counted: bool  # the file hides the display order, so only counting the decoder's output reveals it

    def decode(self, wanted: np.ndarray, damage: Damage) -> Iterator[tuple[int, av.VideoFrame]]:
        """Yield (rank, picture) for the wanted ranks in order, skipping the pictures that none of them refers to."""
        missing, latest = set(wanted.tolist()), NO_RANK
        for rank, picture in self._pictures(frozenset(missing), damage):
            if picture.is_corrupt:
                damage.marred.add(rank)
            if rank in missing and rank > latest:
                missing.remove(latest := rank)
                yield rank, picture
        damage.lost |= missing

    def _pictures(self, wanted: frozenset[int], damage: Damage) -> Iterator[tuple[int, av.VideoFrame]]:
        rank = highest = NO_RANK
        with opened_at(self.path, self.start) as (stream, packets):
            codec = stream.codec_context
            for own, packet in itertools.chain(zip(self.ranks.tolist(), packets, strict=False), [(NO_RANK, None)]):
                if packet is not None:
                    packet.pts, packet.dts = own, None  # the decoder hands this back on the picture
                    if packet.is_corrupt and codec.name != "h264":  # whose decoder tells damage from a mere splice
                        damage.marred.add(own)
                if own != NO_RANK:
                    codec.skip_frame = "DEFAULT" if own in wanted or self.counted else "NONREF"
                try:
                    pictures = codec.decode(packet)
                except av.FFmpegError:
                    damage.marred.add(own)
                    continue
                for picture in pictures:
                    tag = NO_RANK if picture.pts is None else picture.pts
                    highest = max(highest, tag)
                    # Once a key frame is out, so is every packet read before the highest one seen.
                    rank = tag if not self.counted else highest if picture.key_frame else rank + 1
                    yield rank, picture


@dataclass(frozen=True)
class Header:
    frame: Frame  # the first picture
    recorded: datetime | None


@dataclass(frozen=True)
class Recording:
    """A file's pictures. A rank is a place among those present; a number also counts those that were lost."""

    path: Path
    listing: Listing
    places: np.ndarray  # by rank: its packet's place in the listing
    seconds: np.ndarray  # by rank, from the first picture
    numbers: np.ndarray  # by rank, from 0
    period: float
    first_stamp: float
    cut_off: int  # pictures that the header promises past the end of the file
    counted: bool

    @property
    def checksum(self) -> int:
        return self.listing.checksum

    @cached_property
    def _ranks(self) -> np.ndarray:
        ranks = np.full(len(self.listing.packets), NO_RANK)
        ranks[self.places] = np.arange(len(self.places))
        return ranks

    @cached_property
    def _keys(self) -> np.ndarray:
        return np.flatnonzero(self.listing.packets["keyframe"][self.places])

    def referenced(self) -> np.ndarray:
        """By rank, whether other pictures seem to be predicted from it, so that it is decoded in any case."""
        ranks = self._ranks[self._ranks != NO_RANK]
        anchor = ranks == np.maximum.accumulate(ranks)
        early = ranks > np.minimum.accumulate(ranks[::-1])[::-1]
        return (anchor | early)[np.argsort(ranks)]

    def excerpt(self, wanted: np.ndarray) -> Excerpt:
        """The packets needed to decode these ranks."""
        # Counting is only right from the second key frame on, since an open group loses its leading pictures.
        margin = REORDERING if self.counted else 0
        key = np.searchsorted(self._keys, wanted[0] - margin, "right") - 1 - (self.counted or self.listing.gradual)
        start = int(self.places[self._keys[key]]) if key >= 0 else 0
        end = self.places[wanted[0] : wanted[-1] + 1].max() + 2 + 2 * margin  # a picture may be two packets
        return Excerpt(self.path, bookmark(self.listing.packets, start), self._ranks[start:end], self.counted)


def read_header(path: Path, fps: float | None) -> Header:
    """Check, quickly, that the file gives a picture and can be timed."""
    with open_video(path) as (container, stream):
        for packet in itertools.chain(itertools.islice(demuxed(container, stream), PROBED_PACKETS), [None]):
            with contextlib.suppress(av.FFmpegError):
                for picture in stream.codec_context.decode(packet):
                    if fps is None and is_bare(container):
                        raise InputError(f"{path} has no timestamps: set its camera's `fps`, or pass --fps")
                    recorded = None
                    with contextlib.suppress(ValueError):
                        recorded = datetime.fromisoformat(container.metadata.get("creation_time", ""))
                    return Header(first_frame(picture, float(stream.sample_aspect_ratio or 1)), recorded)
    raise InputError(f"{path} holds no picture of up to {MAX_SIDE} pixels a side that can be decoded: export it again")


def read_recording(path: Path, fps: float | None) -> Recording:
    """List the file's packets. A given `fps` replaces the file's own timestamps."""
    with open_video(path) as (container, stream):
        listing = list_packets(container, stream)
        places = np.flatnonzero(~listing.packets["hidden"] & ~_second_fields(listing.packets, stream))
        period = 1 / float(stream.average_rate or 25)
        stamps, ordered = _stamps(listing.packets[places], container, period)
        stamps = without_strays(stamps, typical_step(stamps, period))
        backward = np.mean(np.diff(stamps, prepend=stamps[0]) < 0)
        reorders = stream.codec_context.has_b_frames or backward > 0.02
        counted = reorders and not (ordered and backward > 0)
        if reorders:
            order = display_order(stamps, listing.packets["keyframe"][places])
            stamps, places = stamps[order], places if counted else places[order]
        period = typical_step(stamps, period)
        seconds = elapsed(stamps, period)
        steps = np.diff(seconds)
        if (regular := np.abs(steps / period - 1) < 0.2).any():
            period = float(steps[regular].mean())
        end = stamps[-1] + np.fmax(listing.packets["duration"][places[-1]], period)
        numbers = picture_numbers(seconds)
        last = numbers[-REORDERING:]  # a cut also takes pictures that are shown before the last one
        accounted_for = len(listing.packets) + int(last[-1] - last[0]) + 1 - len(last)
        cut_off = pictures_cut_off(container, stream, accounted_for, end, period)
    if cut_off is None:  # one picture stands for however many there were
        cut_off = int(has_unreadable_end(path, listing.packets))
    if fps is not None:
        seconds, period = numbers / fps, 1 / fps
    return Recording(path, listing, places, seconds, numbers, period, float(stamps[0]), cut_off, bool(counted))


def _stamps(packets: np.ndarray, container: InputContainer, period: float) -> tuple[np.ndarray, bool]:
    """A time for each packet, and whether these are the times of display, which give the pictures' order."""
    places = np.arange(len(packets))
    ordered = container.format.name not in ("avi", "asf", "mpeg") and np.isfinite(packets["shown_at"]).mean() > 0.98
    stamps = packets["shown_at" if ordered else "decoded_at"]
    known = np.flatnonzero(np.isfinite(stamps))
    if is_bare(container) or len(known) < 2:
        return places * period, False
    # Packets without a time lie evenly between those that have one, and go on at that pace beyond them.
    pace = np.median(np.diff(stamps[known]) / np.diff(known))
    return np.interp(places, known, stamps[known] - known * pace) + places * pace, bool(ordered)


def _second_fields(packets: np.ndarray, stream: VideoStream) -> np.ndarray:
    """Camcorders store each half of an interlaced picture as a packet, which lasts half as long."""
    codec = stream.codec_context
    if codec.name != "h264" or codec.field_order < 2 or not codec.framerate:  # 0 is unknown, and 1 progressive
        return np.zeros(len(packets), bool)
    is_field = np.abs(packets["duration"] * float(codec.framerate) - 0.5) < 0.1
    places = np.arange(len(packets))
    follows_field = np.r_[False, is_field[:-1]]
    starts_pair = ~follows_field | (packets["keyframe"] & ~np.r_[False, packets["keyframe"][:-1]])
    return is_field & ((places - np.maximum.accumulate(places * starts_pair)) % 2 == 1)
