"""Time the report: writing it for a finished run, and opening it in Chromium once that run has been repeated.

python benchmarks/report.py RUN [--people 5000] [--keep FOLDER]
"""

import argparse
import math
import shutil
import statistics
import tempfile
import time
from pathlib import Path

import polars as pl
from playwright.sync_api import sync_playwright

from widearea.reporting.page import write_report
from widearea.store import Run, read_table, write_manifest, write_table

PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


def repeat(run: Run, copies: int) -> None:
    """Lay copies of the run's people end to end in time, pictures included."""
    seconds, tracks, people = run.appearances.select(pl.max("end", "track", "person")).row(0)
    steps = dict.fromkeys(["time", "start", "end"], seconds) | {"person": people}
    steps |= dict.fromkeys(["track", "from_track", "to_track"], tracks)
    for name in ("tracks", "crops", "appearances", "links"):
        table = read_table(run.folder / f"{name}.parquet")
        shifted = [
            table.with_columns(pl.col(column) + copy * step for column, step in steps.items() if column in table)
            for copy in range(copies)
        ]
        write_table(run.folder / f"{name}.parquet", pl.concat(shifted))
    for camera in run.cameras:
        path = run.camera_folder(camera) / "timeline.parquet"
        write_table(path, read_table(path).with_columns(pl.col("time") * copies))
        run.camera(camera)["fps"] /= copies
    run.manifest["linked"] |= {"people": copies * people, "tracks": copies * tracks}
    write_manifest(run.folder, run.manifest)


def measure(folder: Path) -> str:
    writing, opening = [], []
    with sync_playwright() as playwright:
        for _ in range(5):
            began = time.perf_counter()
            path = write_report(Run(folder))
            writing.append(time.perf_counter() - began)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        for _ in range(5):
            page, began = browser.new_page(), time.perf_counter()
            page.goto(path.as_uri())
            page.evaluate(PAINTED)
            opening.append(time.perf_counter() - began)
            page.close()
    return (
        f"{Run(folder).manifest['linked']['people']:,} people: {path.stat().st_size / 1e6:.1f} MB, "
        f"written in {statistics.median(writing):.3f} s, opened in {statistics.median(opening):.2f} s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("--people", type=int, default=5000)
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the repeated run")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        run = Run(shutil.copytree(arguments.run, (arguments.keep or Path(scratch, "run")).absolute()))
        print(measure(run.folder))
        repeat(run, math.ceil(arguments.people / run.manifest["linked"]["people"]))
        print(measure(run.folder))


if __name__ == "__main__":
    main()
