import re
import shutil
from pathlib import Path

import cv2
import pytest
from hypothesis import given
from hypothesis import strategies as st

import widearea
from widearea.cli import main
from widearea.scaffold import site_text
from widearea.settings import Camera, Clock, Detect, Link, Reid, Route, Settings, Sort
from widearea.sitefile import resolve
from widearea.synthetic import Scene

SCENE = Scene(size=(320, 180), seconds=1, people=0, fps=5, cameras=2)


@pytest.fixture
def site(tmp_path, monkeypatch):
    """The current folder, with cam1.mp4 and cam2.mp4."""
    SCENE.save(tmp_path / "site")
    monkeypatch.chdir(tmp_path / "site")
    return tmp_path / "site"


def test_the_file_changes_no_default_and_moves_with_its_footage(site, tmp_path):
    assert main(["init", "--cameras", "cam1.mp4", "cam2.mp4"]) == 0
    assert resolve("site.yaml", {"preset": "fast"}) == resolve(None, {"preset": "fast"}, ["cam1.mp4", "cam2.mp4"])
    moved = shutil.copytree(site, tmp_path / "moved")
    assert resolve(moved / "site.yaml").cameras["cam2"].source == [moved / "cam2.mp4"]


def test_every_setting_is_explained_and_can_be_uncommented(site):
    path = widearea.init(["cam1.mp4", "cam2.mp4"]).path
    before, text = resolve(path), path.read_text()
    for model in (Settings, Camera, Clock, Route, Detect, Sort, Reid, Link):
        assert all(field.description in text for field in model.model_fields.values())
    path.write_text(re.sub(r"(?m)^( *)# ", r"\1", text))
    assert resolve(path) == before.model_copy(update={"routes": [Route(**{"from": "cam1", "to": "cam2"})]})


def test_a_still_is_the_first_picture_at_full_size_under_a_grid(site):
    still = cv2.imread(str(widearea.init(["cam1.mp4"]).stills["cam1"]))
    difference = cv2.absdiff(still, SCENE.picture("cam1", 1))[110:]
    assert difference[:, 99:102].mean() > 2 * difference[:, 109:112].mean()


def test_nothing_is_overwritten_unless_asked(site, capsys):
    Path("site.yaml").write_text("# mine")
    assert main(["init", "--cameras", "cam1.mp4"]) == 2
    assert "--overwrite" in capsys.readouterr().err
    assert Path("site.yaml").read_text() == "# mine"
    assert main(["init", "--cameras", "cam1.mp4", "--overwrite"]) == 0
    Path("site.yaml").unlink()
    assert main(["init", "--cameras", "cam1.mp4"]) == 2  # someone may have drawn on the still
    assert main(["init", "--cameras", "cam1.mp4", "--out", "cam2.mp4", "--overwrite"]) == 2


def test_a_bad_camera_writes_nothing(site, capsys):
    Path("notes.mp4").write_text("not a video")
    before = set(site.iterdir())
    assert main(["init", "--cameras", "cam1.mp4", "notes.mp4"]) == 2
    assert "notes.mp4" in capsys.readouterr().err
    assert set(site.iterdir()) == before


def test_a_folder_of_images_keeps_its_rate(site):
    Path("door").mkdir()
    cv2.imwrite("door/1.png", SCENE.picture("cam1", 1))
    written = widearea.init({"../door": "door"}, "new/site.yaml", fps=7.5)
    assert resolve(written.path).cameras == {"../door": Camera(source=site / "door", fps=7.5)}
    assert written.stills["../door"].parent == Path("new/site-stills")


@given(st.text(st.characters(exclude_categories=["Cs"]), min_size=1, max_size=8) | st.sampled_from(["null", "a: #b"]))
def test_any_name_stays_text(tmp_path_factory, name):
    path = tmp_path_factory.getbasetemp() / "named.yaml"
    cameras = {name: Camera(source=path.parent / f"a{name.replace('/', '')}.mp4")}
    path.write_bytes(site_text(cameras, path.parent).encode())
    assert resolve(path).cameras == cameras


def test_the_example_site_is_valid():
    settings = resolve(Path(widearea.__file__).parent / "configs/example-site.yaml")
    assert list(settings.cameras) == ["gate", "yard", "door"]
    assert settings.routes[0].seconds == (4, 40)
