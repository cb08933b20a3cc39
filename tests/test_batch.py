"""Batches of MOTChallenge sequences and of a user's own jobs, and the scripts that run them."""

import json
import runpy
import shutil
import sys
from pathlib import Path

import cv2
import polars as pl
import pytest

import widearea
from tests.test_evaluation import assert_agrees, trackeval_scores
from widearea.cli import main
from widearea.synthetic import Scene

PIPELINES = Path(__file__).parents[1] / "pipelines"
SEQINFO = "[Sequence]\nname={}\nframeRate=8\nseqLength=96\nimWidth=320\nimHeight=180\n"


@pytest.fixture(scope="module")
def scene():
    return Scene((320, 180), seconds=12, people=2, fps=8, cameras=2)


@pytest.fixture(scope="module")
def site(scene, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    scene.save(folder)
    return folder


@pytest.fixture(scope="module")
def mot(scene, site, tmp_path_factory):
    """Sequences with pictures and truth, with detections and truth, and with detections only."""
    root = tmp_path_factory.mktemp("mot")
    boxes = (site / "gt/cam1.txt").read_text()
    layout = {"train/filmed": ["gt"], "train/boxed": ["gt", "det"], "test/hidden": ["det"]}
    for name, parts in layout.items():
        for part in parts:
            (root / name / part).mkdir(parents=True)
            (root / name / part / f"{part}.txt").write_text(boxes)
        (root / name / "seqinfo.ini").write_text(SEQINFO.format(Path(name).name))
    (root / "train/filmed/img1").mkdir()
    for frame, picture in enumerate(scene.pictures("cam1"), start=1):
        cv2.imwrite(str(root / f"train/filmed/img1/{frame:06}.jpg"), picture)
    return root


def test_mot_files_get_trackevals_scores_and_table_iv(mot, tmp_path):
    batch = widearea.batch_mot(mot, tmp_path, preset="no-models")
    assert not batch.failures
    expected = trackeval_scores(mot / "train", tmp_path / "tracks/train", dict.fromkeys(["filmed", "boxed"]), "MOT15")
    assert_agrees(batch.scores["train"], expected)
    assert expected["IDF1"] > 70
    assert (tmp_path / "tracks/test/hidden.txt").read_text() == (tmp_path / "tracks/train/boxed.txt").read_text()
    assert batch.tables["scores-train"].frame()["sequence"].to_list() == ["boxed", "filmed", "mean", "combined"]
    table_iv = pl.read_csv(tmp_path / "table-iv-train.csv")
    assert table_iv.select("encoder", "gap").rows() == [
        (name, gap) for name in ("default", "histogram") for gap in (1, 2, 5)
    ]
    assert batch.tables["table-iv-train-no-pictures"].title.startswith("Table IV, train without pictures")
    assert "| boxed " in (tmp_path / "results.md").read_text()
    assert widearea.Run(tmp_path / "jobs/train/boxed").settings.link.track_tmax == widearea.settings.Link().track_tmax


def test_damaged_truth_costs_only_its_own_sequence_and_leaves_no_stale_table(mot, tmp_path):
    for name in ("a", "b"):
        shutil.copytree(mot / "train/boxed", tmp_path / "train" / name)
    whole = widearea.batch_mot(tmp_path / "train/a/..", tmp_path / "out")
    assert (tmp_path / "out/table-iv-train-no-pictures.csv").exists()
    (tmp_path / "train/b/gt/gt.txt").write_text("1,1,oops\n")
    batch = widearea.batch_mot(tmp_path / "train", tmp_path / "out", gaps=[])
    assert list(batch.failures) == ["train/b"]
    assert batch.scores["train"]["cameras"] == {"a": whole.scores["train"]["cameras"]["a"]}
    assert sorted(file.stem for file in (tmp_path / "out").glob("*.csv")) == ["failures", "scores-train"]


def test_files_beside_a_sequences_truth_change_no_score(mot, tmp_path):
    sequence = shutil.copytree(mot / "train/boxed", tmp_path / "train/boxed")
    clean = widearea.batch_mot(sequence, tmp_path / "clean")
    shutil.copy(sequence / "gt/gt.txt", sequence / "gt/gt_val_half.txt")
    assert widearea.batch_mot(sequence, tmp_path / "out").tables == clean.tables
    scores = widearea.evaluate(tmp_path / "out/jobs/train/boxed", sequence)
    assert scores["MOTA"] == clean.scores["train"]["MOTA"]


def test_a_failed_job_stops_no_other_and_the_batch_resumes(site, tmp_path, capsys):
    (tmp_path / "days.yaml").write_text(
        f"""
        defaults: {{preset: no-models, link: {{tmax: 30}}}}
        jobs:
          monday: {{cameras: [late.mp4]}}
          tuesday: {{cameras: [{site}/cam1.mp4, {site}/cam2.mp4], truth: {site}}}
        """
    )
    command, out = ["batch", str(tmp_path / "days.yaml"), "--out", str(tmp_path / "out")], tmp_path / "out"
    assert main(command) == 1
    assert "monday failed" in capsys.readouterr().err
    results = json.loads((out / "results.json").read_text())
    assert "late.mp4 does not exist" in results["failures"]["monday"]
    assert results["scores"]["tuesday"]["default"]["IDF1"] == widearea.evaluate(out / "jobs/tuesday", site)["IDF1"]

    (tmp_path / "late.mp4").write_bytes((site / "cam1.mp4").read_bytes())
    assert main(command) == 0
    assert pl.read_csv(out / "jobs.csv")["job"].to_list() == ["monday", "tuesday"]
    assert not (out / "failures.csv").exists()
    resumed = widearea.Run(out / "jobs/tuesday")
    assert resumed.manifest["chunks"] == {"observed": 0, "reused": 2}
    assert (resumed.settings.link.tmax, resumed.settings.link.emax) == (30, None)


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        (
            "jobs:\n  a:\n    cameras: [a.mp4]\n    truht: gt",
            "line 4: unknown key 'jobs.a.truht'; did you mean 'truth'",
        ),
        ("jobs:\n  ../a: {cameras: [a.mp4]}", "line 2: '../a' cannot name a folder"),
        ("cameras: [a.mp4]", "days.yaml lists no jobs"),
    ],
)
def test_a_faulty_manifest_is_refused_before_any_work(tmp_path, capsys, manifest, message):
    (tmp_path / "days.yaml").write_text(manifest)
    assert main(["batch", str(tmp_path / "days.yaml"), "--out", str(tmp_path / "out")]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_a_folder_of_other_files_is_left_alone(mot, tmp_path):
    (tmp_path / "results.md").write_text("my notes")
    with pytest.raises(widearea.InputError, match="is not a batch's folder"):
        widearea.batch_mot(mot, tmp_path)
    assert (tmp_path / "results.md").read_text() == "my notes"


def test_the_motchallenge_script_prints_table_iv(mot, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["motchallenge.py", str(mot / "train/boxed"), "--out", str(tmp_path)])
    with pytest.raises(SystemExit, match="0"):
        runpy.run_path(str(PIPELINES / "motchallenge.py"), run_name="__main__")
    assert "Table IV" in capsys.readouterr().out
