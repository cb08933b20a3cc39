"""Site files as people save them, and the layers of settings."""

from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from widearea.errors import InputError
from widearea.sitefile import presets, resolve

SITE = """\
cameras:
  café:
    source: footage/a.mp4
    start: 1:30
    ignore: [[[0, 0], [90, 0], [90, 40]]]
  007:
    source: [b1.mp4, b2.mp4]
    fps: 12
routes:
  - {from: café, to: 007, seconds: [4, 40]}
workers: 1
link:
  tmax: 90
  learn_routes: false
"""


def read(folder, content, **layers):
    (folder / "site.yaml").write_bytes(content.encode() if isinstance(content, str) else content)
    return resolve(folder / "site.yaml", **layers)


def test_values_arrive_as_typed_and_paths_start_from_the_file(tmp_path):
    settings = read(tmp_path, SITE)
    assert list(settings.cameras) == ["café", "007"]
    assert (settings.cameras["café"].source, settings.cameras["café"].start) == ([tmp_path / "footage/a.mp4"], 90)
    assert (settings.routes[0].to, settings.link.tmax, settings.link.learn_routes) == ("007", 90, False)


VARIANTS = {
    "byte-order mark": "\ufeff" + SITE,
    "UTF-16": SITE.encode("utf-16"),
    "CRLF": SITE.replace("\n", "\r\n"),
    "blank lines and comments": "# Our site\n---\n" + SITE.replace("\n", "  # note\n\n"),
    "no last newline": SITE.rstrip(),
    "1.0 for 1": SITE.replace("workers: 1", "workers: 1.0").replace("12", "12.0"),
    "letter case and hyphens": SITE.replace("link", "Link").replace("learn_routes: false", "Learn-Routes: No"),
    "quotes and units": SITE.replace("tmax: 90", 'tmax: "1m30s"'),
    "empty keys": SITE + "  emax:\ndetect:\n",
    "tab indents": SITE.replace("    ", "\t\t").replace("\n  ", "\n\t"),
    "no-break spaces": SITE.replace(": ", ":\xa0").replace("  ", "\xa0 "),
    "tabs after colons": SITE.replace(": ", ":\t").replace("\n", "\t\n"),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_other_ways_to_save_or_type_it_read_the_same(tmp_path, variant):
    assert read(tmp_path, VARIANTS[variant]) == read(tmp_path, SITE)


@pytest.mark.parametrize(
    ("typed", "mistyped", "message"),
    [
        ("tmax", "tmaks", r"line 13: unknown key 'link.tmaks'; did you mean 'tmax'"),
        ("workers", "tmax", r"line 11: unknown key 'tmax'; did you mean 'link.tmax'"),
        ("fps", "fsp", r"line 8: unknown key 'cameras.007.fsp'; did you mean 'fps'"),
        ("tmax: 90", "tmax: -1", r"line 13: link.tmax"),
        ("tmax: 90", "tmax: 1,5", r"line 13: link.tmax is '1,5'"),
        ("1:30", "14/03/2026", r"line 4: .*year first"),
        ("to: 007", "to: 07", r"line 10: .*unknown camera '07'; did you mean '007'"),
        ("[4, 40]", "[40, 4]", r"line 10: .*shortest, longest"),
        ("workers: 1", "link: {}", r"line 12: 'link' is given twice"),
        ("footage/a.mp4", "*.mp4", r"line 3: .*quote"),
        ("workers: 1", "preset: fasst", r"did you mean 'fast'"),
        (", [90, 40]", "", r"line 5: cameras.café.ignore"),
    ],
)
def test_errors_name_the_line_the_key_and_the_cure(tmp_path, typed, mistyped, message):
    with pytest.raises(InputError, match=message) as caught:
        read(tmp_path, SITE.replace(typed, mistyped))
    assert "\n" not in str(caught.value)


ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 20}]\n" for n in range(1, 9))
EXCESSES = {
    "size": ("#" * (2 << 20), "limit of 1 MB"),
    "nesting": ("a: " + "[" * 100_000, "12 levels"),
    "endless alias": ("a: &a [*a]", "12 levels"),
    "multiplying aliases": (ALIASES, "50000 values"),
    "such aliases as a key": ("? [" + ALIASES.replace("\n", ", ") + "]\n: 1", "where a key should"),
    "not text": (b"\x00\x00\x00\x18ftyp\xff\xfe", "not UTF-8"),
    "not settings": ("- a\n- b", "does not hold settings"),
}


@pytest.mark.parametrize("excess", EXCESSES)
def test_files_past_the_limits_are_refused(tmp_path, excess):
    content, message = EXCESSES[excess]
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


def test_flags_win_over_the_file_and_the_file_over_its_preset(tmp_path):
    site = SITE + "preset: no-models\nreid: {encoder: retail-0288}\n"
    settings = read(tmp_path, site, overrides={"link": {"tmax": 7, "emax": None}}, per_camera={"start": {"007": 3}})
    assert (settings.detect.model, settings.reid.encoder) == ("background", "retail-0288")
    assert (settings.link.tmax, settings.link.learn_routes, settings.cameras["007"].start) == (7, False, 3)
    assert all(resolve(overrides={"preset": name}).preset == name for name in presets())


def test_given_cameras_keep_what_the_file_says_about_them(tmp_path):
    settings = read(tmp_path, SITE, cameras=[tmp_path / "footage/a.mp4"])
    assert {name: camera.start for name, camera in settings.cameras.items()} == {"café": 90}
    with pytest.raises(InputError, match="no camera is called 'gatte'; did you mean 'gate'"):
        read(tmp_path, "cameras:\n  gatte: {start: 4}", cameras=["gate.mp4"])


def test_cameras_as_a_list(tmp_path):
    site = "cameras:\n  - a.mp4\n  - {name: door, source: b.mp4}\n"
    assert list(read(tmp_path, site).cameras) == ["a", "door"]
    with pytest.raises(InputError, match="line 1: two cameras are called 'a'"):
        read(tmp_path, site.replace("door", "a"))
    assert resolve(overrides={"cameras": ["a.mp4"]}).cameras["a"].source == [Path("a.mp4").absolute()]


def test_one_rate_goes_only_to_the_cameras_that_need_one(tmp_path):
    for name in ("a.mp4", "b.h264", "c.avi"):
        (tmp_path / name).touch()

    def rates(*names):
        settings = resolve(cameras=[tmp_path / name for name in names], per_camera={"fps": 5})
        return [camera.fps for camera in settings.cameras.values()]

    assert rates("a.mp4", "b.h264") == [None, 5]
    assert rates("a.mp4", "c.avi") == [5, 5]


KEYS = st.sampled_from(
    [
        "cameras",
        "source",
        "name",
        "start",
        "fps",
        "ignore",
        "routes",
        "from",
        "to",
        "link",
        "tmax",
        "detect",
        "model",
        "preset",
        "zone",
    ]
)
SCALARS = st.sampled_from([None, "", 1, "a.mp4", "~nobody/a", "x" * 300, "a\0b", "2026-03-14"])
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=2))


@pytest.mark.parametrize("key", ["cameras", "routes", "detect", "clock", "preset"])
@given(value=VALUES, with_flags=st.booleans())
def test_any_shape_gives_settings_or_one_line(tmp_path_factory, key, value, with_flags):
    flags = {"cameras": ["a.mp4"], "per_camera": {"start": [1]}} if with_flags else {}
    try:
        assert read(tmp_path_factory.getbasetemp(), yaml.safe_dump({key: value}), **flags).link.tmax == 120
    except InputError as error:
        assert "\n" not in str(error)
