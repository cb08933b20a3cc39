"""`widearea.render`: a run as an H.264 video."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from widearea.errors import InputError
from widearea.exporting.destinations import check_folder, check_outside_run
from widearea.files import digest
from widearea.pipeline.prefetch import prefetched
from widearea.rendering.drawing import Layout
from widearea.rendering.feed import Feed
from widearea.rendering.shots import Shot, Span, journey, side_by_side
from widearea.run_times import clock_window, with_dates
from widearea.store import VIDEOS, Run
from widearea.terminal import progress
from widearea.times import format_seconds
from widearea.video.writer import write_video

FASTEST = 30.0  # pictures a second
TILES_AHEAD = 4


def render(
    run: Run | str | Path,
    out: str | Path | None = None,
    *,
    person: int | None = None,
    blur_others: bool = False,
    cameras: Sequence[str] | None = None,
    start: Any = None,
    end: Any = None,
    overwrite: bool = False,
) -> Path:
    """Write the cameras side by side, or one `person`'s journey, as an MP4. Returns its path.

    `blur_others` hides everyone who was detected, apart from `person`. `start` and `end` are --from and --to.
    """
    run = Run(run)
    names = list(dict.fromkeys(cameras or run.cameras))
    fps = min(max(run.camera(name)["fps"] for name in names), FASTEST)
    if person is not None and person not in run.appearances["person"]:
        raise InputError(f"{run.folder} has no person {person}: its report lists the people")
    window = clock_window(run, start, end)
    shots = side_by_side(run, names, window, fps) if person is None else journey(run, person, names, window, fps)
    if not (shots := [shot for shot in shots if len(shot.moments)]):
        subject = "no footage" if person is None else f"no visit of person {person}"
        raise InputError(f"{run.folder} has {subject} in those cameras and times: widen --cameras, --from or --to")
    if out is None:
        path = run.folder / VIDEOS / _default_name(person, blur_others, cameras, window)
    else:
        path = _checked(Path(out).expanduser(), run, overwrite)
    sizes = {name: run.camera(name)["size"] for shot in shots for name in shot.cameras}
    layout = Layout.of(list(sizes.values()), len(shots[0].cameras))
    feeds = {name: Feed(run, name, layout.fit(size), person, blur_others) for name, size in sizes.items()}
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (
        progress("Rendering", sum(len(shot.moments) for shot in shots)) as advance,
        write_video(path, layout.size, fps) as writer,
    ):
        for shot in shots:
            with ExitStack() as stack:
                sources = [feeds[name].tiles(shot.moments) for name in shot.cameras]
                streams = [stack.enter_context(prefetched(tiles, TILES_AHEAD)) for tiles in sources]
                for clock, *tiles in zip(_clock_faces(run, shot), *streams, strict=True):
                    writer.write(layout.compose(tiles, clock, shot.title))
                    advance(1)
    return path


def _default_name(person: int | None, blur_others: bool, cameras: Sequence[str] | None, window: Span) -> str:
    """Different requests get different names, so that a blurred video is never replaced by a clear one."""
    parts = ["cameras" if person is None else f"person-{person}", *["blurred"] * blur_others]
    if cameras or np.isfinite(window).any():
        parts.append(digest(cameras, window)[:6])
    return "-".join(parts) + ".mp4"


def _checked(path: Path, run: Run, overwrite: bool) -> Path:
    if path.suffix.lower() != ".mp4" or path.is_dir():
        raise InputError(f"--out {path}: give the name of a file that ends in .mp4")
    check_folder(path.parent)
    if not path.resolve().is_relative_to(run.folder.resolve() / VIDEOS):
        check_outside_run(path, run.folder)
    if path.exists():
        sources = (Path(source) for name in run.cameras for source in run.camera(name)["sources"])
        if any(source.exists() and source.samefile(path) for source in sources):
            raise InputError(f"{path} is this run's footage: choose another --out")
        if not overwrite:
            raise InputError(f"{path} exists: choose another --out, or add --overwrite")
    return path


def _clock_faces(run: Run, shot: Shot) -> Iterator[str]:
    """The time of each picture as it is shown: 1:15, or a date and time."""
    fraction = run.origin.microsecond / 1e6 if run.origin else 0
    seconds = pl.DataFrame({"time": np.floor(shot.moments + fraction + 1e-3) - fraction})
    if run.origin is None:
        return map(format_seconds, seconds["time"])
    return iter(with_dates(seconds, run, "time")["time"].str.replace(".000", "", literal=True))
