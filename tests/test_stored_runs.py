"""tests/stored/format-N is a run of tests/walkers.py as that format version wrote it. Never write one again."""

import shutil
from pathlib import Path

import pytest

import widearea
from tests.walkers import EXPECTED, same_people
from widearea.store import FORMAT


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_stored_run_opens_whole(version, tmp_path):
    run = widearea.Run(shutil.copytree(Path(__file__).parent / f"stored/format-{version}", tmp_path / "run"))
    assert same_people(run)
    assert run.links.filter("linked").height == 1
    assert run.timeline("yard").height == 120
    assert all(picture.startswith(b"\xff\xd8") for picture in run.crops()["picture"])
    assert widearea.search(run, track=1)[0].person == 1
    assert widearea.report(run).stat().st_size > 10_000
    assert same_people(widearea.link(run))
    assert same_people(widearea.forget(run, 1), EXPECTED[1:])
