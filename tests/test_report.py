import json
import re
import shutil

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

import widearea
from tests.browsing import chromium
from widearea.cli import main
from widearea.reporting import contents, similar, visits
from widearea.store import locked
from widearea.synthetic import Scene

HOSTILE = ["<script>", "</script><img src=x onerror=alert(1)><!-- $data é"]


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scene")
    Scene((320, 180), seconds=24, people=6, fps=8, cameras=2).save(folder)
    return folder


def run_scene(scene, out, names=("cam1", "cam2"), **options):
    cameras = {name: scene / f"cam{number}.mp4" for number, name in enumerate(names, 1)}
    truth = [scene / f"gt/cam{number}.txt" for number in (1, 2)]
    return widearea.run(cameras, out, preset="no-models", detections=truth, **options)


@pytest.fixture(scope="module")
def finished(scene, tmp_path_factory):
    return run_scene(scene, tmp_path_factory.mktemp("run"))


@pytest.fixture
def run(finished, tmp_path):
    return widearea.Run(shutil.copytree(finished.folder, tmp_path / "run"))


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def show(browser):
    """Opens a view of a run's report. The test fails if the page raises, opens a dialog or requests anything."""
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    page.on("dialog", lambda dialog: (faults.append(dialog), dialog.dismiss()))
    page.on("console", faults.append)
    page.on("request", lambda request: re.match(r"file:.*/report\.html", request.url) or faults.append(request))

    def opened(run, view="overview"):
        page.goto("about:blank")
        page.goto(f"{(run.folder / 'report.html').as_uri()}#{view}")
        return page

    yield opened
    page.close()
    assert faults == []


def embedded(run):
    page = (run.folder / "report.html").read_text("utf-8")
    return json.loads(re.search(r'id="data">(.*?)</script>', page)[1])


def listed(page):
    return [int(text.split()[1]) for text in page.locator(".card .name").all_inner_texts()]


def saved(page, path):
    with page.expect_download() as download:
        page.keyboard.press("s")
    download.value.save_as(path)
    return json.loads(path.read_text())["corrections"]


def test_a_run_ends_with_a_private_report_of_its_people_and_flows(run, show):
    page = show(run)
    assert (run.folder / "report.html").stat().st_mode & 0o077 == 0
    assert page.locator(".figure strong").all_inner_texts()[:2] == ["6", "4"]
    assert page.locator(".visit-bar").count() == page.locator(".path").count() == run.appearances.height == 10
    assert sum(map(int, page.locator(".network td:nth-child(2)").all_inner_texts())) == 4
    assert page.locator(".stills image").count() == 2


def test_a_visit_opens_the_journey_with_pictures_and_confidence(run, show):
    person = run.appearances.filter(pl.col("person").is_duplicated())["person"][0]
    page = show(run)
    page.locator(f'.visit-bar[href="#people/{person}"]').first.click()
    expect(page.locator(".journey h2")).to_have_text(f"Person {person}")
    assert page.locator(".visit strong").all_inner_texts() == run.appearances.filter(person=person)["camera"].to_list()
    assert re.search(r"Handover in .*confidence 0\.\d\d", page.locator(".link").text_content())
    decoded = "images => Promise.all(images.map(image => image.decode().then(() => image.naturalHeight)))"
    assert min(page.locator(".visit img").evaluate_all(decoded)) > 20


def test_filters_select_by_camera_time_and_id(run, show):
    page = show(run, "people")
    page.select_option("[name=camera]", "cam2")
    page.fill("[name=from]", "0:02")
    page.fill("[name=to]", "9")
    expected = run.appearances.filter(pl.col("end") >= 2, pl.col("start") <= 9, camera="cam2")["person"]
    assert listed(page) == sorted(set(expected)) and 0 < len(expected) < 6
    page.click("text=Clear")
    page.fill("[name=people]", "1; 3 - 4")
    assert listed(page) == [1, 3, 4]
    page.fill("[name=from]", "noon")
    expect(page.locator("output")).to_contain_text("Cannot read “noon”")


def test_dragging_on_the_timeline_zooms(run, show):
    page = show(run)
    lane = page.locator(".lane").first.bounding_box()
    page.mouse.move(lane["x"] + 0.26 * lane["width"], lane["y"] + 2)
    page.mouse.down()
    page.mouse.move(lane["x"] + 0.49 * lane["width"], lane["y"] + 2)
    page.mouse.up()
    assert [page.input_value(f"[name={name}]") for name in ("from", "to")] == ["0:06", "0:12"]


def test_the_review_queue_saves_corrections_that_linking_obeys(run, show, tmp_path):
    page = show(run, "review")
    page.check("text=Confident links too")
    pairs = []
    for key in "nyy":
        pairs.append([int(text.split()[-1]) for text in page.locator(".side p").all_inner_texts()])
        page.keyboard.press(key)
    for key in ("ArrowLeft", "u"):
        page.keyboard.press(key)
    page.reload()
    assert [own["same"] for own in saved(page, tmp_path / "corrections.json")] == [False, True]

    run = widearea.link(run, corrections=tmp_path / "corrections.json")
    person = dict(run.appearances.select("track", "person").rows())
    assert [person[first] == person[second] for first, second in pairs[:2]] == [False, True]
    expect(show(run, "review").locator("button.primary")).to_have_text("Save 0 corrections")
    expect(show(run, f"people/{person[pairs[1][0]]}").locator(".link")).to_contain_text("confirmed")


def test_names_stay_text_in_every_view(scene, tmp_path, show):
    run = run_scene(scene, tmp_path / "<b>", HOSTILE)
    page = show(run)
    assert page.locator(".label strong").all_text_contents() == HOSTILE
    page.locator(".flow polygon").first.hover(force=True)
    expect(page.locator("#tooltip")).to_contain_text(HOSTILE[1])
    for view in ("overview", "people", "review"):
        page = show(run, view)
        assert "<script>" in page.inner_text("main") and page.inner_text("h1") == "<b>"
        assert page.locator("script").count() == 1 and page.locator("[onerror]").count() == 0


def test_ground_truth_adds_the_evaluators_scores_and_plots(run, scene, show):
    assert main(["report", str(run.folder), "--truth", str(scene)]) == 0
    page, scores = show(run, "scores"), widearea.evaluate(run, scene)
    names = "HOTA", "IDF1", "MOTA", "link_recall", "link_precision"
    shown = [float(text) for text in page.locator(".figure strong").all_inner_texts()]
    assert shown == pytest.approx([scores[name] for name in names], abs=0.051)
    assert page.locator("svg.plot").count() == 2


def test_nothing_is_wider_than_a_phone(run, scene, show):
    widearea.report(run, scene)
    for view in ("overview", "people", "people/1", "review", "scores"):
        page = show(run, view)
        page.set_viewport_size({"width": 360, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, view


def test_times_follow_the_sites_wall_clock_across_a_change_to_summer_time(scene, tmp_path, show):
    starts = ["2026-03-29 00:59:50", "2026-03-29 00:59:55"]
    run = run_scene(scene, tmp_path, offsets=starts, settings={"clock": {"zone": "Europe/Dublin"}})
    page = show(run)
    assert re.search(r"00:59:50 . 02:00:14", page.inner_text("main"))
    page.fill("[name=from]", "02:00:05")
    assert page.locator(".visit-bar").count() == run.appearances.filter(pl.col("end") >= 15).height < 10


def test_a_run_without_crops_has_no_picture_in_its_report(scene, tmp_path, show):
    run = run_scene(scene, tmp_path, settings={"reid": {"keep_crops": False}})
    assert "/9j/" not in (run.folder / "report.html").read_text("utf-8")  # how a JPEG begins, in base64
    assert len(listed(show(run, "people"))) == 6 and show(run).locator(".path").count() == 10


def test_boxes_alone_and_empty_footage_have_reports(scene, tmp_path, show):
    boxes = widearea.run(out=tmp_path / "boxes", detections=[scene / "gt/cam1.txt"], fps=[8])
    assert show(boxes).locator(".path").count() == boxes.appearances.height > 0
    videos = Scene((160, 90), seconds=2, people=0, fps=5, cameras=2).save(tmp_path / "scene")
    empty = widearea.run(videos, tmp_path / "empty", preset="no-models")
    assert show(empty).locator(".figure strong").first.inner_text() == "0"
    assert "Nobody was found" in show(empty, "people").inner_text("main")
    assert "nothing to review" in show(empty, "review").inner_text("main")


def test_lost_frames_are_counted_and_leave_a_gap(run, show):
    run.chunks("cam1")[0].notes.write_text(json.dumps({"frames_lost": list(range(41, 57))}))
    run.camera("cam1").update(frames_lost=16, frames_read=176)
    (run.folder / "run.json").write_text(json.dumps(run.manifest))
    widearea.report(run)
    assert embedded(run)["cameras"][0]["stretches"] == [[0, 5], [7, 24]]
    assert "2.0 s16 of 384 frames" in show(run).locator(".figure.bad").text_content()


def test_a_huge_run_lists_whole_people_and_says_so(run, show, monkeypatch):
    monkeypatch.setattr(contents, "MOST_TRACKS", 6)
    monkeypatch.setattr(visits, "MOST_PICTURES", 3)
    widearea.report(run)
    tracks = embedded(run)["tracks"]
    people = {track["person"] for track in tracks}
    assert len(tracks) == run.appearances.filter(pl.col("person").is_in(people)).height <= 6
    assert sum(len(track["pictures"]) for track in tracks) == 3
    assert f"first {len(people)} people" in show(run, "people").inner_text(".notice")


def test_a_refused_report_leaves_the_old_one(run, tmp_path, capsys):
    before = (run.folder / "report.html").read_bytes()
    assert main(["report", str(run.folder), "--truth", str(tmp_path / "absent")]) == 2
    assert main(["report", str(run.folder), "--split", "trainval"]) == 2
    with locked(run.folder):
        assert main(["report", str(run.folder)]) == 2
    assert re.search(r"absent.*add --truth.*in use", capsys.readouterr().err, re.DOTALL)
    assert (run.folder / "report.html").read_bytes() == before


@given(st.integers(1, 300), st.integers(0, 99))
def test_similar_tracks_are_the_nearest_that_could_be_the_same_person(count, seed):
    random = np.random.default_rng(seed)
    vectors, start = random.normal(size=(count, 8)), np.sort(random.uniform(0, 100, count))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    person, camera = random.integers(0, count, count), random.choice(["a", "b"], count)
    columns = {"person": person, "camera": camera, "start": start, "end": start + 5, "embedding": vectors}
    found = similar.similar_tracks(pl.DataFrame(columns).with_columns(track=pl.int_range(count)), emax=1.0)
    last = count - 1
    distances = np.linalg.norm(vectors - vectors[last], axis=1)
    possible = (person != person[last]) & ((camera != camera[last]) | (start + 5 < start[last])) & (distances <= 1)
    assert set(found.filter(track=last)["other"]) == set(sorted(np.flatnonzero(possible), key=distances.item)[:3])
