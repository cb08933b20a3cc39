"""Footage as recorders write it, and pictures that say which one they are."""

import itertools
from fractions import Fraction

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange

from widearea.pipeline.inputs import Schedule, check_camera
from widearea.settings import Camera
from widearea.video.recording import Damage

TICK = Fraction(1, 90_000)
BITS = np.arange(12).reshape(3, 4)
X264 = "keyint=24:scenecut=0:b-adapt=0:"
X265 = "log-level=none:pools=none:frame-threads=1:keyint=24:min-keyint=24:scenecut=0:b-adapt=0:"
CODECS = {  # name: encoder, pixel format, options
    "h264": ("libx264", "yuv420p", {"preset": "superfast", "x264-params": X264 + "bframes=3"}),
    "h264-open": ("libx264", "yuv420p", {"preset": "superfast", "x264-params": X264 + "bframes=4:open-gop=1"}),
    "h264-plain": ("libx264", "yuv420p", {"preset": "ultrafast", "x264-params": X264 + "bframes=0"}),
    "h264-refresh": ("libx264", "yuv420p", {"preset": "superfast", "x264-params": X264 + "bframes=0:intra-refresh=1"}),
    "h264-interlaced": ("libx264", "yuv420p", {"preset": "superfast", "x264-params": X264 + "bframes=2:tff=1"}),
    "h265": ("libx265", "yuv420p", {"preset": "ultrafast", "x265-params": X265 + "bframes=3:open-gop=0"}),
    "h265-open": ("libx265", "yuv420p", {"preset": "ultrafast", "x265-params": X265 + "bframes=4:open-gop=1"}),
    "mpeg4": ("mpeg4", "yuv420p", {"g": "24", "bf": "2", "qmax": "3", "sc_threshold": "1000000000"}),
    "mpeg2": ("mpeg2video", "yuv420p", {"g": "12", "bf": "2", "qmax": "3", "sc_threshold": "1000000000"}),
    "mjpeg": ("mjpeg", "yuvj420p", {"qmax": "3"}),
    "vp9": ("libvpx-vp9", "yuv420p", {"g": "24", "deadline": "realtime", "cpu-used": "8"}),
}
MUXERS = {".mts": "mpegts", ".h265": "hevc", ".m4v": "m4v", ".m2v": "mpeg2video", ".mpg": "vob"}


def numbered(number, size=(64, 48)):
    """A picture that spells its number in black and white squares."""
    squares = np.uint8(40 + 170 * (number >> BITS & 1))
    return cv2.cvtColor(cv2.resize(squares, size, interpolation=cv2.INTER_NEAREST), cv2.COLOR_GRAY2BGR)


def number_of(picture):
    squares = cv2.resize(picture[..., 1], (4, 3), interpolation=cv2.INTER_AREA)
    return int(((squares > 125) << BITS).sum())


def counting(count, first=1, size=(64, 48)):
    return (numbered(number, size) for number in range(first, first + count))


def grainy(pictures):
    """Pictures that take kilobytes, as real ones do."""
    random = np.random.default_rng(0)
    return (picture + random.integers(0, 45, picture.shape, np.uint8) for picture in pictures)


def record(path, pictures, fps=10, codec="h264", *, times=None, pixels=None, before=None, prepare=None, **muxing):
    """Encode BGR pictures into the container that the suffix names.

    `times` are their timestamps in seconds, `before` is "audio" or "data" for a stream in front of the video,
    `prepare` is handed the video stream before it opens, and further keywords go to the muxer.
    """
    encoder, usual_pixels, options = CODECS[codec]
    pictures, rate = iter(pictures), Fraction(fps).limit_denominator(1001)
    first = next(pictures)
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(f"file:{path}", "w", MUXERS.get(path.suffix.lower()), container_options=muxing) as container:
        sound = container.add_stream("mp2", 32_000, layout="mono") if before == "audio" else None
        if before == "data":
            container.add_data_stream("bin_data")
        stream = container.add_stream(encoder, rate, dict(options))
        stream.codec_context.height, stream.codec_context.width = first.shape[:2]
        stream.codec_context.pix_fmt, stream.codec_context.thread_count = pixels or usual_pixels, 1
        tick = stream.codec_context.time_base = 1 / rate if times is None or path.suffix == ".avi" else TICK
        if stream.codec_context.pix_fmt.startswith("gray"):
            stream.codec_context.color_range = ColorRange.JPEG
        if prepare:
            prepare(stream)
        for index, picture in enumerate(itertools.chain([first], pictures)):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "bgr24")
            frame.time_base, frame.pts = tick, index if times is None else round(times[index] / tick)
            container.mux(stream.encode(frame.reformat(format=stream.codec_context.pix_fmt, threads=1)))
            if sound:
                silence = av.AudioFrame.from_ndarray(np.zeros((1, round(32_000 / rate)), np.int16), "s16", "mono")
                silence.sample_rate = 32_000
                container.mux(sound.encode(silence))
        for own in filter(None, [stream, sound]):
            container.mux(own.encode(None))
    return path


def packets_of(path):
    """The (position, size, is key frame) of each video packet."""
    with av.open(f"file:{path}") as container:
        return [(packet.pos, packet.size, packet.is_keyframe) for packet in container.demux(video=0) if packet.size]


def scheduled(source, part_starts=None, **settings):
    return Schedule(check_camera("camera", Camera(source=source, **settings)), part_starts)


def shown(schedule, start=-np.inf, end=np.inf, every=1, damage=None):
    """{frame number: the number that its picture spells}, decoded chunk by chunk as a run does."""
    seen = {}
    for pictures in schedule.chunks(start, end):
        passage = schedule.passage(pictures, 0)
        frames = passage.frames(passage.pictures["frame"] % every == 0, damage or Damage())
        seen |= {frame.number: number_of(frame.picture) for frame in frames if frame.number >= pictures["frame"][0]}
    return seen
