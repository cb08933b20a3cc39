import json

import cv2
import numpy as np
import polars as pl
import pytest

import widearea
from tests.walkers import EXPECTED, BlockDetector, film, same_people, track
from widearea.cli import main
from widearea.pipeline import forgetting

OTHERS = EXPECTED[1:]


def red_person(run):
    return run.appearances.filter(pl.col("person").is_duplicated())["person"][0]


def red_pixels(jpeg):
    blue, green, red = cv2.split(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR).astype(int))
    return np.count_nonzero((red - blue > 90) & (red - green > 90))


def traces_of_red(folder):
    """Red alone walks along the top of the picture, so any box there is theirs."""
    found = sum(red_pixels(path.read_bytes()) for path in folder.rglob("*.jpg"))
    for path in folder.rglob("*.parquet"):
        table = pl.read_parquet(path)
        found += table.filter(pl.col("top") < 25).height if "top" in table.columns else 0
        found += sum(map(red_pixels, table["picture"])) if "picture" in table.columns else 0
        if ".embeddings-" in path.name:
            detections = pl.read_parquet(path.with_name(path.name.split(".")[0] + ".detections.parquet"))
            found += table.join(detections, on=["frame", "tube"], how="anti").height
    return found


def test_a_person_leaves_every_file_and_the_others_keep_their_rows(walkers, tmp_path):
    track(walkers, tmp_path / "run", end=6)  # leaves a chunk that the whole run does not use
    track(walkers, tmp_path / "run", encoder=lambda crops: np.array([crop.mean((0, 1)) for crop in crops]))
    run = track(walkers, tmp_path / "run")
    person, before = red_person(run), run.tracks
    (run.folder / "rendered-videos").mkdir()
    assert traces_of_red(run.folder) > 100
    assert main(["forget", str(run.folder), "--person", str(person)]) == 0
    after = widearea.Run(run.folder)
    assert traces_of_red(run.folder) == 0
    assert after.tracks.equals(before.filter(pl.col("person") != person))
    assert person not in after.crops()["person"]
    assert not pl.read_parquet(run.folder / "centres.parquet")["centre"].to_numpy().any()  # one person per camera
    assert np.allclose(np.linalg.norm(after.appearances["embedding"].to_numpy(), axis=1), 1)
    assert after.links.filter("linked").is_empty()
    assert after.manifest["linked"]["people"] == 2
    assert not (run.folder / "rendered-videos").exists()


@pytest.mark.parametrize(
    "again",
    [{}, {"overwrite": True}, {"detector": BlockDetector("other"), "settings": {"detect": {"min_rate": 8}}}, None],
    ids=["resumed", "overwritten", "other detector", "linked"],
)
def test_nothing_brings_them_back(walkers, tmp_path, again):
    run = track(walkers, tmp_path / "run")
    widearea.forget(run, red_person(run))
    run = widearea.link(run) if again is None else track(walkers, run.folder, **again)
    assert same_people(run, OTHERS)
    assert traces_of_red(run.folder) == 0


def test_they_are_painted_out_of_the_still(tmp_path):
    video = film(tmp_path / "door.mp4", [("red", -1, 6)], seconds=4)
    run = track([video], tmp_path / "run")
    assert red_pixels(run.still("door").read_bytes()) > 100
    widearea.forget(run, 1)
    assert traces_of_red(run.folder) == 0
    assert track([video], run.folder).tracks.is_empty()
    assert traces_of_red(run.folder) == 0


def test_corrections_about_them_go_too(walkers, tmp_path):
    run = track(walkers, tmp_path / "run")
    rows = run.tracks.filter("detected", person=red_person(run)).unique("track", keep="last").rows(named=True)
    first, second = (
        {
            "camera": row["camera"],
            "frame": row["frame"],
            "box": [row[key] for key in ("left", "top", "width", "height")],
        }
        for row in rows
    )
    (tmp_path / "fix.json").write_text(json.dumps({"corrections": [{"same": True, "first": first, "second": second}]}))
    run = widearea.link(run, corrections=tmp_path / "fix.json")
    widearea.forget(run, red_person(run))
    assert json.loads((run.folder / "corrections.json").read_text()) == {"corrections": []}


def test_an_interrupted_forget_blocks_the_run_until_it_is_repeated(walkers, tmp_path, monkeypatch):
    run = track(walkers, tmp_path / "run")
    person = red_person(run)
    with monkeypatch.context() as patch:
        patch.setattr(forgetting, "_scrub", lambda *_: (_ for _ in ()).throw(OSError("disk full")))
        assert main(["forget", str(run.folder), "--person", str(person)]) == 1
    for command in (lambda: widearea.link(run.folder), lambda: track(walkers, run.folder)):
        with pytest.raises(widearea.InputError, match="repeat `widearea forget`"):
            command()
    assert same_people(widearea.forget(run.folder, person), OTHERS)
    assert traces_of_red(run.folder) == 0


def test_an_unknown_person_changes_nothing(walkers, tmp_path):
    run = track(walkers, tmp_path / "run")
    with pytest.raises(widearea.InputError, match="no person 9"):
        widearea.forget(run, [1, 9])
    assert same_people(widearea.Run(run.folder))


def test_they_stay_forgotten_when_files_come_and_go_but_other_footage_is_untouched(tmp_path):
    (folder := tmp_path / "door").mkdir()
    film(folder / "2.mp4", [("blue", 1, 50)], seconds=6)
    film(folder / "3.mp4", [("red", 1, 6)], seconds=6)
    widearea.forget(track([folder], tmp_path / "run"), 2)
    film(folder / "1.mp4", [("green", 0, 50)], seconds=5)
    (folder / "2.mp4").unlink()
    assert same_people(track([folder], tmp_path / "run"), [[("door", 0, 4)]])
    assert traces_of_red(tmp_path / "run") == 0
    film(folder / "3.mp4", [("blue", 1, 6)], seconds=6)
    assert track([folder], tmp_path / "run", overwrite=True).appearances.height == 2


def test_a_picture_from_before_the_window_is_not_stored(tmp_path):
    run = track([film(tmp_path / "door.mp4", [("red", -1, 6)], seconds=4)], tmp_path / "run", start=1)
    assert traces_of_red(widearea.forget(run, 1).folder) == 0


def test_whoever_stands_in_the_gap_of_a_given_track_is_kept(tmp_path):
    spans = (1, range(1, 21)), (2, range(200, 260)), (1, range(500, 521))
    (tmp_path / "given.txt").write_text("".join(f"{f},{who},10,10,20,50,1\n" for who, frames in spans for f in frames))
    run = widearea.forget(widearea.run(tracks=tmp_path / "given.txt", fps=10, out=tmp_path / "run"), 1)
    assert widearea.link(run).tracks.height == 60
