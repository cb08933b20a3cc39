import json

import numpy as np
import pytest
from scipy.spatial.distance import pdist

import widearea
from tests import reid_miniatures as miniature
from widearea.cli import main
from widearea.datasets.reid_tracks import LabelledTrack, Trial
from widearea.retrieval.ranking_metrics import measure, summarise
from widearea.retrieval.xqda import REGULARISER, fit_xqda


def tracks(*labels):
    return [LabelledTrack(person, camera, ()) for person, camera in labels]


def test_cmc_and_average_precision_worked_on_paper():
    trial = Trial(tracks("a1", "b1", "z1"), tracks("a1", "b2", "a2", "c2", "a3"))
    accuracy = measure(np.array([[9, 4, 3, 2, 1], [0, 5, 0, 0, 0], [1, 1, 1, 1, 1]]), trial)
    assert accuracy.cmc[:, :3].tolist() == [[0, 100, 100], [100, 100, 100]]  # a1 ignores itself; z has no match
    assert accuracy.average_precision.tolist() == [50, 100]  # a is found at ranks 2 and 4


def test_ties_earn_nothing_and_the_spread_is_over_splits():
    trial = Trial(tracks("a1"), tracks("a2", "b2"))
    summary = summarise("x", {1: [measure(np.zeros((1, 2)), trial)], 4: [measure(np.array([[1, 0]]), trial)]})
    assert summary.splits == [1, 4] and str(summary.measures["rank-1"]) == "50.0 ± 70.7"


def test_xqda_equals_its_definition_over_all_pairs():
    random = np.random.default_rng(0)
    people, cameras = np.repeat(np.arange(12), 4), np.tile([0, 0, 1, 2], 12)
    rows = random.normal(0, 3, (12, 3))[people] + random.normal(0, 1, (48, 3))
    first, second = np.triu_indices(48, 1)
    across, same = cameras[first] != cameras[second], people[first] == people[second]
    differences = rows[first] - rows[second]
    within, between = (part.T @ part / len(part) for part in (differences[across & same], differences[across & ~same]))
    kernel = np.linalg.inv(within + REGULARISER * np.eye(3)) - np.linalg.inv(between)
    projected = rows @ fit_xqda(rows, people.tolist(), cameras.tolist())
    assert pdist(projected, "sqeuclidean") == pytest.approx(np.einsum("ni,ij,nj->n", differences, kernel, differences))


def test_the_command_prints_scores_and_plots_them(tmp_path, capsys):
    data = miniature.plain(tmp_path / "$data^$")
    assert main(["eval-reid", str(data), "--encoder", "histogram", "--json", "--out", str(tmp_path / "scores")]) == 0
    (result,) = json.loads(capsys.readouterr().out)["results"]
    assert list(result["measures"]) == ["rank-1", "rank-5", "rank-10", "rank-20", "mAP"]
    assert result["measures"]["rank-1"]["values"] == [100] * 10
    assert (tmp_path / "scores/cmc.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("metric", ["cosine", "euclidean", "xqda"])
def test_every_metric_works_on_mars(tmp_path, metric):
    train, test = ([(person, camera) for person in range(first, 9, 2) for camera in (1, 2)] for first in (1, 2))
    report = widearea.eval_reid(miniature.mars(tmp_path, train, test, [1, 4]), "histogram", metric=metric)
    assert report.results[0].measures["mAP"].values == [100]


def test_probes_keep_their_first_frames_and_galleries_their_last(tmp_path):
    shown = []

    def spy(crops):
        shown.extend(crop.tobytes() for crop in crops)
        return np.ones((len(crops), 2))

    widearea.eval_reid(miniature.plain(tmp_path), spy, splits=[1], probe_frames=1, gallery_frames=2)
    names = {LabelledTrack("", "", (path,)).read()[0].tobytes(): path for path in tmp_path.rglob("*.jpg")}
    assert {(names[crop].parts[-3], names[crop].stem) for crop in shown} == {
        ("cam1", "1"),
        ("cam2", "2"),
        ("cam2", "3"),
    }


def test_one_camera_cannot_be_scored(tmp_path):
    with pytest.raises(widearea.InputError, match="too few test people"):
        widearea.eval_reid(miniature.plain(tmp_path, cameras=1), "histogram")
