import json

import polars as pl
import pytest

import widearea
from tests.walkers import EXPECTED, same_people, sightings, track
from widearea.boxes import BOX
from widearea.cli import main


@pytest.fixture
def run(walkers, tmp_path):
    return track(walkers, tmp_path / "run")


def anchor(run, camera, time, top):
    near = (pl.col("time") - time).abs() < 0.01, (pl.col("top") - top).abs() < 5
    frame, *box = run.tracks.filter(*near, camera=camera).select("frame", *BOX).row(0)
    return {"camera": camera, "frame": frame, "box": box}


def corrections(run, *decisions):
    spots = {"red at gate": ("gate", 2, 6), "red later": ("gate", 4, 6), "red in yard": ("yard", 9, 6)}
    spots |= {"green": ("gate", 5, 50), "blue": ("yard", 3, 50)}
    rows = [
        {"same": same, "first": anchor(run, *spots[a]), "second": anchor(run, *spots[b])} for a, same, b in decisions
    ]
    path = run.folder.parent / "corrections.json"
    path.write_text(json.dumps({"corrections": rows}), encoding="utf-8-sig")
    return path


def test_corrections_win_and_survive_linking_and_observing_again(run, walkers):
    path = corrections(run, ("red at gate", False, "red in yard"), ("green", True, "red in yard"))
    assert main(["link", str(run.folder), "--corrections", str(path)]) == 0
    path.unlink()
    corrected = [[("gate", 1, 5)], [("yard", 1, 5)], [("gate", 3, 7), ("yard", 7, 11)]]
    assert same_people(widearea.link(run.folder, emax=0.01), corrected)
    assert same_people(track(walkers, run.folder, settings={"detect": {"min_rate": 8}}), corrected)


def test_a_later_decision_replaces_an_earlier_one(run):
    for same, count in ((False, 4), (True, 3)):
        result = widearea.link(run, corrections=corrections(run, ("red at gate", same, "red in yard")))
        assert len(sightings(result)) == count


def test_two_boxes_of_one_track_can_be_told_apart(run):
    result = widearea.link(run, corrections=corrections(run, ("red at gate", False, "red later")))
    assert result.tracks.filter(pl.col("top") < 20, camera="gate")["person"].n_unique() == 2


@pytest.mark.parametrize(
    ("decisions", "message"),
    [
        (
            [("red at gate", True, "red in yard"), ("red in yard", True, "blue"), ("blue", False, "red at gate")],
            '"yard frame 31 is not gate frame 21" contradicts "yard frame 91 is yard frame 31" and "gate frame 21 is',
        ),
        ([("red at gate", True, "red in yard"), ("green", True, "red in yard")], "two places at once in gate"),
    ],
)
def test_contradictions_are_named_and_change_nothing(run, decisions, message):
    with pytest.raises(widearea.InputError, match=message):
        widearea.link(run, corrections=corrections(run, *decisions))
    assert same_people(widearea.link(run.folder), EXPECTED)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"yard"', '"shed"', "has no track"),
        ('"same"', '"sane"', "corrections: 1: same: Field required"),
        ("{", "[", "Invalid JSON"),
    ],
)
def test_a_bad_file_is_refused(run, old, new, message):
    path = corrections(run, ("green", True, "blue"))
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(widearea.InputError, match=message):
        widearea.link(run, corrections=path)


def test_link_keeps_its_settings_needs_no_video_and_refuses_what_it_cannot_apply(run, walkers):
    for video in walkers:
        video.unlink()
    assert len(sightings(widearea.link(run, tmax=1))) == len(sightings(widearea.link(run))) == 4
    assert widearea.link(run, tmax="2m", emax="auto").tracks.equals(run.tracks)
    with pytest.raises(widearea.InputError, match="'detect' differs"):
        widearea.link(run, settings={"detect": {"min_score": 0.5}})
