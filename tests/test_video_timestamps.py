"""Untidy timestamps give the right order, times and numbers."""

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.recorders import counting, numbered, record, scheduled, shown
from widearea.video.timestamps import display_order, elapsed, picture_numbers, without_strays

STAMPED = ["h264.mp4", "h264-open.mkv", "h264.mts", "h265-open.mts", "h264-plain.mkv", "mjpeg.mov"]


def recorded(folder, name, numbers, times):
    return scheduled(record(folder / name, map(numbered, numbers), 5, name.split(".")[0], times=times))


def restamped(source, target, change):
    """A copy whose packets have other timestamps, in seconds."""
    with av.open(str(source)) as original, av.open(str(target), "w") as copy:
        stream = copy.add_stream_from_template(original.streams.video[0])
        for packet in original.demux(video=0):
            if packet.size:
                packet.pts = packet.dts = round(change(float(packet.dts * packet.time_base)) / packet.time_base)
                packet.stream = stream
                copy.mux(packet)
    return target


@pytest.mark.parametrize("name", [*STAMPED, "h264-plain.avi", "mjpeg.avi"])
def test_dropped_pictures_keep_their_numbers(tmp_path, name):
    numbers = np.setdiff1d(np.arange(1, 401), np.r_[20, 41:44, 130:203, 296:310])
    times = (numbers - 1) / 5
    schedule = scheduled(record(tmp_path / name, map(numbered, numbers), 5, name.split(".")[0], times=times))
    assert shown(schedule) == {number: number for number in numbers}
    np.testing.assert_allclose(schedule.pictures["time"], times, atol=0.002)
    assert schedule.footage.missing == [(20, 1), (41, 3), (130, 73), (296, 14)]


@pytest.mark.parametrize("name", STAMPED)
@pytest.mark.parametrize("kind", ["uneven", "jitter", "halved", "wrong header", "late start"])
def test_times_come_from_the_timestamps_and_no_picture_is_taken_for_lost(tmp_path, name, kind):
    random, count = np.random.default_rng(1), 330
    times = {
        "uneven": np.cumsum(random.uniform(0.05, 0.45, count)),
        "jitter": np.arange(count) / 5 + random.uniform(0, 0.12, count),
        "halved": np.cumsum(np.where(np.arange(count) < 170, 0.2, 0.4)),
        "wrong header": np.arange(count) / 3,
        "late start": 50_000 + np.arange(count) / 5,
    }[kind]
    schedule = recorded(tmp_path, name, range(1, count + 1), times)
    assert shown(schedule) == {number: number for number in range(1, count + 1)}
    np.testing.assert_allclose(schedule.pictures["time"], times - times[0], atol=0.002)
    assert schedule.footage.missing == []


@pytest.mark.parametrize("codec", ["h264", "h264-plain", "h265-open"])
@pytest.mark.parametrize("back", [0.4, 3, 40])
def test_time_goes_on_where_the_clock_jumps_back(tmp_path, codec, back):
    first = record(tmp_path / "1.mts", counting(200), 5, codec, times=100 + np.arange(200) / 5)
    second = record(tmp_path / "2.mts", counting(200, 201), 5, codec, times=140 - back + np.arange(200) / 5)
    (tmp_path / "both.mts").write_bytes(first.read_bytes() + second.read_bytes())
    schedule = scheduled(tmp_path / "both.mts")
    assert shown(schedule) == {number: number for number in range(1, 401)}
    np.testing.assert_allclose(schedule.pictures["time"], np.arange(400) / 5, atol=0.002)


def test_a_transport_clock_that_wraps_around(tmp_path):
    schedule = recorded(tmp_path, "h264.mts", range(1, 401), 2**33 / 90_000 - 30 + np.arange(400) / 5)
    assert shown(schedule) == {number: number for number in range(1, 401)}
    np.testing.assert_allclose(schedule.pictures["time"], np.arange(400) / 5, atol=0.002)


def test_a_bare_stream_wrapped_without_its_display_order(tmp_path):
    path = restamped(record(tmp_path / "a.mp4", counting(330), 5), tmp_path / "b.mp4", lambda seconds: seconds + 1)
    assert shown(scheduled(path)) == {number: number for number in range(1, 331)}


def test_a_clock_that_ticks_in_whole_seconds(tmp_path):
    source = record(tmp_path / "a.mkv", counting(100), 5, "h264-plain")
    schedule = scheduled(restamped(source, tmp_path / "b.mkv", lambda seconds: int(seconds + 1e-6)))
    assert shown(schedule) == {number: number for number in range(1, 101)}
    np.testing.assert_allclose(schedule.pictures["time"], np.arange(100) / 5, atol=0.002)


def test_a_given_rate_replaces_wrong_timestamps(tmp_path):
    schedule = scheduled(record(tmp_path / "a.avi", counting(50), 25), fps=10)
    np.testing.assert_allclose(schedule.pictures["time"], np.arange(50) / 10)


def test_a_fractional_rate_in_a_clock_of_milliseconds_does_not_drift():
    numbers = np.r_[0:500, 20_000:20_500]
    assert (picture_numbers(np.round(numbers * 1001 / 60_000, 3)) == numbers).all()


@given(st.integers(1, 98), st.sampled_from([-9000.0, -3.0, -0.15, 0.15, 3.0, 9000.0]))
def test_one_wrong_timestamp_moves_no_picture(place, error):
    stamps = 10_000 + np.arange(100) / 10
    stamps[place] += error
    np.testing.assert_allclose(elapsed(without_strays(stamps, 0.1), 0.1), np.arange(100) / 10, atol=0.11)


@given(st.lists(st.tuples(st.integers(-50, 50), st.booleans()), min_size=1, max_size=80))
def test_any_timestamps_give_rising_times_and_numbers(packets):
    stamps, keyframe = np.array(packets, float).T
    order = display_order(without_strays(stamps, 1), keyframe > 0)
    assert sorted(order) == list(range(len(stamps)))
    seconds = elapsed(stamps[order], 1)
    assert (np.diff(seconds) > 0).all()
    assert (np.diff(picture_numbers(seconds)) > 0).all()


def test_pictures_that_an_edit_list_trims_are_neither_shown_nor_lost(tmp_path):
    schedule = recorded(tmp_path, "h264.mp4", range(1, 341), (np.arange(340) - 7) / 5)
    assert shown(schedule) == {number: number + 7 for number in range(1, 334)}
    assert schedule.footage.missing == []
