import os
from pathlib import Path

import pytest
from hypothesis import settings

import widearea  # noqa: F401  (turns the libraries' telemetry off before any test imports them)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of real footage, weights and the independent scorer, which is not part of the repository."""
    if not SHARED.is_dir():
        reason = f"needs the research-only data in {SHARED}"
        if os.environ.get("CI"):
            pytest.fail(reason)
        pytest.skip(reason)
    return SHARED


@pytest.fixture
def weights(shared, monkeypatch):
    """Makes the named models available without a download."""
    folder = shared / "data/weights"
    monkeypatch.setenv("WIDEAREA_MODELS", str(folder))
    return folder


@pytest.fixture
def walkers(tmp_path):
    """gate.mp4 and yard.mp4 of tests/walkers.py."""
    from tests.walkers import PASSAGES, film

    return [film(tmp_path / f"{camera}.mp4") for camera in PASSAGES]
