from benchmarks.reencodings import agreement


def test_a_real_scene_gives_the_same_people_in_other_encodings(shared, weights, tmp_path):
    names = ["rotated.mp4", "dropped.mts"]
    scores = dict(agreement(shared / "data/scenes/pets/cam1.mp4", names, tmp_path))
    assert list(scores) == names
    assert min(scores.values()) >= 90, scores
