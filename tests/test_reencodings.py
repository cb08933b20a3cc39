from benchmarks.reencodings import agreement


def test_a_real_scene_gives_the_same_people_when_encoded_again_on_its_side(shared, weights, tmp_path):
    scores = dict(agreement(shared / "data/scenes/pets/cam1.mp4", ["rotated.mp4"], tmp_path))
    assert scores["rotated.mp4"] >= 90
