"""The main job's input side, from the command line and from Python."""

import os
import re
import stat

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import widearea
from tests.recorders import record
from tests.walkers import BODY, EXPECTED, PASSAGES, BlockDetector, film, left_edge, pictures, same_people, track
from widearea.cli import main
from widearea.pipeline import inputs


def command(*arguments):
    return main(["run", "--preset", "no-models", *map(str, arguments)])


def test_people_are_followed_from_camera_to_camera(tmp_path, walkers):
    run = track(walkers, tmp_path / "run")
    assert same_people(run)
    green = run.tracks.filter(pl.col("top") > 30, camera="gate")
    np.testing.assert_allclose(green["time"], (green["frame"] - 1) / 10, atol=1e-6)
    np.testing.assert_allclose(green["left"], left_edge(green["time"] - 3), atol=3)


def test_two_runs_give_the_same_table_however_many_workers(tmp_path, walkers, monkeypatch):
    monkeypatch.setattr(inputs, "CHUNK_SECONDS", 2.5)
    first, second = (track(walkers, tmp_path / str(count), settings={"workers": count}) for count in (1, 4))
    assert same_people(first)
    assert_frame_equal(first.tracks, second.tracks, check_exact=True)


@pytest.mark.parametrize("name", ["h265.mkv", "mjpeg.avi", "mpeg4.mov", "h264-interlaced.mts", "h264-open.h264"])
def test_other_recordings_give_the_same_people(tmp_path, name):
    codec, suffix = name.split(".")
    cameras = [film(tmp_path / "Überwachung 監視 [1]" / f"{camera}.{suffix}", codec=codec) for camera in PASSAGES]
    assert same_people(track(cameras, tmp_path / "прогон *", fps=10 if suffix == "h264" else None))


def test_a_variable_rate_gives_the_same_people(tmp_path, walkers):
    times = np.r_[0, np.cumsum(np.random.default_rng(0).uniform(0.04, 0.16, 120))]
    drawn = (next(pictures(PASSAGES["gate"], start=time)) for time in times)
    assert same_people(track([record(tmp_path / "gate.mkv", drawn, times=times), walkers[1]], tmp_path / "run"))


BAD_FILES = {
    "missing": lambda path: None,
    "empty": lambda path: path.touch(),
    "text": lambda path: path.write_text("frame,id\n" * 500),
    "noise": lambda path: path.write_bytes(np.random.default_rng(0).bytes(100_000)),
    "empty folder": lambda path: path.mkdir(),
    "pipe": lambda path: os.mkfifo(path),
    "dangling link": lambda path: path.symlink_to("gone"),
}


@pytest.mark.parametrize("kind", BAD_FILES)
def test_a_bad_file_gets_one_line_before_any_work(tmp_path, walkers, capfd, kind):
    BAD_FILES[kind](tmp_path / "bad.mp4")
    assert main(["run", "--cameras", str(walkers[0]), str(tmp_path / "bad.mp4"), "--out", str(tmp_path / "run")]) == 2
    printed, errors = capfd.readouterr()
    assert (printed, errors.count("\n")) == ("", 1)
    assert "bad.mp4" in errors
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--from 50", "the cameras run from 0:00 to 0:12"),
        ("--from 9 --to 3", "--to must be later"),
        ("--to 2026-03-14T08:15", "no camera starts at one"),
        ("--offset 3", "got 1 for 2 cameras"),
        ("--offset gatte=3", "did you mean 'gate'"),
        ("--set link.tmaks=3", "did you mean 'tmax'"),
        ("--config nowhere.yaml", "nowhere.yaml does not exist"),
        ("--detector nowhere.pt", "nowhere.pt"),
        ("--detections nowhere.txt nothing.txt", "nowhere.txt"),
        ("--cameras gate.mp4", "given twice"),
        ("--cameras " + "x" * 300, "xxx"),
        ("--out gate.mp4", "choose another --out"),
    ],
)
def test_bad_flags_get_one_line_and_leave_nothing(tmp_path, walkers, capfd, monkeypatch, flags, message):
    monkeypatch.chdir(tmp_path)
    assert command("--cameras", *walkers, "--out", "run", *flags.split()) == 2
    errors = capfd.readouterr().err
    assert message in errors
    assert errors.count("\n") == 1
    assert sorted(tmp_path.iterdir()) == walkers


def test_from_and_to_are_on_the_shared_clock_and_frames_keep_their_numbers(tmp_path, walkers):
    run = track(walkers, tmp_path / "run", offsets=[100, 102], start="1:44", end=111)
    spans = run.tracks.group_by("camera").agg(first=pl.min("frame"), last=pl.max("frame")).sort("camera")
    assert spans["first"].to_list() == [41, 21]
    assert spans["last"][1] == 90
    assert 104 <= run.tracks["time"].min() <= run.tracks["time"].max() < 111
    one = track(walkers, tmp_path / "one", offsets=[0, 500], end=60)
    assert same_people(one, [[("gate", 1, 5)], [("gate", 3, 7)]])


def test_people_whose_feet_are_in_an_ignored_region_are_left_out(tmp_path, walkers):
    lower_half = [[0, 60], [160, 60], [160, 96], [0, 96]]
    cameras = {"gate": {"source": walkers[0], "ignore": [lower_half]}, "yard": walkers[1]}
    assert same_people(track(cameras, tmp_path / "run"), EXPECTED[:2])
    cameras["gate"]["ignore"] = [[[0, 0.6], [1, 0.6], [1, 1]]]
    with pytest.raises(widearea.InputError, match="write pixels"):
        track(cameras, tmp_path / "run")


def box_files(folder, with_ids):
    for camera, passages in PASSAGES.items():
        rows = [
            (10 * enters + step + 1, number if with_ids else -1, left_edge(step / 10) + 1, top + 1, *BODY, 0.9)
            for number, (_, enters, top) in enumerate(passages, 1)
            for step in range(41)
        ]
        np.savetxt(folder / f"{camera}.txt", rows, "%g", ",")
    return [folder / f"{camera}.txt" for camera in PASSAGES]


@pytest.mark.parametrize("kind", ["detections", "tracks"])
def test_given_boxes_replace_the_detector_with_or_without_pictures(tmp_path, walkers, monkeypatch, kind):
    monkeypatch.setattr(inputs, "CHUNK_SECONDS", 4)
    boxes, detector = {kind: box_files(tmp_path, kind == "tracks")[::-1]}, BlockDetector()
    filmed = track(walkers, tmp_path / "filmed", detector=detector, **boxes)
    assert same_people(filmed)
    assert (detector.calls, filmed.tracks.height) == (0, 4 * 41)
    alone = widearea.run(out=tmp_path / "alone", fps=10, **boxes)
    assert same_people(alone, [[passage] for person in EXPECTED for passage in person])
    assert alone.manifest["models"] == {}
    with pytest.raises(widearea.InputError, match="--fps"):
        widearea.run(out=tmp_path / "no-rate", **boxes)


def test_boxes_of_other_footage_are_refused(tmp_path):
    detections = box_files(tmp_path, with_ids=False)[0]
    with pytest.raises(widearea.InputError, match="camera gate ends at frame 50"):
        track([film(tmp_path / "gate.mp4", seconds=5)], tmp_path / "run", detections=detections)
    with pytest.raises(widearea.InputError, match="use --detections"):
        widearea.run(out=tmp_path / "run", tracks=detections, fps=10)


def test_plain_functions_serve_as_detector_and_encoder(tmp_path, walkers):
    def mean_colour(crops):
        return [crop.mean(axis=(0, 1)) - 90 for crop in crops]

    run = widearea.run(
        walkers, tmp_path / "run", detector=lambda picture: BlockDetector()(picture), encoder=mean_colour
    )
    assert same_people(run)
    assert run.manifest["models"]["encoder"]["name"] == "mean_colour"
    with pytest.raises(widearea.InputError, match="left, top, width, height, score"):
        track(walkers, tmp_path / "bad", detector=lambda picture: [[1, 2, 3]])


@pytest.mark.parametrize("seconds", [0.1, 3])
def test_footage_with_nobody_in_it_gives_empty_tables(tmp_path, walkers, capsys, seconds):
    empty = [film(tmp_path / f"{name}.mp4", [], seconds) for name in ("hall", "roof")]
    assert command("--cameras", *empty, "--out", tmp_path / "run") == main(["link", str(tmp_path / "run")]) == 0
    assert "People   0" in capsys.readouterr().out
    run, peopled = widearea.Run(tmp_path / "run"), track([*empty, *walkers], tmp_path / "peopled")
    assert same_people(peopled)
    assert (run.tracks.height, run.links.height, run.crops().height) == (0, 0, 0)
    assert run.tracks.schema == peopled.tracks.schema


def test_an_empty_file_of_detections_gives_empty_tables(tmp_path, walkers):
    (tmp_path / "none.txt").touch()
    assert track(walkers[0], tmp_path / "filmed", detections=tmp_path / "none.txt").tracks.is_empty()
    assert widearea.run(out=tmp_path / "alone", detections=tmp_path / "none.txt", fps=10).tracks.is_empty()


@pytest.mark.parametrize("exists", [False, True])
def test_a_run_folder_is_private_to_its_owner(tmp_path, walkers, exists):
    if exists:
        (tmp_path / "run").mkdir(0o755)
    folder = track(walkers, tmp_path / "run").folder
    assert {stat.S_IMODE(path.stat().st_mode) for path in [folder, *folder.rglob("*")]} == {0o600, 0o700}


def test_no_crops_stores_no_pictures_and_removes_earlier_ones(tmp_path, walkers):
    def pictures_in(folder):
        """Files with a JPEG's signature, plain or in base64, and tables with a column of bytes."""
        files = [path for path in folder.rglob("*") if path.is_file()]
        tables = [path for path in files if path.suffix == ".parquet"]
        stills = [path for path in files if re.search(rb"JFIF|/9j/4AAQ", path.read_bytes())]
        return {*stills, *(path for path in tables if pl.Binary in pl.read_parquet_schema(path).values())}

    stored = track(walkers, tmp_path / "run")
    table = stored.tracks
    assert len(pictures_in(stored.folder)) >= 4
    for out in ("new", "run"):
        run = track(walkers, tmp_path / out, settings={"reid": {"keep_crops": False}})
        assert not pictures_in(run.folder)
        assert_frame_equal(run.tracks, table)
    assert command("--cameras", *walkers, "--out", tmp_path / "flag", "--no-crops") == 0
    assert not pictures_in(tmp_path / "flag")
