"""One camera in several files, or in images, and the cameras' names."""

import os
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

from tests.recorders import counting, numbered, record, scheduled, shown
from widearea.errors import InputError
from widearea.video.recording import Damage
from widearea.video.sources import camera_names, expand


def in_order(count):
    return {number: number for number in range(1, count + 1)}


def save_images(folder, numbers, name="{}.jpg"):
    folder.mkdir(parents=True)
    for number in numbers:
        path = folder / name.format(number)
        path.write_bytes(cv2.imencode(path.suffix.lower(), numbered(number))[1])
    return folder


@pytest.mark.parametrize("form", ["folder", "pattern", "deep pattern", "list"])
def test_parts_follow_one_another_in_natural_order(tmp_path, form):
    folder = tmp_path / "Caméra [北] 100%d"
    parts = [record(folder / f"part {part + 1}.MP4", counting(30, 30 * part + 1), 5) for part in range(11)]
    for stray in ("notes.txt", "._part 1.MP4", "cover.jpg"):
        (folder / stray).write_text("not footage")
    sources = {"folder": folder, "pattern": folder / "part*", "deep pattern": tmp_path / "**/*.MP4"}
    schedule = scheduled(sources.get(form, sorted(parts)))
    assert shown(schedule) == in_order(330)
    np.testing.assert_allclose(schedule.pictures["time"], np.arange(330) / 5, atol=1e-6)
    assert schedule.timeline().row(64) == pytest.approx((65, 12.8, 2, 0.8))


def test_a_list_of_unlike_names_keeps_its_order(tmp_path):
    parts = [record(tmp_path / name, counting(2)) for name in ("morning.mp4", "afternoon.mp4")]
    assert expand(parts) == parts


def test_parts_may_differ_in_container_rate_and_size(tmp_path):
    record(tmp_path / "1.mkv", counting(20), 10)
    record(tmp_path / "2.avi", counting(20, 21, (128, 96)), 5, "mjpeg")
    schedule = scheduled(tmp_path)
    assert shown(schedule) == in_order(40)
    np.testing.assert_allclose(schedule.pictures["time"], np.r_[np.arange(20) / 10, 2 + np.arange(20) / 5], atol=1e-6)


@pytest.mark.parametrize(("second_starts", "gaps"), [(102, []), (190, [(21, 88)]), (0, [])])
def test_a_clock_that_runs_on_across_parts_shows_their_gap(tmp_path, second_starts, gaps):
    record(tmp_path / "1.mts", counting(20), times=100 + np.arange(20) / 10)
    record(tmp_path / "2.mts", counting(20, 21), times=second_starts + np.arange(20) / 10)
    schedule = scheduled(tmp_path)
    assert shown(schedule) == in_order(40)
    assert [(frame, round(seconds, 3)) for frame, seconds in schedule.footage.gaps] == gaps
    assert schedule.footage.missing == []


def test_known_starts_order_the_parts_and_an_overlap_is_seen_once(tmp_path):
    record(tmp_path / "a.mp4", counting(50, 51))
    record(tmp_path / "b.mp4", counting(50))
    schedule = scheduled(tmp_path, part_starts=[3.0, 0.0])
    assert shown(schedule) == {number: number for number in [*range(1, 51), *range(71, 101)]}
    np.testing.assert_allclose(schedule.pictures["time"], np.arange(80) / 10, atol=1e-6)
    with pytest.raises(InputError, match="covers the same time"):
        scheduled(tmp_path, part_starts=[0.0, 0.0])


@pytest.mark.parametrize("name", ["{}.jpg", "{:06}.JPEG", "frame {}.png", "{}.bmp", "{}.tif", "{}.webp"])
def test_a_folder_of_images(tmp_path, name):
    schedule = scheduled(save_images(tmp_path / "door", range(1, 131), name), fps=2)
    assert shown(schedule) == in_order(130)
    assert schedule.pictures["time"][-1] == 64.5


def test_missing_and_broken_images_keep_their_numbers(tmp_path):
    folder = save_images(tmp_path / "door", [*range(1, 10), *range(12, 31)])
    (folder / "1.jpg").write_bytes(b"")
    (folder / "20.jpg").write_bytes(b"broken")
    schedule, damage = scheduled(folder, fps=10), Damage()
    assert shown(schedule, damage=damage) == {n: n for n in range(1, 31) if n not in (1, 10, 11, 20)}
    assert (schedule.footage.missing, damage.lost) == ([(10, 2)], {1, 20})


def test_images_named_by_something_else_are_counted(tmp_path):
    assert list(shown(scheduled(save_images(tmp_path / "door", range(0, 50, 5)), fps=1))) == list(range(1, 11))


def test_images_take_their_rate_from_a_sequence_or_ask_for_one(tmp_path):
    save_images(tmp_path / "img1", range(1, 6))
    with pytest.raises(InputError, match="no frame rate"):
        scheduled(tmp_path)
    (tmp_path / "seqinfo.ini").write_text("[Sequence]\nframeRate=4\nseqLength=5\nimWidth=64\nimHeight=48\n")
    assert scheduled(tmp_path).pictures["time"][-1] == 1


@pytest.mark.parametrize(
    ("sources", "names"),
    [
        ("x/cam2.mp4 x/cam5.mp4", "cam2 cam5"),
        ("a/video.mp4 b/video.mp4 b/door.mp4", "a-video b-video door"),
        ("a/day/video.mp4 b/day/video.mp4", "a-day-video b-day-video"),
        ("x/video.mp4 x/video.mkv", "video-1 video-2"),
        ("x/ch01_*.mp4 gate/*.mp4 yard/**/*.mp4", "ch01 gate yard"),
    ],
)
def test_cameras_are_named_by_their_stems_and_kept_apart(sources, names):
    assert camera_names([Path(source) for source in sources.split()]) == names.split()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no such names")
def test_a_name_that_is_not_utf8_is_refused(tmp_path):
    record(tmp_path / "a.mp4", counting(2)).rename(tmp_path / os.fsdecode(b"caf\xe9.mp4"))
    with pytest.raises(InputError, match="not UTF-8"):
        scheduled(tmp_path)
