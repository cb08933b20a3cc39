import os
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl

from widearea.synthetic import Scene

CHECKOUT = Path(__file__).resolve().parents[1]


def package_files(folder):
    paths = (path.relative_to(folder) for path in (folder / "widearea").rglob("*") if path.is_file())
    return {path for path in paths if "__pycache__" not in path.parts and not path.name.startswith(".")}


def test_a_wheel_holds_every_file_and_runs_outside_the_checkout(tmp_path):
    source, installed = tmp_path / "source", tmp_path / "installed"
    shutil.copytree(CHECKOUT / "widearea", source / "widearea", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(CHECKOUT / name, source)
    pip, offline = [sys.executable, "-m", "pip", "--quiet"], ["--no-deps", "--no-index", "--disable-pip-version-check"]
    subprocess.run([*pip, "wheel", *offline, "--no-build-isolation", "--wheel-dir", tmp_path, source], check=True)
    subprocess.run([*pip, "install", *offline, "--target", installed, *tmp_path.glob("*.whl")], check=True)
    assert package_files(installed) == package_files(source)

    def outside(*command):
        environment = os.environ | {"PYTHONPATH": str(installed)}
        return subprocess.check_output([sys.executable, *command], cwd=tmp_path, env=environment, text=True)

    assert outside("-c", "import widearea; print(widearea.__file__)").startswith(str(installed))
    videos = Scene(size=(320, 180), seconds=8, people=1, fps=10, cameras=1).save(tmp_path)
    outside(installed / "bin/widearea", "run", "--cameras", *videos, "--preset", "no-models", "--out", "run")
    assert pl.read_parquet(tmp_path / "run/tracks.parquet")["person"].n_unique() == 1
