"""Claiming a run folder without losing what it holds, and tidying it afterwards."""

import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from widearea.errors import InputError
from widearea.files import PARTIAL_PREFIX
from widearea.pipeline.inputs import CameraInput
from widearea.store import LOCK, MANIFEST, OBSERVED, Run, locked, read_manifest

OBSERVED_FOLDER = re.compile(r"[0-9a-f]{16}")


def default_folder(names: Sequence[str]) -> Path:
    """runs/cam2-cam5, so that the same command finds its folder again."""
    listed = "-".join(names[:4]) + (f"-and-{len(names) - 4}-more" if len(names) > 4 else "")
    return Path("runs", re.sub(r"[^\w-]+", "_", listed)[:80])


@contextmanager
def claimed(folder: Path, cameras: Sequence[CameraInput], overwrite: bool) -> Iterator[None]:
    """Hold the folder for a run of these cameras. Even `overwrite` removes only what a run would have written."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file: give a folder as --out")
    if not overwrite:
        _refuse_loss(folder, cameras)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with locked(folder):
        if overwrite:
            _remove_observed(folder, keep=set())
        if not any(_contents(folder)):
            folder.chmod(0o700)
        (folder / OBSERVED).mkdir(mode=0o700, exist_ok=True)
        yield


def tidy(run: Run) -> None:
    """Remove what was observed with other settings, and the pictures if they are no longer wanted."""
    _remove_observed(run.folder, keep={about["folder"] for about in run.manifest["cameras"].values()})
    if not run.settings.reid.keep_crops:
        for camera in run.cameras:
            for path in [*run.camera_folder(camera).glob("*.crops.parquet"), *filter(None, [run.still(camera)])]:
                path.unlink()


def _contents(folder: Path) -> Iterator[Path]:
    return (path for path in folder.iterdir() if path.name != LOCK and not path.name.startswith(PARTIAL_PREFIX))


def _remove_observed(folder: Path, keep: set[str]) -> None:
    for path in folder.glob(f"{OBSERVED}/*"):
        if OBSERVED_FOLDER.fullmatch(path.name) and path.name not in keep:
            shutil.rmtree(path)


def _refuse_loss(folder: Path, cameras: Sequence[CameraInput]) -> None:
    if not folder.exists() or all(path.name == OBSERVED and not any(path.iterdir()) for path in _contents(folder)):
        return
    if not (folder / MANIFEST).exists():
        raise InputError(f"{folder} holds files and is not a run folder: choose another --out, or add --overwrite")
    manifest = read_manifest(folder)
    paths = {str(path) for camera in cameras for path in camera.paths}
    fingerprints = {camera.fingerprint for camera in cameras}
    for name, about in finished_cameras(manifest).items():
        if about["fingerprint"] not in fingerprints and paths.isdisjoint([*about["sources"], about["boxes"]]):
            raise InputError(
                f"{folder} holds a finished run of other footage (camera {name}): choose another --out, or add --overwrite"
            )


def finished_cameras(manifest: dict[str, Any]) -> dict[str, Any]:
    """The cameras of the last run that finished in a folder, even if another has since been interrupted."""
    return manifest["cameras"] if manifest["status"] != "observing" else manifest.get("replaces", {})
