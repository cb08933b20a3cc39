"""The metrics, against cases worked out on paper, TrackEval and the independent scorer."""

import importlib.util
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from trackeval.datasets import MotChallenge2DBox
from trackeval.metrics import CLEAR, HOTA, Identity

import widearea
from widearea.boxes import BOX
from widearea.evaluation import matching
from widearea.evaluation.scoring import score_tracks, true_ids
from widearea.evaluation.truth import CameraTruth, Clock, Truth, load_truth

QUIET = {"PRINT_CONFIG": False}


def trackeval_scores(truth_root, results, sequences, benchmark):
    """TrackEval's own MOTChallenge evaluation of results/<sequence>.txt, combined."""
    folders = {"GT_FOLDER": str(truth_root), "TRACKERS_FOLDER": str(results.parent), "TRACKER_SUB_FOLDER": ""}
    choice = {"TRACKERS_TO_EVAL": [results.name], "BENCHMARK": benchmark, "SEQ_INFO": dict(sequences)}
    dataset = MotChallenge2DBox(QUIET | folders | choice | {"SKIP_SPLIT_FOL": True})
    raw = {name: dataset.get_raw_seq_data(results.name, name) for name in sequences}
    data = {name: dataset.get_preprocessed_seq_data(own, "pedestrian") for name, own in raw.items()}
    fields = {}
    for metric in (HOTA(), CLEAR(dict(QUIET)), Identity(dict(QUIET))):
        fields |= metric.combine_sequences({name: metric.eval_sequence(own) for name, own in data.items()})
    ratios = {name: 100 * np.mean(fields[name]) for name in ("HOTA", "DetA", "AssA", "MOTA", "MOTP", "IDF1", "IDP")}
    return ratios | {"switches": fields["IDSW"], "false_positives": fields["CLR_FP"], "misses": fields["CLR_FN"]}


def assert_agrees(scores, expected, tolerance=1e-6):
    assert {name: scores[name] for name in expected} == pytest.approx(expected, abs=tolerance)


def stays(*rows):
    """Boxes from (camera, id, first frame, last frame, left)."""
    boxes = [
        (camera, frame, number, float(left), 0.0, 10.0, 20.0)
        for camera, number, first, last, left in rows
        for frame in range(first, last + 1)
    ]
    return pl.DataFrame(boxes, schema=["camera", "frame", "id", *BOX], orient="row")


def truth_of(boxes, format="mot", offsets=None):
    cameras = {
        name: CameraTruth(
            own.with_columns(scored=True, distractor=False),
            Clock(10, known_times=np.array([(offsets or {}).get(name, 0.0)])),
        )
        for (name,), own in boxes.partition_by("camera", as_dict=True).items()
    }
    return Truth(Path("gt"), format, cameras, is_network=len(cameras) > 1)


def as_tracks(boxes):
    return boxes.with_columns(person="id", track="id")


def test_a_track_cut_in_half_by_hand():
    scores = score_tracks(as_tracks(stays(("a", 7, 1, 5, 0), ("a", 8, 6, 10, 0))), truth_of(stays(("a", 1, 1, 10, 0))))
    assert_agrees(scores, {"HOTA": 100 * 0.5**0.5, "MOTA": 90, "MOTP": 100, "IDF1": 50, "switches": 1, "ids": 2})


TWO_CROSS = stays(("a", 1, 1, 10, 0), ("b", 1, 21, 30, 0), ("a", 2, 1, 10, 50), ("b", 2, 21, 30, 50))


def test_handovers_and_mcta_by_hand():
    truth = truth_of(pl.concat([TWO_CROSS, stays(("b", 3, 41, 50, 0))]), "nlpr")
    found = stays(
        ("a", 1, 1, 10, 0), ("b", 1, 21, 30, 0), ("a", 2, 1, 10, 50), ("b", 9, 21, 30, 50), ("b", 2, 41, 50, 0)
    )
    scores = score_tracks(as_tracks(found), truth)
    assert_agrees(scores, {"matches": 1, "mismatches": 1, "attempts": 2, "handovers": 2, "link_recall": 50})
    assert scores["MCTA"] == pytest.approx(100 * (1 - 1 / 5))  # three first appearances and two crossings
    assert scores["single_camera"]["IDF1"] == 100
    assert scores["IDF1"] == 80


def test_visits_that_coincide_on_the_shared_clock_are_no_handover():
    assert score_tracks(as_tracks(TWO_CROSS), truth_of(TWO_CROSS, offsets={"a": 2.0}))["handovers"] == 0


def test_no_tracks_score_zero():
    scores = score_tracks(as_tracks(TWO_CROSS).clear(), truth_of(TWO_CROSS, "nlpr"))
    assert_agrees(scores, {"HOTA": 0, "IDF1": 0, "MCTA": 0, "misses": 40, "handovers": 2, "attempts": 0})


def test_each_track_is_given_the_true_id_that_it_shows_most():
    found = stays(("a", 5, 1, 3, 0), ("a", 5, 4, 10, 50), ("b", 6, 1, 4, 0))
    assert true_ids(as_tracks(found), truth_of(TWO_CROSS)).rows() == [("a", 5, 2, 0.7), ("b", 6, None, 0.0)]


def test_one_id_twice_in_a_frame_is_refused():
    with pytest.raises(widearea.InputError, match="person 1 has two boxes in frame 2 of a"):
        score_tracks(as_tracks(stays(("a", 1, 1, 2, 0), ("a", 1, 2, 3, 50))), truth_of(TWO_CROSS))


@given(seed=st.integers(0, 10**6), block=st.sampled_from([5, 40, 30_000]), name=st.sampled_from(["MOT17", "MOT20"]))
def test_a_random_crowd_scores_as_in_trackeval(tmp_path_factory, seed, block, name):
    random, root = np.random.default_rng(seed), tmp_path_factory.mktemp("crowd")
    frame, person = (grid.ravel() for grid in np.mgrid[1:31, 0:7])
    boxes = np.c_[person * 5 + frame * random.normal(0, 0.5, 7)[person], random.normal([9, 29, 59], 2, (210, 3))]
    kind = np.r_[1, 1, 1, random.choice([1, 3, 6, 7, 8], 4)][person]
    truth = np.c_[frame, person, boxes, random.random(210) < 0.95, kind, np.ones(210)]
    found = np.c_[frame, (person + frame // 12) % 9, boxes + random.normal(0, 3, boxes.shape)]
    found = np.c_[found, np.tile([1, -1, -1, -1], (210, 1))]
    for rows, file in ((truth, root / f"{name}-01/gt/gt.txt"), (found, root / f"tracker/{name}-01.txt")):
        file.parent.mkdir(parents=True)
        kept = (random.random(210) < 0.8) & (random.random(31) < 0.9)[frame]
        np.savetxt(file, random.permutation(rows[kept]), fmt="%.12g", delimiter=",")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(matching, "BLOCK_BOXES", block)
        scores = widearea.evaluate(root / "tracker", root)
    assert_agrees(scores, trackeval_scores(root, root / "tracker", {f"{name}-01": 30}, name))


@pytest.mark.parametrize(("name", "sequences"), [("MOT15", ["PETS09-S2L1", "TUD-Campus"]), ("MOT17", ["MOT17-09"])])
def test_another_trackers_files_score_as_in_trackeval(shared, name, sequences):
    root, results = shared / "data/mot" / name, shared / "data/mot/results/MPNTrack"
    scores = widearea.evaluate(results, root, cameras=sequences)
    assert_agrees(scores, trackeval_scores(root, results, dict.fromkeys(sequences), name))


@pytest.mark.parametrize(
    ("file", "format"),
    [
        ("mot/MOT15/TUD-Campus/gt/gt.txt", None),
        ("mot/MOT17/MOT17-09/gt/gt.txt", None),
        ("nlpr/set3.csv", "nlpr"),
        ("mot/MOT15/KITTI-13/gt/gt.txt", None),
        ("scenes/ward-walk/gt", None),
    ],
)
def test_ground_truth_against_itself_scores_100(shared, file, format):
    scores = widearea.evaluate(shared / "data" / file, shared / "data" / file, format=format, fps=25)
    assert_agrees(scores, {name: 100 for name in ("HOTA", "MOTA", "IDF1", "MCTA", "link_recall") if name in scores})


@pytest.mark.parametrize("scene", ["pets", "terrace", "ward-walk"])
def test_spoilt_ground_truth_scores_as_in_the_independent_scorer(shared, tmp_path, scene):
    specification = importlib.util.spec_from_file_location("score", shared / "bench/score.py")
    scorer = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(scorer)
    truth, random = load_truth(shared / "data/scenes" / scene), np.random.default_rng(0)
    tracks = []
    for name, camera in truth.cameras.items():
        boxes = camera.boxes.filter(random.random(len(camera.boxes)) < 0.9)
        person, frame = boxes["id"].to_numpy(), boxes["frame"].to_numpy()
        person = np.where((person % 3 == 0) & (frame % 700 < 300), person + 3, person)
        shaken = {side: boxes[side] + random.normal(0, 4, len(boxes)) for side in ("left", "top")}
        tracks.append(as_tracks(boxes.with_columns(camera=pl.lit(name), id=person, **shaken)).unique(["frame", "id"]))
    pl.concat(tracks).write_parquet(tmp_path / "tracks.parquet")
    expected = scorer.score(shared / "data/scenes" / scene, tmp_path / "tracks.parquet")
    assert_agrees(score_tracks(pl.concat(tracks), truth), expected, tolerance=0.0501)
