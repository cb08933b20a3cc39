import shutil

import pytest
import scipy.io

from tests import reid_miniatures as miniature
from widearea.cli import main
from widearea.datasets.reid import load_reid_set
from widearea.errors import InputError


def people(tracks):
    return sorted({track.person for track in tracks})


def test_plain_folders_get_ten_different_halves(tmp_path):
    data_set = load_reid_set(miniature.plain(tmp_path, cameras=3, frames=1))
    assert len(data_set.splits) == 10 and len({tuple(people(split.train)) for split in data_set.splits}) > 5
    for split in data_set.splits:
        assert len(people(split.train)) == len(people(split.test)) == 4
        assert not set(people(split.train)) & set(people(split.test))
        cameras = [(trial.probe[0].camera, trial.gallery[0].camera) for trial in split.trials]
        assert cameras == [("cam1", "cam2"), ("cam1", "cam3")]


def test_folders_as_people_keep_them_read_the_same(tmp_path):
    miniature.plain(tmp_path, people=[1, 2], frames=11)
    (tmp_path / "cam2/p1").rename(tmp_path / "cam2/P1")
    (tmp_path / "cam1/p1/2.jpg").rename(tmp_path / "cam1/p1/2.JPG")
    for litter in ("README.txt", "cam1/.DS_Store", "cam1/p1/._1.jpg", "cam1/p1/Thumbs.db"):
        (tmp_path / litter).write_text("litter")
    tracks = load_reid_set(tmp_path).tracks
    assert people(tracks) == ["p1", "p2"]
    assert [int(frame.stem) for frame in tracks[0].frames] == list(range(1, 12))


def test_ilids_rows_count_people_from_one_and_put_the_test_half_first(tmp_path):
    miniature.ilids(tmp_path, [1, 2, 5, 9], rows=[[4, 1, 2, 3], [2, 3, 4, 1]])
    data_set = load_reid_set(tmp_path)
    assert (data_set.layout, data_set.official, len(data_set.splits)) == ("iLIDS-VID", True, 2)
    assert people(data_set.split(1).test) == ["person001", "person009"]
    assert people(data_set.split(1).train) == ["person002", "person005"]
    for inner in ("i-LIDS-VID", "i-LIDS-VID/sequences"):
        again = load_reid_set(tmp_path / inner, tmp_path / "train-test people splits")
        assert people(again.split(1).test) == ["person001", "person009"]
    shutil.rmtree(tmp_path / "i-LIDS-VID/sequences/cam1/person005")
    shutil.rmtree(tmp_path / "i-LIDS-VID/sequences/cam2/person005")
    with pytest.raises(InputError, match=r"ilidsvid\.mat does not fit the 3 people"):
        load_reid_set(tmp_path)


@pytest.mark.parametrize("inner", ["", "multi_shot"])
def test_prid_keeps_the_first_200_and_its_rows_skip_the_shortest(tmp_path, inner):
    folder = miniature.prid(tmp_path / "prid", {1: 2, 2: 1, 3: 2, 4: 2, 200: 2, 201: 2}) / inner
    assert people(load_reid_set(folder).tracks) == [f"person_{number:04}" for number in (1, 2, 3, 4, 200)]
    scipy.io.savemat(tmp_path / "train_test_splits_prid.mat", {"ls_set": [[2, 4, 1, 3]]})
    assert people(load_reid_set(folder, tmp_path).split(1).test) == ["person_0003", "person_0200"]


def test_mars_drops_junk_and_keeps_distractors(tmp_path):
    test = [(-1, 1), (0, 2), (2, 1), (2, 2), (4, 1), (4, 3)]
    data_set = load_reid_set(miniature.mars(tmp_path, [(1, 1), (1, 2), (3, 1)], test, queries=[3, 6]))
    (trial,) = data_set.split(1).trials
    assert people(data_set.tracks) == ["1", "3"] and people(trial.gallery) == ["0", "2", "4"]
    assert [(track.person, track.camera, len(track.read())) for track in trial.probe] == [("2", "1", 2), ("4", "3", 2)]
    (tmp_path / "info/test_name.txt").write_text("0002C1T0003F001.jpg")
    with pytest.raises(InputError, match=r"test_name\.txt"):
        load_reid_set(tmp_path)


def test_the_official_split_files_are_read(shared, tmp_path):
    official = shared / "data/reid/splits"
    ilids = load_reid_set(miniature.ilids(tmp_path / "ilids", range(1, 301)), official)
    assert [len(people(split.test)) for split in ilids.splits] == [150] * 10
    assert "person123" in people(ilids.split(1).test)
    prid = load_reid_set(miniature.prid(tmp_path / "prid", dict.fromkeys(range(1, 201), 1)), official)
    assert {(len(people(split.train)), len(people(split.test))) for split in prid.splits} == {(89, 89)}


@pytest.mark.parametrize("command", [["eval-reid", "--encoder", "histogram"], ["train"]])
@pytest.mark.parametrize("fault", ["cut short", "empty file", "empty person", "no people level", "missing"])
def test_damage_and_wrong_layouts_name_the_path_and_the_layout(tmp_path, monkeypatch, capsys, command, fault):
    monkeypatch.chdir(tmp_path)
    data = miniature.plain(tmp_path / "data", frames=1)
    culprit = data / "cam2/p3/1.jpg"
    if fault in ("cut short", "empty file"):
        culprit.write_bytes(culprit.read_bytes()[: -200 if fault == "cut short" else 0])
    elif fault == "empty person":
        culprit.unlink()
        culprit = culprit.parent
    elif fault == "no people level":
        data, culprit = data / "cam1", data / "cam1/p1"
    else:
        data = culprit = tmp_path / "elsewhere"
    assert main([command[0], str(data), *command[1:]]) == 2
    message = capsys.readouterr().err
    assert str(culprit) in message and "<camera>/<person>/<frame>.jpg" in message
