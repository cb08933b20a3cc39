"""Checks on where a command is told to write, made before it does any work."""

from pathlib import Path

from widearea.errors import InputError


def check_folder(path: Path) -> None:
    nearest = next(own for own in (path, *path.absolute().parents) if own.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file: give a folder as --out")


def check_outside_run(path: Path, run_folder: Path) -> None:
    """A run folder must hold no copy of its people that `forget` does not know of."""
    if path.resolve().is_relative_to(run_folder.resolve()):
        raise InputError(f"{path} is inside the run, where `widearea forget` would miss it: choose another --out")
