"""`widearea.export`: write a run's results for other programs."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from widearea.datasets.networks import camera_numbers
from widearea.errors import InputError, suggestion
from widearea.exporting import analysis
from widearea.exporting.benchmark_files import write_mot, write_network
from widearea.exporting.destinations import check_folder, check_outside_run
from widearea.exporting.spreadsheet import write_csv
from widearea.run_times import with_dates
from widearea.store import Run
from widearea.times import parse_seconds

FORMATS = ("visits", "counts", "flows", "csv", "mot", "aicity", "duke")


def export(
    run: Run | str | Path,
    out: str | Path | None = None,
    *,
    formats: str | Sequence[str] | None = None,
    interval: float | str = 900,
    ids: str | None = None,
) -> list[Path]:
    """Write the chosen formats, or all, into `out` (by default RUN-export, beside the run), and return the files.

    `interval` is the length of a row of the counts. `ids` says whether MOTChallenge files hold `track` or `person`;
    by default they hold tracks for one camera, and people for several.
    """
    run = Run(run)
    chosen = [formats] if isinstance(formats, str) else list(formats or FORMATS)
    for format in set(chosen) - set(FORMATS):
        raise InputError(f"--format {format} is unknown; {suggestion(format, FORMATS)}")
    if ids not in (None, "track", "person"):
        raise InputError(f"--ids {ids} is unknown; choose track or person")
    seconds = _interval_seconds(interval)
    own = run.folder.resolve()
    folder = Path(out).expanduser() if out is not None else own.with_name(f"{own.name}-export")
    check_outside_run(folder, own)
    check_folder(folder)
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)

    tables = {
        "visits": lambda: with_dates(analysis.visits(run), run, "entered", "left"),
        "counts": lambda: with_dates(analysis.counts(run, seconds), run, "start", "end"),
        "flows": lambda: analysis.flows(run),
        "csv": lambda: _tracks(run),
    }
    written = []
    for format in dict.fromkeys(chosen):
        if format in tables:
            written.append(folder / f"{'tracks' if format == 'csv' else format}.csv")
            write_csv(tables[format](), written[-1])
        elif format == "mot":
            written += _write_mot_files(run, ids or ("person" if len(run.cameras) > 1 else "track"), folder / "mot")
        else:
            written += _write_submission(run, format, folder)
    return list(dict.fromkeys(written))


def _interval_seconds(interval: float | str) -> float:
    try:
        seconds = parse_seconds(interval)
    except ValueError as error:
        raise InputError(f"--interval {interval}: {error}") from None
    if seconds < 1:
        raise InputError(f"--interval {interval} is too short: give a second or more")
    return seconds


def _tracks(run: Run) -> pl.DataFrame:
    if run.origin is None:
        return run.tracks
    return with_dates(run.tracks.with_columns(wall_clock="time"), run, "wall_clock")


def _write_mot_files(run: Run, id_column: str, folder: Path) -> Iterator[Path]:
    taken = set()
    for camera in run.cameras:
        stem = re.sub(r'[\x00-\x1f/\\:*?"<>|]|^\.', "_", camera)
        while stem.lower() in taken:  # some file systems ignore letter case
            stem += "_"
        taken.add(stem.lower())
        write_mot(run.tracks.filter(pl.col("camera") == camera), id_column, folder / f"{stem}.txt")
        yield folder / f"{stem}.txt"


def _write_submission(run: Run, format: str, folder: Path) -> list[Path]:
    """Cameras without numbers of their own are numbered in order. cameras.csv says which is which."""
    try:
        numbers = camera_numbers(run.cameras)
    except InputError:
        numbers = {camera: number for number, camera in enumerate(run.cameras, start=1)}
    write_network(run.tracks, numbers, format, folder / f"{format}.txt")
    write_csv(pl.DataFrame({"number": list(numbers.values()), "camera": list(numbers)}), folder / "cameras.csv")
    return [folder / f"{format}.txt", folder / "cameras.csv"]
