"""Exports and `eval`, on runs whose tracks are given, so that every figure is known beforehand."""

import csv
import json

import cv2
import numpy as np
import polars as pl
import pytest

import widearea
from widearea.cli import main
from widearea.exporting.spreadsheet import write_csv
from widearea.store import write_table
from widearea.video.writer import write_video

STAYS = {
    "cam1": [(1, 3, 12), (2, 9, 30)],
    "cam2": [(1, 21, 40)],
}  # person, first frame, last frame; two frames a second


@pytest.fixture
def truth(tmp_path):
    (tmp_path / "gt").mkdir()
    for camera, stays in STAYS.items():
        rows = [f"{frame},{id},{30 * id},11,20,40,1\n" for id, first, last in stays for frame in range(first, last + 1)]
        (tmp_path / f"gt/{camera}.txt").write_text("".join(rows))
    return tmp_path / "gt"


def true_run(truth, names=tuple(STAYS), extra=({}, {}), **options):
    """A run with the true tracks and people."""
    cameras = {
        name: {"tracks": truth / f"{own}.txt", "fps": 2} | more
        for name, own, more in zip(names, STAYS, extra, strict=True)
    }
    run = widearea.run(cameras, truth.parent / "run", encoder="histogram", **options)
    write_table(
        run.folder / "tracks.parquet", run.tracks.with_columns(person=((pl.col("left") + 1) / 30).round().cast(int))
    )
    return widearea.Run(run.folder)


def exported(run, name, **options):
    (file,) = widearea.export(run, formats=name, **options)
    return pl.read_csv(file)


def test_visits_counts_and_flows(truth):
    run = true_run(truth)
    visits = exported(run, "visits").select("person", "camera", "entered", "left", "dwell")
    assert visits.rows() == [(1, "cam1", 1, 5.5, 4.5), (2, "cam1", 4, 14.5, 10.5), (1, "cam2", 10, 19.5, 9.5)]
    assert exported(run, "counts", interval="10s").rows() == [
        ("cam1", 0, 10, 2, 2, 2, 1, 10),
        ("cam1", 10, 20, 1, 1, 0, 1, 5),
        ("cam2", 0, 10, 0, 0, 0, 0, 10),
        ("cam2", 10, 20, 1, 1, 1, 1, 10),
    ]
    assert exported(run, "flows").rows() == [("cam1", "cam2", 1, 1, 4.5, 4.5, 4.5)]


def test_times_are_wall_clock_across_a_change_to_summer_time(truth):
    run = true_run(truth, offsets=["2026-03-29 00:59:55"] * 2, settings={"clock": {"zone": "Europe/Dublin"}})
    assert exported(run, "visits").select("entered", "left", "dwell").row(0) == (
        "2026-03-29 00:59:56.000+00:00",
        "2026-03-29 02:00:00.500+01:00",
        4.5,
    )
    assert exported(run, "counts")["start"][:2].to_list() == [
        "2026-03-29 00:45:00.000+00:00",
        "2026-03-29 02:00:00.000+01:00",
    ]


def test_a_visit_names_its_file_and_the_position_in_it(truth):
    parts = [truth.parent / f"part{number}.mp4" for number in (1, 2)]
    for part, length in zip(parts, (16, 24), strict=True):
        with write_video(part, (96, 64), 2) as video:
            for _ in range(length):
                video.write(np.zeros((64, 96, 3), np.uint8))
    run = true_run(truth, extra=({}, {"source": parts}))
    assert exported(run, "visits").select("source", "position").row(2) == (str(parts[1]), 2.0)


def test_pictures_that_could_not_be_read_are_not_counted_as_recorded(tmp_path):
    (tmp_path / "door").mkdir()
    for number in range(1, 9):
        cv2.imwrite(str(tmp_path / f"door/{number}.png"), np.zeros((64, 96, 3), np.uint8))
    for number in (3, 4, 5):
        (tmp_path / f"door/{number}.png").write_bytes(b"damaged")
    run = widearea.run([tmp_path / "door"], tmp_path / "run", preset="no-models", fps=2)
    assert exported(run, "counts", interval=1).select("start", "seconds_recorded").rows() == [(0, 1), (2, 0.5), (3, 1)]


def test_eval_refuses_a_file_as_its_folder(truth, capsys):
    assert main(["eval", str(truth), "--truth", str(truth), "--out", str(truth / "cam1.txt")]) == 2
    assert "cam1.txt is a file" in capsys.readouterr().err


def test_benchmark_files_hold_the_same_boxes(truth, tmp_path):
    run = true_run(truth)
    assert main(["export", str(run.folder), "--out", str(tmp_path / "out")]) == 0
    assert (tmp_path / "out/mot/cam1.txt").read_text().startswith("3,1,30.00,11.00,20.00,40.00,1.00,-1,-1,-1\n")
    assert (tmp_path / "out/duke.txt").read_text().startswith("1 1 3 30 11 20 40\n")
    assert (tmp_path / "out/aicity.txt").read_text().startswith("1 1 3 29 10 20 40 -1 -1\n")
    assert len(pl.read_csv(tmp_path / "out/tracks.csv")) == len(run.tracks)
    assert widearea.evaluate(tmp_path / "out/mot", truth)["HOTA"] == 100
    assert widearea.evaluate(run, tmp_path / "out/aicity.txt", format="aicity")["HOTA"] == 100


def test_a_cameras_name_is_neither_a_formula_nor_a_path(truth, tmp_path):
    files = widearea.export(true_run(truth, names=["=1+1", "../door"]), tmp_path / "out")
    assert all(file.resolve().is_relative_to(tmp_path / "out") for file in files)
    assert pl.read_csv(tmp_path / "out/flows.csv")["from"].to_list() == ["'=1+1"]
    write_csv(pl.DataFrame({"@name": ["-a", " +b", "c;=d"], "gap": [-1, 0, 1]}), tmp_path / "any.csv")
    rows = list(csv.reader((tmp_path / "any.csv").read_text().splitlines()))
    assert rows == [["'@name", "gap"], ["'-a", "-1"], ["' +b", "0"], ["c;=d", "1"]]


def test_a_run_with_nobody_in_it_exports_and_scores(truth, tmp_path):
    for camera in STAYS:
        (tmp_path / f"{camera}.txt").touch()
    run = widearea.run(
        out=tmp_path / "run", detections=sorted(tmp_path.glob("cam*.txt")), fps=2, offsets=["2026-01-01"] * 2
    )
    widearea.export(run)
    assert pl.read_csv(tmp_path / "run-export/visits.csv").is_empty()
    scores = widearea.evaluate(run, truth)
    assert (scores["IDF1"], scores["misses"]) == (0, 52)
    assert scores["notes"][0] == "cam1: the run ends at frame 1; 32 later true boxes count as misses."


@pytest.mark.parametrize("where", ["", "gt"])
def test_eval_prints_and_writes_the_scores(truth, tmp_path, capsys, where):
    command = ["eval", str(true_run(truth).folder), "--truth", str(tmp_path / where), "--out", str(tmp_path / "out")]
    assert main([*command, "--json"]) == 0
    scores = json.loads(capsys.readouterr().out)
    assert (scores["HOTA"], scores["cameras"]["cam2"]["MOTA"], scores["matches"], scores["handovers"]) == (
        100,
        100,
        1,
        1,
    )
    assert pl.read_csv(tmp_path / "out/tracking.csv")["camera"].to_list() == [
        "cam1",
        "cam2",
        "single-camera",
        "network",
    ]


def test_a_limited_run_is_scored_on_its_frames_and_says_so(truth):
    run = true_run(truth, start=5, end=12)
    scores = widearea.evaluate(run, truth)
    assert (scores["IDF1"], scores["true_boxes"]) == (100, 20)
    assert scores["notes"][0] == "cam1: 16 true boxes lie outside the chosen frames, and are not scored."
    assert list(widearea.evaluate(run, truth / "cam2.txt")["cameras"]) == ["cam2"]


def test_ground_truth_of_other_cameras_or_from_frame_0_is_refused(truth):
    run = true_run(truth)
    (truth / "cam2.txt").rename(truth / "cam3.txt")
    with pytest.raises(widearea.InputError, match=r"has ground truth for cam1, cam3, but .* has cam1, cam2"):
        widearea.evaluate(run, truth)
    (truth / "cam1.txt").write_text("".join(f"{frame},1,30,11,20,40\n" for frame in range(12)))
    with pytest.raises(widearea.InputError, match=r"cam1.txt, line 1: has frame 0, .* --frames-from 0"):
        widearea.evaluate(run, truth, cameras=["cam1"])
    assert widearea.evaluate(run, truth, cameras=["cam1"], frames_from=0)["misses"] == 2
