import shutil

import av
import cv2
import numpy as np
import polars as pl
import pytest

import widearea
from tests.browsing import chromium
from tests.recorders import number_of, numbered
from widearea.cli import main
from widearea.rendering.drawing import CAPTION_HEIGHT, EMPTY, GUTTER
from widearea.rendering.hiding import hide
from widearea.reporting.colours import person_colour
from widearea.store import write_table
from widearea.video.writer import write_video

SIZE = WIDTH, HEIGHT = 640, 240
CHEQUERS = cv2.cvtColor(np.uint8((np.indices((HEIGHT, WIDTH)) // 4).sum(axis=0) % 2 * 255), cv2.COLOR_GRAY2BGR)


def record(path, pictures, fps):
    with write_video(path, SIZE, fps) as writer:
        for picture in pictures:
            writer.write(picture)
    return path


def write_boxes(path, stays):
    """Each stay is a left edge with its first and last frame."""
    rows = [
        f"{frame},{number},{left + 1},81,40,100,1,-1,-1,-1\n"
        for number, (left, first, last) in enumerate(stays, 1)
        for frame in range(first, last + 1)
    ]
    path.write_text("".join(rows))
    return path


def watch(path):
    with av.open(path) as container:
        return [frame.to_ndarray(format="bgr24") for frame in container.decode(video=0)]


def tile(picture, place):
    return picture[:-CAPTION_HEIGHT, place * (WIDTH + GUTTER) :][:, :WIDTH]


def is_outlined(picture, left, person):
    return np.abs(picture[100:160, left].mean(axis=0) - person_colour(person)[::-1]).max() < 40


def is_clear(picture, left):
    return picture[100:160, left + 8 : left + 32].std() > 80


@pytest.fixture(scope="module")
def crossing(tmp_path_factory):
    """Person 1 passes cameras a and b, person 2 stays in a, and at x = 500 someone is detected only once."""
    folder = tmp_path_factory.mktemp("crossing")
    videos = [record(folder / f"{name}.mp4", [CHEQUERS] * 40, 10) for name in "ab"]
    stays = {"a": [(100, 1, 15), (300, 3, 40), (500, 8, 8)], "b": [(200, 26, 35)]}
    boxes = [write_boxes(folder / f"{name}.txt", own) for name, own in stays.items()]
    run = widearea.run(videos, folder / "run", preset="no-models", detections=boxes)
    assert run.appearances["camera"].to_list() == ["a", "a", "b"]
    for name in ("tracks", "appearances"):
        table = getattr(run, name).with_columns(person=pl.col("track").replace(3, 1))
        write_table(run.folder / f"{name}.parquet", table)
    return widearea.Run(run.folder)


def test_cameras_of_different_rates_and_starts_meet_on_the_shared_clock(tmp_path):
    rates = {"a": 10, "b": 5, "late": 10}
    videos = [record(tmp_path / f"{n}.mp4", [numbered(k, SIZE) for k in range(1, 11)], rates[n]) for n in rates]
    run = widearea.run(videos, tmp_path / "run", preset="no-models", offsets=[0, 0.4, 3600])
    pictures = watch(widearea.render(run))

    def seen(picture, place):
        own = tile(picture, place)
        return 0 if np.abs(own[40:].mean(axis=(0, 1)) - EMPTY).max() < 6 else number_of(own)

    a, b, late = ([seen(picture, place) for picture in pictures] for place in range(3))
    assert a == [*range(1, 11), *[0] * 24]
    assert b == [*[0] * 4, *np.repeat(range(1, 11), 2), *[0] * 10]
    assert late == [*[0] * 24, *range(1, 11)]  # the hour without any footage is skipped
    part = watch(widearea.render(run, cameras=["b"], start="0:01", end=1.6))
    assert [number_of(tile(picture, 0)) for picture in part] == [4, 5, 6]


def test_a_person_keeps_one_colour_across_cameras(crossing):
    pictures = watch(widearea.render(crossing))
    assert len(pictures) == 40
    assert is_outlined(tile(pictures[5], 0), 100, 1) and is_outlined(tile(pictures[30], 1), 200, 1)
    assert is_outlined(tile(pictures[5], 0), 300, 2) and not is_outlined(tile(pictures[30], 0), 100, 1)


def test_a_journey_is_the_persons_visits_and_can_hide_everyone_else(crossing):
    paths = [widearea.render(crossing, person=1, blur_others=blurred) for blurred in (True, False)]
    blurred, clear = map(watch, paths)
    assert len(clear) == len(blurred) == 15 + 10
    assert all(is_outlined(picture, 100, 1) and is_clear(picture, 100) for picture in blurred[:15])
    assert all(is_outlined(picture, 200, 1) and is_clear(picture, 200) for picture in blurred[15:])
    assert not any(is_clear(picture, 300) for picture in blurred[:15])  # from before the first detection
    assert not any(is_clear(picture, 500) for picture in blurred[4:11])
    assert all(is_clear(picture, 300) and is_clear(picture, 500) for picture in clear)
    assert paths[0].parent == crossing.folder / "rendered-videos" and paths[0].stat().st_mode & 0o077 == 0


def test_blurring_without_a_person_hides_everyone(crossing):
    picture = watch(widearea.render(crossing, blur_others=True))[7]
    assert [is_clear(picture, left) for left in (20, 100, 300, 500)] == [True, False, False, False]


def test_a_forgotten_person_is_always_hidden(crossing, tmp_path):
    run = widearea.forget(shutil.copytree(crossing.folder, tmp_path / "run"), 2)
    pictures = watch(widearea.render(run))
    assert all(is_clear(picture, 100) and not is_clear(picture, 300) for picture in pictures)


def test_someone_who_overlaps_the_person_is_hidden_there_too():
    picture = CHEQUERS.copy()
    hide(picture, np.array([[140, 80, 60, 100, True], [-90, -90, 20, 20, True]]), np.array([[100, 80, 80, 100]]))
    assert (picture[80:180, 100:140] == CHEQUERS[80:180, 100:140]).all() and not is_clear(picture, 140)


def test_a_browser_plays_it(crossing):
    path = widearea.render(crossing)
    with chromium() as browser:
        page = browser.new_page()
        page.goto(path.as_uri())
        play = "async v => { v.muted = true; await v.play(); return [v.videoWidth, v.duration] }"
        assert page.locator("video").evaluate(play) == [2 * WIDTH + GUTTER, pytest.approx(4, abs=0.11)]
    with av.open(path) as container:
        codec = container.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt) == ("h264", "yuv420p")


def test_image_folders_and_boxes_alone_render(tmp_path):
    (tmp_path / "images").mkdir()
    for number in range(1, 9):
        cv2.imwrite(str(tmp_path / f"images/{number}.png"), numbered(number, SIZE))
    options = {"preset": "no-models", "fps": [4]}
    images = widearea.run([tmp_path / "images"], tmp_path / "a", offsets=["2026-03-14 08:15:00"], **options)
    part = watch(widearea.render(images, start="2026-03-14 08:15:01"))
    assert [number_of(tile(picture, 0)) for picture in part] == [5, 6, 7, 8]
    boxes = widearea.run(out=tmp_path / "b", tracks=[write_boxes(tmp_path / "c.txt", [(600, 1, 8)])], **options)
    assert [is_outlined(picture, 600, 1) for picture in watch(widearea.render(boxes))] == [True] * 8


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--person", "9"], "no person 9"),
        (["--person", "2", "--cameras", "b"], "no visit of person 2"),
        (["--cameras", "c"], "no camera 'c'"),
        (["--from", "1:00"], "no footage"),
        (["--from", "2", "--to", "1"], "swap them"),
        (["--to", "soon"], "--to soon"),
        (["--out", "clip.gif"], ".mp4"),
    ],
)
def test_bad_requests_are_named(crossing, arguments, message, capsys):
    assert main(["render", str(crossing.folder), *arguments]) == 2
    assert message in capsys.readouterr().err


def test_no_file_is_replaced_unasked_and_footage_never(crossing, tmp_path):
    (mine := tmp_path / "mine.mp4").write_bytes(b"mine")
    with pytest.raises(widearea.InputError, match="--overwrite"):
        widearea.render(crossing, mine)
    assert mine.read_bytes() == b"mine"
    assert len(watch(widearea.render(crossing, mine, end=0.5, overwrite=True))) == 5
    with pytest.raises(widearea.InputError, match="this run's footage"):
        widearea.render(crossing, crossing.camera("a")["sources"][0], overwrite=True)


def test_a_video_goes_nowhere_in_the_run_that_forget_would_miss(crossing):
    with pytest.raises(widearea.InputError, match="would miss it"):
        widearea.render(crossing, crossing.folder / "clip.mp4")
    assert widearea.render(crossing, crossing.folder / "rendered-videos/clip.mp4", end=0.5).is_file()


def test_footage_that_changed_or_moved_is_refused(tmp_path):
    video = record(tmp_path / "a.mp4", [CHEQUERS] * 3, 10)
    run = widearea.run([video], tmp_path / "run", preset="no-models")
    record(video, [255 - CHEQUERS] * 3, 10)
    with pytest.raises(widearea.InputError, match="changed since the run"):
        widearea.render(run)
    shutil.move(video, tmp_path / "b.mp4")
    with pytest.raises(widearea.InputError, match=r"a\.mp4 is gone"):
        widearea.render(run)
    assert not (run.folder / "rendered-videos").exists()
