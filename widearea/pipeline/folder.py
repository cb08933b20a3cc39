"""Claiming a run folder without losing what it holds, and tidying it afterwards."""

import contextlib
import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from widearea.errors import InputError
from widearea.files import PARTIAL_PREFIX
from widearea.pipeline.inputs import CameraInput
from widearea.store import (
    CORRECTIONS,
    LOCK,
    MANIFEST,
    OBSERVED,
    VIDEOS,
    Run,
    locked,
    read_manifest,
    unfinished_error,
    write_manifest,
)

OBSERVED_FOLDER = re.compile(r"[0-9a-f]{16}")


def default_folder(names: Sequence[str]) -> Path:
    """runs/cam2-cam5, so that the same command finds its folder again."""
    listed = "-".join(names[:4]) + (f"-and-{len(names) - 4}-more" if len(names) > 4 else "")
    return Path("runs", re.sub(r"[^\w-]+", "_", listed)[:60])


@contextlib.contextmanager
def claimed(folder: Path, cameras: Sequence[CameraInput], overwrite: bool) -> Iterator[None]:
    """Hold the folder for a run of these cameras. A new folder in which no run begins is removed again."""
    is_new = not folder.exists()
    if not is_new and not overwrite and folder.is_dir():
        _refuse_loss(folder, cameras)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"{folder} cannot be made a folder ({error.strerror}): choose another --out") from error
    with locked(folder):
        if not any(_contents(folder)):
            folder.chmod(0o700)
        try:
            yield
        finally:
            if is_new and not any(_contents(folder)):
                shutil.rmtree(folder, ignore_errors=True)


def begin(folder: Path, manifest: dict[str, Any], overwrite: bool) -> None:
    """Mark the folder as an unfinished run. This comes first, so that whatever is interrupted later can resume.

    `overwrite` removes only what a run has observed, and only a finished run's: repeating it must resume too.
    """
    earlier: dict[str, Any] = {"status": "complete", "cameras": {}}
    with contextlib.suppress(InputError):
        earlier = read_manifest(folder)
    if earlier["status"] == "forgetting":
        raise unfinished_error(folder, earlier)
    before, now = ({about["fingerprint"] for about in own["cameras"].values()} for own in (earlier, manifest))
    if overwrite and before and before.isdisjoint(now) and (folder / CORRECTIONS).exists():
        (folder / CORRECTIONS).replace(folder / f"replaced-{CORRECTIONS}")  # they are about other people
    write_manifest(folder, manifest | {"replaces": {} if overwrite else _finished_cameras(earlier)})
    if overwrite and earlier["status"] == "complete":
        _remove_observed(folder, keep=set())
        shutil.rmtree(folder / VIDEOS, ignore_errors=True)


def tidy(run: Run) -> None:
    """Remove what was observed with other settings, and the pictures if they are no longer wanted."""
    _remove_observed(run.folder, keep={about["folder"] for about in run.manifest["cameras"].values()})
    if not run.settings.reid.keep_crops:
        shutil.rmtree(run.folder / VIDEOS, ignore_errors=True)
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
    if not any(_contents(folder)):
        return
    if not (folder / MANIFEST).exists():
        raise InputError(f"{folder} holds files and is not a run folder: choose another --out, or add --overwrite")
    paths = {str(path) for camera in cameras for path in camera.paths}
    fingerprints = {camera.fingerprint for camera in cameras}
    for name, about in _finished_cameras(read_manifest(folder)).items():
        if about["fingerprint"] not in fingerprints and paths.isdisjoint([*about["sources"], about["boxes"]]):
            raise InputError(
                f"{folder} holds a finished run of other footage (camera {name}): "
                "choose another --out, or add --overwrite"
            )


def _finished_cameras(manifest: dict[str, Any]) -> dict[str, Any]:
    """The cameras of the last run that finished in a folder, even if another has since been interrupted."""
    return manifest["cameras"] if manifest["status"] != "observing" else manifest.get("replaces", {})
