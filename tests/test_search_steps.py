import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import widearea
from widearea.cli import main
from widearea.errors import InputError
from widearea.reid.encoder import unit
from widearea.searching.steps import (
    STEPS,
    SecondOpinion,
    Steps,
    best_first,
    clear_frames,
    key_poses,
    score_images,
    score_tracks,
    sharpness,
)


def at_angles(*degrees):
    return np.c_[np.cos(np.radians(degrees)), np.sin(np.radians(degrees))]


def test_the_filter_drops_hidden_and_blurred_frames():
    crop = np.random.default_rng(0).integers(0, 255, (64, 32, 3), np.uint8)
    sharp = np.array([sharpness(own) for own in (crop, cv2.blur(crop, (5, 5)), crop, crop)])
    assert clear_frames(np.array([1, 1, 0.4, 0.95]), sharp).tolist() == [0, 3]


@given(st.lists(st.tuples(st.floats(0, 1), st.floats(0, 100)), min_size=1))
def test_the_filter_never_empties_a_query(cues):
    assert len(clear_frames(*np.array(cues).T))


def test_key_poses_take_one_frame_of_each_look():
    frames = at_angles(0, 1, 2, 60, 61, 62, 120, 121, 122)
    assert key_poses(frames, 0).tolist() == [4]
    assert sorted(key_poses(frames, 0.4)) == [0, 4, 8]
    assert sorted(key_poses(frames, 1)) == list(range(9))
    assert len(key_poses(at_angles(5, 5, 5), 1)) == len(key_poses(np.zeros((3, 2)), 1)) == 1


@given(st.integers(0, 1000), st.integers(1, 30), st.floats(0, 1), st.floats(0, 1))
def test_a_larger_phi_only_adds_key_poses(seed, count, one, other):
    frames = unit(np.random.default_rng(seed).normal(size=(count, 8)))
    fewer, more = (key_poses(frames, phi).tolist() for phi in sorted([one, other]))
    assert more[: len(fewer)] == fewer and len(set(more)) == len(more)


@given(st.lists(st.integers(-50, 50), unique=True), st.integers(1, 20))
def test_best_first_agrees_with_sorting(scores, count):
    assert np.array(scores)[best_first(np.array(scores), count)].tolist() == sorted(scores, reverse=True)[:count]


def test_tube_ranking_on_a_case_worked_by_hand():
    # Track 0 has the nearest image, track 1 the next three, and track 2 is not retrieved.
    images, owners = at_angles(1, 2, 3, 4, 90), np.array([0, 1, 1, 1, 2])
    scores = score_images(at_angles(0), images, owners, Steps.named("retrieval tubes", depth=4))
    assert scores.tolist() == pytest.approx([1 / 3, 1 / 2, 1 / 3, 1 / 4, -np.inf])
    assert np.argsort(-score_tracks(np.array([0.1, 0.2, 0.9, 0.95]), scores, owners)).tolist() == [1, 0, 3, 2]


def test_self_similarity_pushes_the_odd_image_down():
    query, images, owners = at_angles(0), at_angles(-28, 30, 31, 32), np.arange(4)
    assert score_images(query, images, owners, Steps.named("retrieval")).argmax() == 0
    steps = Steps.named("retrieval, Self_Similarity")
    assert score_images(query, images, owners, steps).argmin() == 0
    second = SecondOpinion(at_angles(0), at_angles(0, 90, 0, 0).__getitem__)
    assert score_images(query, images, owners, steps, second).argmin() == 1


def test_each_key_pose_retrieves_for_itself():
    poses, images, owners = at_angles(0, 90), at_angles(0, 45, 90), np.arange(3)
    apart = score_images(poses, images, owners, Steps.named("retrieval", depth=1))
    together = score_images(poses, images, owners, Steps.named("tubes", depth=1))
    assert np.isfinite(apart).tolist() == [True, False, True]
    assert np.isfinite(together).tolist() == [False, True, False]


@pytest.fixture(scope="module")
def data_set(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("people"), np.random.default_rng(0)
    for person in range(8):
        clothes = random.integers(0, 255, (4, 2, 3))
        for camera in "ab":
            (folder / camera / str(person)).mkdir(parents=True)
            for frame in range(4):
                crop = np.clip(clothes + random.normal(0, 50, clothes.shape), 0, 255).astype(np.uint8)
                cv2.imwrite(str(folder / camera / str(person) / f"{frame}.png"), cv2.resize(crop, (32, 64)))
    return folder


def test_eval_reid_scores_each_step_and_phi(data_set):
    (plain,) = widearea.eval_reid(data_set, "histogram").results
    results = widearea.eval_reid(data_set, "histogram", steps=True, phis=[0, 0.4]).results
    by_name = {own.name.removeprefix("histogram: "): own.measures for own in results}
    assert list(by_name) == ["pooled", *(f"+ {step}" for step in STEPS), "all steps, phi 0", "all steps, phi 0.4"]
    assert by_name["pooled"] == plain.measures
    assert by_name["+ tubes"] == by_name["all steps, phi 0.4"]
    assert all(own["rank-1"].mean > 30 for own in by_name.values())  # chance is 25


def test_a_second_encoder_changes_self_similarity_only(data_set):
    random = np.random.default_rng(0)
    alone, helped = (
        widearea.eval_reid(data_set, "histogram", steps=True, phis=[1], second_encoder=second).results
        for second in (None, lambda crops: random.normal(size=(len(crops), 2)))
    )
    assert alone[:4] == helped[:4] and alone[4] != helped[4]


def test_eval_reid_refuses_options_that_would_do_nothing(data_set, capsys):
    assert main(["eval-reid", str(data_set), "--phi", "0.2"]) == 2
    assert "add --steps" in capsys.readouterr().err
    with pytest.raises(InputError, match="cosine"):
        widearea.eval_reid(data_set, "histogram", steps=True, metric="xqda")
