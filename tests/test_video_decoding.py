"""Whatever the container and the codec, each frame number gives its own picture, in every chunk."""

from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

from tests.field_pictures import record_fields
from tests.recorders import counting, grainy, number_of, numbered, record, scheduled, shown
from widearea.errors import InputError
from widearea.pipeline import inputs
from widearea.video import packets, recording
from widearea.video.recording import Damage

BARE = ("h264", "h265", "m4v", "m2v", "mjpeg")
CONTAINERS = {
    "h264": "mp4 mkv mov avi mts h264 flv asf",
    "h264-open": "mp4 mkv mov avi mts h264",
    "h264-plain": "mp4 avi mts h264",
    "h264-refresh": "mp4 mts h264",
    "h264-interlaced": "mp4 mts",
    "h265": "mp4 mkv h265",
    "h265-open": "mp4 mkv mov mts h265",
    "mpeg4": "mp4 mkv mov avi mts m4v",
    "mpeg2": "mts m2v",
    "mjpeg": "mp4 mkv mov avi mjpeg",
    "vp9": "webm",
}


def assert_intact(schedule, count, fps, tolerance=0.002):
    damage = Damage()
    assert shown(schedule, damage=damage) == {number: number for number in range(1, count + 1)}
    assert shown(schedule, every=7, damage=damage) == {number: number for number in range(7, count + 1, 7)}
    assert (damage, schedule.footage.missing) == (Damage(), [])
    np.testing.assert_allclose(schedule.pictures["time"], np.arange(count) / fps, atol=tolerance)


@pytest.mark.parametrize(("codec", "suffix"), [(c, s) for c, listed in CONTAINERS.items() for s in listed.split()])
def test_every_picture_of_a_long_recording_has_its_number_and_time(tmp_path, codec, suffix):
    path = record(tmp_path / f"camera.{suffix}", counting(330), 5, codec)
    schedule = scheduled(path, fps=5 if suffix in BARE else None)
    assert len(schedule.chunks(-np.inf, np.inf)) == 2
    assert_intact(schedule, 330, 5)


@pytest.mark.parametrize(
    "name", ["h264-open.mp4", "h264-open.avi", "h264-open.h264", "h264-refresh.mkv", "h265-open.mts", "mpeg4.avi"]
)
def test_decoding_can_begin_at_any_picture_of_a_group(tmp_path, name):
    schedule = scheduled(record(tmp_path / name, counting(130), 25, name.split(".")[0]), fps=25)
    for first in range(60, 110):
        pictures = schedule.pictures[first : first + 2]
        frames = schedule.footage.passage(pictures).frames(np.ones(2, bool), Damage())
        assert [(frame.number, number_of(frame.picture)) for frame in frames] == [(first + n,) * 2 for n in (1, 2)]


@pytest.mark.parametrize("codec", ["h264", "h265-open", "mpeg2"])
def test_a_program_stream_named_mp4_as_recorders_export_it(tmp_path, codec):
    path = record(tmp_path / "camera.mpg", grainy(counting(330)), 5, codec).rename(tmp_path / "camera.mp4")
    assert_intact(scheduled(path), 330, 5, tolerance=0.21)


def test_h265_in_avi(tmp_path):
    bare = record(tmp_path / "a.h265", counting(330), 5, "h265-open")
    with av.open(str(bare)) as original, av.open(str(path := tmp_path / "a.avi"), "w") as copy:
        stream = copy.add_mux_stream("h264", 5, width=64, height=48)  # PyAV refuses H.265, so the tag is changed below
        stream.time_base = Fraction(1, 5)
        for index, packet in enumerate(packet for packet in original.demux() if packet.size):
            packet.stream, packet.time_base, packet.pts, packet.dts = stream, Fraction(1, 5), index, index
            copy.mux(packet)
    path.write_bytes(path.read_bytes().replace(b"H264", b"HEVC"))
    assert_intact(scheduled(path), 330, 5)


@pytest.mark.parametrize("stamp_both", [True, False])
def test_two_fields_in_separate_packets_are_one_picture(tmp_path, monkeypatch, stamp_both):
    monkeypatch.setattr(inputs, "CHUNK_SECONDS", 1.3)
    assert_intact(scheduled(record_fields(tmp_path / "camera.MTS", 80, 25, stamp_both)), 80, 25)


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "avi", "mts", "h264", "mpg", "asf", "flv", "live.mkv"])
def test_late_chunks_cost_no_more_than_early_ones(tmp_path, monkeypatch, suffix):
    muxing = {"live": "1"} if "live" in suffix else {}  # no index
    schedule = scheduled(record(tmp_path / f"a.{suffix}", grainy(counting(900)), 10, "h264-plain", **muxing), fps=10)
    read, demuxed = [], packets.demuxed
    monkeypatch.setattr(packets, "demuxed", lambda *opened: (read.append(0) or own for own in demuxed(*opened)))
    assert shown(schedule, start=85, end=86) == {number: number for number in range(851, 861)}
    assert len(read) < 200


@pytest.mark.parametrize(
    ("name", "pixels", "size"),
    [
        ("h264.mp4", "yuv420p10le", (64, 48)),
        ("h265.mkv", "yuv420p10le", (64, 48)),
        ("h264.mkv", "gray", (64, 48)),
        ("h265.mp4", "gray10le", (64, 48)),
        ("h264.mp4", "yuv444p", (67, 45)),
        ("mjpeg.avi", "yuvj422p", (67, 45)),
        ("mpeg4.mov", "yuv420p", (67, 45)),
    ],
)
def test_pixel_formats_and_odd_sizes(tmp_path, name, pixels, size):
    schedule = scheduled(record(tmp_path / name, counting(30, size=size), 10, name.split(".")[0], pixels=pixels))
    assert_intact(schedule, 30, 10)
    picture = first_picture(schedule)
    assert picture.dtype == np.uint8
    assert np.abs(picture - numbered(1, size).astype(float)).mean() < 6


def first_picture(schedule):
    return next(schedule.passage(schedule.pictures[:1], 0).frames(np.ones(1, bool), Damage())).picture


@pytest.mark.parametrize("name", ["h264.mp4", "h264.mkv", "h264.mts", "mpeg4.avi"])
def test_pixels_that_are_not_square(tmp_path, name):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(2)

    schedule = scheduled(record(tmp_path / name, counting(10, size=(32, 48)), 10, name.split(".")[0], prepare=widen))
    assert first_picture(schedule).shape == (48, 64, 3)
    assert_intact(schedule, 10, 10)


@pytest.mark.parametrize("turns", [1, 2, 3])
@pytest.mark.parametrize("suffix", ["mp4", "mov", "mkv"])
def test_rotation_metadata_sets_the_picture_upright(tmp_path, monkeypatch, suffix, turns):
    monkeypatch.setattr(inputs, "CHUNK_SECONDS", 3)
    stored = (np.rot90(picture, -turns) for picture in counting(70))
    path = record(tmp_path / f"a.{suffix}", stored, prepare=lambda stream: stream.set_display_rotation(90 * turns))
    schedule = scheduled(path)
    assert schedule.camera.size == (64, 48)
    assert_intact(schedule, 70, 10)


@pytest.mark.parametrize(
    ("before", "suffix"), [("audio", "mp4"), ("audio", "mkv"), ("audio", "avi"), ("audio", "mts"), ("data", "mts")]
)
def test_another_stream_before_the_video(tmp_path, before, suffix):
    path = record(tmp_path / f"a.{suffix}", counting(330), 5, before=before)
    with av.open(str(path)) as container:
        assert container.streams[0].type == before
    assert_intact(scheduled(path), 330, 5)


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "avi"])
def test_a_title_that_is_not_utf8(tmp_path, suffix):
    title = "Süd".encode("latin-1")

    def name(stream):
        stream.container.metadata["title"] = title.decode(errors="surrogateescape")

    path = record(tmp_path / f"a.{suffix}", counting(10), prepare=name)
    assert title in path.read_bytes()
    assert_intact(scheduled(path), 10, 10)


@pytest.mark.parametrize("suffix", ["mts", "h264"])
def test_a_change_of_resolution_midway(tmp_path, suffix):
    small = record(tmp_path / f"small.{suffix}", counting(100), 5)
    large = record(tmp_path / f"large.{suffix}", counting(260, 101, (128, 96)), 5)
    (path := tmp_path / f"both.{suffix}").write_bytes(small.read_bytes() + large.read_bytes())
    schedule = scheduled(path, fps=5 if suffix in BARE else None)
    assert_intact(schedule, 360, 5)
    last = schedule.footage.passage(schedule.pictures[-1:]).frames(np.ones(1, bool), Damage())
    assert next(last).picture.shape == (48, 64, 3)


def test_a_bare_stream_needs_a_rate(tmp_path):
    with pytest.raises(InputError, match=r"a\.h264 has no timestamps.*fps"):
        scheduled(record(tmp_path / "a.h264", counting(5)))


def test_pictures_past_the_size_limit_are_refused(tmp_path):
    wide = np.zeros((16, recording.MAX_SIDE + 16, 3), np.uint8)
    (tmp_path / "images").mkdir()
    cv2.imwrite(str(tmp_path / "images/1.png"), wide)
    for source in [tmp_path / "images", *(record(tmp_path / name, [wide] * 2) for name in ("a.mp4", "a.mts"))]:
        with pytest.raises(InputError, match="8192"):
            scheduled(source, fps=10)
