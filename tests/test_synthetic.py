import av
import numpy as np
import polars as pl
import pytest

from widearea.boxes import BOX
from widearea.datasets.mot import read_mot
from widearea.synthetic import Scene
from widearea.video.writer import write_video

SMALL = {"size": (240, 136), "seconds": 12, "people": 3, "fps": 5, "cameras": 2}


def test_a_seed_fixes_the_scene():
    first, again, other = (Scene(**SMALL, seed=seed).picture("cam1", 20) for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_some_people_cross_and_nobody_is_in_two_cameras_at_once():
    truth = Scene(**SMALL).truth()
    assert dict(truth.group_by("person").agg(pl.col("camera").n_unique()).iter_rows()) == {1: 2, 2: 2, 3: 1}
    assert not truth.select("person", "frame").is_duplicated().any()


def test_a_true_box_fits_the_drawn_person():
    scene, empty = (Scene(seconds=8, people=people, cameras=1) for people in (1, 0))
    rows, columns = np.nonzero(np.abs(scene.picture("cam1", 50).astype(int) - empty.picture("cam1", 50)).max(2) > 70)
    drawn = [columns.min(), rows.min(), np.ptp(columns), np.ptp(rows)]
    assert scene.boxes("cam1", 50)[1] == pytest.approx(drawn, abs=2.5)


def test_saved_files_hold_the_same_scene(tmp_path):
    scene = Scene(**SMALL)
    with av.open(scene.save(tmp_path)[1]) as video:
        pictures = [frame.to_ndarray(format="bgr24") for frame in video.decode(video=0)]
    assert len(pictures) == 60
    assert np.abs(pictures[39].astype(int) - scene.picture("cam2", 40)).mean() < 5
    saved, truth = read_mot(tmp_path / "gt/cam2.txt"), scene.truth().filter(camera="cam2")
    assert saved.select("frame", *BOX).to_numpy() == pytest.approx(truth.select("frame", *BOX).to_numpy(), abs=0.01)


def test_video_is_what_browsers_play_at_any_size_and_timing(tmp_path):
    path, times = tmp_path / "a:b.mp4", [0, 0.04, 0.5, 0.51]
    with write_video(path, (65, 49), 30000 / 1001) as writer:
        for time in times:
            writer.write(np.full((49, 65, 3), (200, 60, 20), np.uint8), time)
    with av.open(path) as video:
        codec, frames = video.streams.video[0].codec_context, list(video.decode(video=0))
        assert (codec.name, codec.pix_fmt, codec.width, codec.height) == ("h264", "yuv420p", 66, 50)
    assert [frame.time for frame in frames] == pytest.approx(times)
    assert frames[0].to_ndarray(format="bgr24")[20, 20] == pytest.approx([200, 60, 20], abs=4)
    assert path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat")


def test_a_failed_video_leaves_the_old_file(tmp_path):
    path = tmp_path / "video.mp4"
    path.write_bytes(b"old")
    with pytest.raises(ValueError, match="does not fit"), write_video(path, (64, 48), 10) as writer:
        writer.write(np.zeros((10, 10, 3), np.uint8))
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]
