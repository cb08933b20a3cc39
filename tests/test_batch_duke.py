"""DukeMTMC's layout, on a generated miniature, and its scoring rules, with the real constants."""

import json
import shutil

import numpy as np
import pytest

import widearea
from tests.duke_miniature import PART_FRAMES, SPLIT, STARTS, shrink_constants, write_miniature, write_trainval
from widearea.cli import main
from widearea.detection.background import BackgroundDetector
from widearea.pipeline import models
from widearea.reid.loading import load_encoder

OPTIONS = {"cameras": [2, 5], "preset": "no-models", "encoders": ["default"]}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    root = tmp_path_factory.mktemp("duke")
    write_miniature(root, frames_for=[5])
    return root


@pytest.fixture
def miniature(files, monkeypatch):
    shrink_constants(monkeypatch)
    return files


def test_two_encoders_share_one_detection_pass_and_both_find_the_handovers(miniature, tmp_path, monkeypatch, capsys):
    def second_histogram(name, *arguments):
        encoder = load_encoder("histogram", *arguments)
        encoder.fingerprint = name
        return encoder

    passes, start = [], BackgroundDetector.start
    monkeypatch.setattr(models, "load_encoder", second_histogram)
    monkeypatch.setattr(BackgroundDetector, "start", lambda self: passes.append(1) or start(self))
    command = f"batch dukemtmc {miniature} --split trainval_mini --cameras 2 5 --preset no-models --out {tmp_path}"
    assert main([*command.split(), "--encoders", "histogram", "other", "--json"]) == 0
    tables = json.loads(capsys.readouterr().out)["tables"]

    assert len(passes) == 2  # one chunk in each camera
    counted = [[row[key] for key in ("encoder", "matches", "mismatches", "handovers")] for row in tables["table-v"]]
    assert counted == [["histogram", 2, 0, 2], ["other", 2, 0, 2]]
    assert min(tables["scores"][0][key] for key in ("single_camera_IDF1", "multi_camera_IDF1")) > 90
    assert (tmp_path / "precision-recall.png").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "duke-other.txt").read_bytes() == (tmp_path / "duke.txt").read_bytes()

    run = widearea.Run(tmp_path / "jobs/trainval_mini")
    for camera, start_frame in STARTS.items():
        about = run.camera(f"camera{camera}")
        assert (about["first_frame"], about["last_frame"]) == tuple(np.array(SPLIT) - start_frame + 1)
    camera, _, frame, left, _, width, _ = np.loadtxt(tmp_path / "duke.txt", int).T
    assert frame[camera == 2].max() > 2 * PART_FRAMES
    assert 280 < (left + width / 2)[camera == 2].max() <= 291
    submitted = widearea.evaluate(tmp_path / "duke.txt", miniature, split="trainval_mini")
    assert submitted["IDF1"] == pytest.approx(tables["scores"][0]["multi_camera_IDF1"], abs=1)


def test_parts_after_the_split_are_never_opened(miniature, tmp_path):
    shutil.copytree(miniature / "videos", tmp_path / "videos")
    (tmp_path / "videos/camera2/00002.MTS").write_bytes(b"not a video")
    batch = widearea.batch_dukemtmc(tmp_path, tmp_path / "out", split="30-200", **OPTIONS | {"cameras": [2]})
    assert not batch.failures
    assert "Not scored" in batch.notes[0]
    assert np.loadtxt(tmp_path / "out/duke.txt", int)[:, 2].max() == 200 - STARTS[2] + 1


def test_footage_that_would_shift_or_cut_the_frames_is_refused(miniature, tmp_path):
    (message,) = widearea.batch_dukemtmc(miniature, tmp_path / "out", split="1300-2000", **OPTIONS).failures.values()
    assert "camera2 gave frames 1285 to 1304, but 1300-2000 needs 1285 to 1985" in message
    shutil.copytree(miniature / "videos", tmp_path / "videos", ignore=shutil.ignore_patterns("00001.MTS"))
    with pytest.raises(widearea.InputError, match=r"00001\.MTS is missing"):
        widearea.batch_dukemtmc(tmp_path, tmp_path / "out", **OPTIONS)


def test_a_submission_is_scored_inside_the_real_split_and_regions(tmp_path):
    first_in_2 = 127720 - 3607 + 1
    rows = [(2, 1, first_in_2 + step, 900, 600, 80, 200) for step in range(-5, 10)]
    rows += [(5, 1, 127720 + step, 900, 600, 80, 200) for step in range(20, 30)]
    write_trainval(tmp_path, rows)
    in_the_sky = [(2, 9, first_in_2, 100, 10, 80, 200)]
    np.savetxt(tmp_path / "duke.txt", [(camera, camera, *rest) for camera, _, *rest in rows] + in_the_sky, "%d")
    scores = widearea.evaluate(tmp_path / "duke.txt", tmp_path, split="trainval_mini")
    assert (scores["true_boxes"], scores["boxes"], scores["handovers"], scores["link_recall"]) == (20, 20, 1, 0)
    assert (scores["single_camera"]["IDF1"], scores["IDF1"]) == (100, 50)
