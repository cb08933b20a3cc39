import itertools
import json
import shutil

import cv2
import numpy as np
import polars as pl
import pytest

import widearea
from widearea.boxes import BOX, centres, iou
from widearea.cli import main
from widearea.errors import InputError
from widearea.searching import photos
from widearea.searching.steps import STEPS
from widearea.synthetic import Scene

SCENE = Scene(size=(320, 180), seconds=24, people=6, fps=8, cameras=2)


def run_on(footage, out, **options):
    """With the true boxes as detections, so that only search is under test."""
    videos = sorted(footage.glob("*.mp4"))
    boxes = [footage / "gt" / f"{video.stem}.txt" for video in videos]
    return widearea.run(videos, out, **{"detections": boxes, "encoder": "histogram", "device": "cpu"} | options)


@pytest.fixture(scope="module")
def footage(tmp_path_factory):
    folder = tmp_path_factory.mktemp("footage")
    SCENE.save(folder)
    return folder


@pytest.fixture(scope="module")
def run(footage, tmp_path_factory):
    return run_on(footage, tmp_path_factory.mktemp("searched") / "run")


@pytest.fixture(scope="module")
def pairs(run):
    """Each track of someone who truly crosses, with that person's track in the other camera."""
    both = run.tracks.join(SCENE.truth(), on=["camera", "frame"], suffix="_true")
    both = both.filter(iou(both.select(BOX).to_numpy(), both.select(f"{side}_true" for side in BOX).to_numpy()) > 0.8)
    tracks = both.group_by("track", "camera").agg(pl.col("person_true").mode().min())
    pairs = tracks.join(tracks, on="person_true").filter(pl.col("camera") != pl.col("camera_right"))
    assert pairs.height >= 6
    return pairs.select("track", "track_right").sort("track").rows()


@pytest.fixture
def command(run, capsys):
    def call(*words):
        return main(["search", *map(str, [run.folder, *words])]), *capsys.readouterr()

    return call


@pytest.mark.parametrize("links", [True, False])
def test_a_track_finds_its_person_in_the_other_camera(run, pairs, links):
    for track, other in pairs:
        found = widearea.search(run, track=track, links=links)
        assert found[0].track == other and track not in [match.track for match in found]
        assert [match.score for match in found] == sorted((match.score for match in found), reverse=True)
        assert [match.track for match in found if match.confident] == [other]


def test_without_links_the_default_is_plain_pooling(run):
    vectors = run.appearances["embedding"].to_numpy()
    expected = np.argsort(-vectors @ vectors[0])[1:] + 1
    assert [match.track for match in widearea.search(run, track=1, links=False)] == expected.tolist()


def test_every_choice_of_steps_ranks_every_track(run, pairs):
    track, other = pairs[0]
    for count in range(1, len(STEPS) + 1):
        for steps in itertools.combinations(STEPS, count):
            found = widearea.search(run, track=track, steps=steps, links=False)
            assert found[0].track == other and len(found) == run.appearances.height - 1, steps


def test_a_second_encoder_sees_the_retrieved_pictures(run, pairs):
    seen = []

    def second(crops):
        seen.extend(crops)
        return np.ones((len(crops), 2))

    found = widearea.search(run, track=pairs[0][0], steps="all", depth=3, phi=0, second_encoder=second)
    assert found[0].track == pairs[0][1] and len(seen) == 1 + 3


def test_a_person_lists_their_own_tracks_first(run, pairs, command):
    person = run.appearances.filter(track=pairs[0][0])["person"].item()
    found = widearea.search(run, person=person)
    assert {match.track for match in found[:2]} == {match.track for match in found if match.in_query} == {*pairs[0]}
    assert "no confident match beyond the query's own tracks" in command("--person", person)[1]


def test_a_point_finds_the_track_there(run, pairs, command):
    own = run.tracks.filter(track=pairs[0][0])
    box = own[own.height // 2]
    place = box["camera"].item(), box["time"].item(), *centres(box.select(BOX).to_numpy())[0]
    assert [match["track"] for match in json.loads(command("--at", *place, "--json")[1])[:2]] == list(pairs[0])
    status, _, error = command("--at", *place[:2], 0, 0)
    assert status == 2 and "people stand at" in error


def test_filters_by_camera_and_time(run):
    found = widearea.search(run, track=1, cameras="cam2", start="0:12", end=15)
    expected = run.appearances.filter(pl.col("end") >= 12, pl.col("start") <= 15, pl.col("track") != 1, camera="cam2")
    assert 0 < len(found) < run.appearances.height - 1 and {match.track for match in found} == set(expected["track"])
    assert widearea.search(run, track=1, start=1000, steps="all") == []


def test_a_photo_finds_its_person_and_a_stranger_nobody(run, pairs, command, tmp_path):
    match = widearea.search(run, track=pairs[0][0])[0]
    (tmp_path / "known.jpg").write_bytes(match.picture)
    found = json.loads(command("--image", tmp_path / "known.jpg", tmp_path / "known.jpg", "--json")[1])
    assert {own["track"] for own in found[:2]} == {*pairs[0]}
    assert found[0]["confident"] and not any(own["confident"] for own in found[2:])
    stranger = np.full((90, 30, 3), (255, 0, 255), np.uint8)
    cv2.imwrite(str(tmp_path / "stranger.png"), stranger)
    assert "no confident match" in command("--image", tmp_path / "stranger.png")[1]
    status, output, error = command("--image", tmp_path / "stranger.png", "--json")
    assert status == 0 and "no confident match" in error and not any(own["confident"] for own in json.loads(output))


def test_with_several_people_in_a_photo_the_user_chooses(run, pairs, monkeypatch):
    photo, boxes, tracks = np.zeros((300, 400, 3), np.uint8), [], []
    for left, track in ((250, 1), (50, 2)):
        picture = run.crops([track]).sort("visible", "height")["picture"][-1]
        crop = cv2.imdecode(np.frombuffer(picture, np.uint8), cv2.IMREAD_COLOR)
        photo[: crop.shape[0], left : left + crop.shape[1]] = crop
        boxes.append([left, 0, crop.shape[1], crop.shape[0], 0.9])
        tracks.insert(0, track)
    monkeypatch.setattr(photos, "_detecting", lambda *_: lambda picture, time: np.array(boxes).reshape(-1, 5))
    for choice in ((), 0, 3):
        with pytest.raises(InputError, match=r"shows 2 people: choose by number .* 1 at x=\d\d .* 2 at x=2\d\d "):
            widearea.search(run, image=photo, choose=choice)
    assert [widearea.search(run, image=photo, choose=number)[0].track for number in (1, 2)] == tracks
    boxes.clear()
    with pytest.raises(InputError, match="nobody was found"):
        widearea.search(run, image=photo)


def test_yolo_finds_the_people_in_a_real_photo(run, shared, weights):
    photo = min((shared / "data/mot/MOT15/TUD-Campus").rglob("*.jpg"))
    with pytest.raises(InputError, match=r"shows [3-7] people"):
        widearea.search(run, image=photo, device="cpu")


def test_json_and_best_pictures(run, command, tmp_path):
    found = json.loads(command("--track", 1, "--top", 3, "--json", "--out", tmp_path / "found")[1])
    assert len(found) == 3 and {"camera", "track", "person", "score", "time"} <= found[0].keys()
    for match in found:
        stored = run.crops([match["track"]]).filter(frame=match["frame"])["picture"].item()
        assert (tmp_path / match["picture"]).read_bytes() == stored
    for refused in (tmp_path / "found", run.folder / "found"):
        assert command("--track", 2, "--out", refused)[0] == 2


def test_several_runs_with_dates_and_without_pictures(run, footage, pairs, tmp_path):
    starts = ["2026-03-14 08:00:00"] * 2
    later = run_on(footage, tmp_path / "later", offsets=starts, settings={"reid": {"keep_crops": False}})
    for steps in ((), "all"):
        found = widearea.search([run, later, run], track=pairs[0][0], steps=steps)
        confident = sorted((match.run == str(later.folder), match.track) for match in found if match.confident)
        assert confident == [(False, pairs[0][1]), (True, min(pairs[0])), (True, max(pairs[0]))]
    last = widearea.search(later, track=1, start="2026-03-14 08:00:15", steps="all")
    assert last and all(own.end >= 15 and own.date.startswith("2026-03-14 08:00:") and not own.picture for own in last)
    with pytest.raises(InputError, match="stores no pictures"):
        widearea.search(later, track=1, steps="all", second_encoder="histogram")


def test_another_encoder_is_refused(run, footage, tmp_path):
    def mean_colour(crops):
        return np.array([crop.mean(axis=(0, 1)) for crop in crops])

    other, photo = run_on(footage, tmp_path / "other", encoder=mean_colour), np.ones((60, 20, 3), np.uint8)
    with pytest.raises(InputError, match=r"encoders differ: .*histogram.*mean_colour"):
        widearea.search([run, other], track=1)
    with pytest.raises(InputError, match="was made with mean_colour"):
        widearea.search(other, image=photo, encoder="histogram")
    assert len(widearea.search(other, image=photo, encoder=mean_colour)) == other.appearances.height


def test_search_writes_nothing_and_sees_a_new_linking(run, tmp_path):
    folder = shutil.copytree(run.folder, tmp_path / "copy")
    files = {path: path.stat().st_mtime_ns for path in folder.rglob("*")}
    assert any(match.person != match.track for match in widearea.search(folder, track=1))
    assert files == {path: path.stat().st_mtime_ns for path in folder.rglob("*")}
    widearea.link(folder, emax=0)
    assert all(match.person == match.track for match in widearea.search(folder, track=1))


def test_a_track_without_a_crop_is_found_by_its_links_only(run, pairs, tmp_path):
    folder, (track, other) = shutil.copytree(run.folder, tmp_path / "copy"), pairs[0]
    kept = (run.appearances["track"] != track).to_numpy()
    looks = run.appearances["embedding"].to_numpy() * kept[:, None]
    blanked = run.appearances.with_columns(embedding=looks, weight=pl.col("weight") * kept)
    blanked.write_parquet(folder / "appearances.parquet")
    run.crop_index.filter(pl.col("track") != track).write_parquet(folder / "crops.parquet")
    for steps in ((), "all"):
        assert [match.track for match in widearea.search(folder, track=track, steps=steps) if match.confident] == [
            other
        ]
        found = widearea.search(folder, track=other, steps=steps)[0]
        assert (found.track, found.box, found.picture) == (track, None, None)
    with pytest.raises(InputError, match="too short or too hidden"):
        widearea.search(folder, track=track, links=False)


def test_a_run_in_which_nobody_was_seen(run, footage, tmp_path):
    empty = run_on(footage, tmp_path / "empty", detections=None, detector=lambda picture: np.empty((0, 5)), end=2)
    assert widearea.search(empty, image=np.ones((60, 20, 3), np.uint8), steps="all") == []
    assert {match.run for match in widearea.search([run, empty], track=1, steps="all")} == {str(run.folder)}
    with pytest.raises(InputError, match="nobody was seen"):
        widearea.search(empty, track=1)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--track", 999], "no track 999: give one from 1 to"),
        (["--person", 0], "no person 0"),
        (["--track", 1, "--camera", "Cam1"], "did you mean 'cam1'"),
        (["--track", 1, "--from", "noon"], "--from noon: write seconds"),
        (["--track", 1, "--from", "2026-03-14 08:00"], "no camera starts at one"),
        (["--track", 1, "--from", 9, "--to", 3], "later than --to"),
        (["--track", 1, "--top", 0], "--top is 0"),
        (["--track", 1, "--steps", "pose"], "did you mean 'poses'"),
        (["--track", 1, "--steps", "all", "--phi", "nan"], "--phi is nan"),
        (["--track", 1, "--phi", 0.2], "add --steps poses"),
        (["--at", "cam1", 5, "left", 3], "x and y in pixels"),
        (["--at", "cam1", 500, 3, 3], "nobody is in view"),
        (["--image", "missing.jpg"], "missing.jpg: no such file"),
        (["--image", __file__], "not a photo"),
        (["--image", __file__, "--choose", 1, 2], "one for each photo"),
    ],
)
def test_bad_input_gets_one_line(command, words, message):
    status, output, error = command(*words)
    assert (status, output) == (2, "") and message in error and error.count("\n") == 1
