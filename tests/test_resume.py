"""Interrupted runs resume, changes redo what depends on them, and nothing is overwritten unasked."""

import contextlib
import errno
import itertools
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from polars.testing import assert_frame_equal

import widearea
from tests.recorders import packets_of
from tests.walkers import EXPECTED, PASSAGES, BlockDetector, film, same_people, track
from widearea.errors import InputError
from widearea.pipeline import inputs
from widearea.store import FORMAT
from widearea.video import sources

# The command line with the blocks' detector, which does something drastic at its 400th picture.
INTERRUPTED_COMMAND = """
import os, resource, signal, sys, time
signal.signal(signal.SIGINT, signal.default_int_handler)  # as at a terminal, before polars adds its own
from tests.walkers import BlockDetector
from widearea.cli import main
from widearea.detection.detector import OwnDetector
from widearea.pipeline import models

class Interrupting(BlockDetector):
    def __call__(self, picture):
        if self.calls == 400:
            exec(sys.argv[1])
        return super().__call__(picture)

models.load_detector = lambda *_: OwnDetector(Interrupting())
sys.exit(main(sys.argv[2:]))
"""
INTERRUPTIONS = {
    "Ctrl-C": ("os.kill(os.getpid(), signal.SIGINT); time.sleep(1)", 1, "the same command resumes"),
    "kill -9": ("os.kill(os.getpid(), signal.SIGKILL)", -signal.SIGKILL, ""),
    "full disk": ("resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300))", 1, "File too large"),
}


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def long_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("long")
    passages = [
        (colour, enters + later, top) for colour, enters, top in PASSAGES["gate"] for later in (0, 57, 116, 200)
    ]
    gate = film(folder / "gate.mp4", passages, seconds=240, fps=5)
    return gate, track(gate, folder / "run").tracks


@pytest.mark.parametrize("interruption", INTERRUPTIONS)
def test_the_same_command_resumes_and_gives_the_same_table(tmp_path, long_run, interruption):
    (gate, unbroken), (action, status, message) = long_run, INTERRUPTIONS[interruption]
    arguments = ["run", "--cameras", gate, "--out", tmp_path, "--encoder", "histogram", "--set", "workers=1"]
    command = [sys.executable, "-c", INTERRUPTED_COMMAND, action, *arguments]
    result = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[1])
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (status, "", bool(message)), result.stderr
    assert message in result.stderr
    for verb in (widearea.Run, widearea.link):
        with pytest.raises(InputError, match="resumes"):
            verb(tmp_path)
    resumed = track(gate, tmp_path)
    assert resumed.manifest["chunks"] == {"observed": 3, "reused": 1}
    assert_frame_equal(resumed.tracks, unbroken, check_exact=True)
    assert not list(tmp_path.rglob(".partial*"))


def fail_at_write(monkeypatch, failing):
    replace, writes = Path.replace, itertools.count()

    def replace_or_fail(path, target):
        if next(writes) >= failing:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", replace_or_fail)


def test_a_run_resumes_whichever_write_failed(tmp_path, walkers, monkeypatch):
    monkeypatch.setattr(inputs, "CHUNK_SECONDS", 6)
    unbroken = track(walkers[0], tmp_path / "unbroken")
    for failing in itertools.count():
        with monkeypatch.context() as patch, contextlib.suppress(OSError):
            fail_at_write(patch, failing)
            track(walkers[0], tmp_path / str(failing))
            break
        resumed = track(walkers[0], tmp_path / str(failing))
        assert_frame_equal(resumed.tracks, unbroken.tracks, check_exact=True)
        assert_frame_equal(resumed.crops(), unbroken.crops(), check_exact=True)
    assert failing > 12


def test_a_command_with_overwrite_starts_afresh_once_and_then_resumes(tmp_path, walkers, monkeypatch):
    options = {"overwrite": True, "settings": {"workers": 1}}
    track(walkers, tmp_path / "run")
    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        fail_at_write(patch, 10)
        track(walkers, tmp_path / "run", **options)
    assert track(walkers, tmp_path / "run", **options).manifest["chunks"] == {"observed": 1, "reused": 1}
    assert track(walkers, tmp_path / "run", **options).manifest["chunks"] == {"observed": 2, "reused": 0}


def mean_colour(crops):
    return [crop.mean(axis=(0, 1)) - 90 for crop in crops]


@pytest.mark.parametrize(
    ("change", "observed", "detects"),
    [
        ({}, 0, False),
        ({"tmax": 1, "settings": {"workers": 3}}, 0, False),
        ({"offsets": [0, 30]}, 0, False),
        ({"encoder": mean_colour}, 2, False),
        ({"settings": {"sort": {"max_gap": 1}}}, 2, True),
        ({"settings": {"detect": {"max_rate": 3}}}, 2, True),
        ({"settings": {"cameras": {"gate": {"ignore": [[[0, 60], [160, 60], [80, 96]]]}}}}, 1, True),
        ({"fingerprint": "other weights"}, 2, True),
    ],
)
def test_a_change_redoes_just_what_depends_on_it(tmp_path, walkers, change, observed, detects):
    track(walkers, tmp_path / "run")
    change = dict(change)
    detector = BlockDetector(change.pop("fingerprint", "blocks"))
    again = track(walkers, tmp_path / "run", detector=detector, **change)
    assert (again.manifest["chunks"]["observed"], detector.calls > 0) == (observed, detects)
    assert_frame_equal(again.tracks, track(walkers, tmp_path / "fresh", **change).tracks, check_exact=True)
    assert len(list((again.folder / "observed").iterdir())) == 2


def test_only_an_added_or_changed_camera_is_observed(tmp_path, walkers):
    def observed(cameras):
        return track(cameras, tmp_path / "run").manifest["chunks"]["observed"]

    assert [observed(walkers[:1]), observed(walkers)] == [1, 1]
    assert same_people(widearea.Run(tmp_path / "run"))
    film(walkers[0], PASSAGES["gate"][:1])
    assert observed(walkers) == 1
    assert same_people(widearea.Run(tmp_path / "run"), EXPECTED[:2])
    (tmp_path / "moved").mkdir()
    assert observed([path.rename(tmp_path / "moved" / path.name) for path in walkers]) == 0


def test_a_change_between_the_samples_of_a_large_file_is_noticed(tmp_path, walkers, monkeypatch):
    monkeypatch.setattr(sources, "WHOLE_BYTES", 0)
    monkeypatch.setattr(sources, "SAMPLE_BYTES", 1)
    monkeypatch.setattr(sources, "SAMPLES", 1)
    before = track(walkers[0], tmp_path / "run").camera("gate")["fingerprint"]
    content, (position, size, _) = bytearray(walkers[0].read_bytes()), packets_of(walkers[0])[30]
    content[position + size - 2] ^= 1
    walkers[0].write_bytes(content)
    again = track(walkers[0], tmp_path / "run")
    assert (again.camera("gate")["fingerprint"], again.manifest["chunks"]["observed"]) == (before, 1)


@pytest.mark.parametrize("name", ["thesis.tex", "run.json", "tracks.parquet"])
def test_a_folder_that_is_not_a_run_is_left_alone(tmp_path, walkers, name):
    (folder := tmp_path / "mine").mkdir()
    (folder / name).write_text("{}")
    with pytest.raises(InputError, match="not a run folder"):
        track(walkers, folder)
    assert snapshot(folder) == {folder / name: b"{}"}
    (folder / "notes.txt").write_text("kept")
    assert same_people(track(walkers, folder, overwrite=True))
    assert (folder / "notes.txt").read_text() == "kept"


def test_a_finished_run_of_other_footage_is_left_alone(tmp_path, walkers, monkeypatch):
    folder, other = track(walkers, tmp_path / "run").folder, film(tmp_path / "other/gate.mp4", seconds=6)
    before = snapshot(folder)
    for cameras in ([other], [other, walkers[1]], walkers[:1]):
        with pytest.raises(InputError, match=r"other footage.*--overwrite"):
            track(cameras, folder)
    with pytest.raises(InputError, match="no footage lies"):
        track(other, folder, overwrite=True, start=99)
    assert snapshot(folder) == before
    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        fail_at_write(patch, 2)
        track(walkers, folder)
    with pytest.raises(InputError, match="other footage"):
        track(other, folder)
    (folder / "corrections.json").write_text("about the old footage")
    assert track(other, folder, overwrite=True).cameras == ["gate"]
    assert (folder / "replaced-corrections.json").read_text() == "about the old footage"
    assert len(list((folder / "observed").iterdir())) == 1


def test_a_second_process_on_the_same_folder_is_refused(tmp_path, walkers):
    results = []

    def intruding(picture):
        for verb in [] if results else [["run", "--cameras", walkers[0], "--overwrite", "--out"], ["link"]]:
            command = [sys.executable, "-m", "widearea", *verb, tmp_path / "run"]
            results.append(subprocess.run(command, capture_output=True, text=True))
        return BlockDetector()(picture)

    assert same_people(track(walkers, tmp_path / "run", detector=intruding))
    assert [(result.returncode, "in use by another" in result.stderr) for result in results] == [(2, True)] * 2


def test_a_newer_format_is_refused_by_name(tmp_path, walkers):
    run = track(walkers, tmp_path / "run")
    (run.folder / "run.json").write_text(json.dumps(run.manifest | {"format_version": FORMAT + 1}))
    before = snapshot(run.folder)
    for verb in (widearea.Run, widearea.link, lambda folder: track(walkers, folder)):
        with pytest.raises(InputError, match=f"format version {FORMAT + 1}"):
            verb(run.folder)
    assert snapshot(run.folder) == before
