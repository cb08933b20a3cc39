"""Default settings on real footage must stay above tests/accuracy.csv, which leaves room for other processors."""

import json
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

import widearea

FLOORS = pl.read_csv(Path(__file__).with_name("accuracy.csv")).rows(named=True)


@pytest.mark.parametrize("floors", FLOORS, ids=[row["scene"] for row in FLOORS])
def test_accuracy_by_the_independent_scorer(shared, weights, tmp_path, floors):
    scene = shared / "data/scenes" / floors["scene"]
    run = widearea.run(sorted(scene.glob("*.mp4")), tmp_path / "run", device="cpu")
    command = [sys.executable, shared / "bench/score.py", scene, run.folder / "tracks.parquet"]
    scores = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    short = {name: scores[name] for name, floor in floors.items() if isinstance(floor, int) and scores[name] < floor}
    assert not short
    own = widearea.evaluate(run, scene)
    assert {name: own[name] for name in scores} == pytest.approx(scores, abs=0.051)
