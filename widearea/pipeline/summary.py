"""What a run found and what it lost, in a few lines."""

from pathlib import Path
from typing import Any

from widearea.store import Run
from widearea.times import format_seconds


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def print_summary(run: Run, observed: bool) -> None:
    """`observed` says whether the footage was just read, or only linked again."""
    manifest = run.manifest
    linked, cameras, timings = manifest["linked"], manifest["cameras"], manifest["timings"]
    links = [counted(linked["handovers"], "handover"), counted(linked["returns"], "return")]
    if linked["overlaps"]:
        links.append(f"{counted(linked['overlaps'], 'match', 'matches')} across overlapping views")
    footage = sum(about["seconds"] for about in cameras.values())
    speed = f"linked in {timings['link']:.1f} s"
    if observed:
        seconds, reused = timings["observe"] + timings["link"], manifest["chunks"]["reused"]
        pace = f"{counted(reused, 'chunk')} reused" if reused else f"{footage / seconds:.1f}x real time"
        speed = f"{seconds:.1f} s on {manifest['device']}, {pace}"
    origin = f"; 0:00 is {run.origin}" if run.origin else ""
    gates = f"Emax {linked['emax']:g} ({linked['emax_source']}), Tmax {run.settings.link.tmax:g} s"
    lines = [
        ("People", f"{linked['people']:,}, in {counted(linked['tracks'], 'track')}"),
        ("Links", f"{', '.join(links)}; {gates if 'encoder' in manifest['models'] else 'no pictures to link by'}"),
        ("Footage", f"{format_seconds(footage)} from {counted(len(cameras), 'camera')}{_in_files(cameras)}"),
        *[("WARNING", f"{name}: {loss}") for name, about in cameras.items() if (loss := _loss(about))],
        ("Clock", manifest["clock"]["source"] + origin),
        ("Speed", speed),
        ("Results", str(run.folder / "tracks.parquet")),
        ("Report", str(run.folder / "report.html")),
    ]
    for label, text in lines:
        print(f"{label:9}{text}")


def _in_files(cameras: dict[str, Any]) -> str:
    """Several files of one camera may have been meant as several cameras, so say how they were taken."""
    files = sum(len(about["sources"]) or 1 for about in cameras.values())
    pauses = sum(about["seconds_between_files"] for about in cameras.values())
    between = f", with {format_seconds(pauses)} unrecorded between them" if pauses else ""
    return f", in {files:,} files{between}" if files > len(cameras) else ""


def _loss(about: dict[str, Any]) -> str:
    lost, damaged = about["frames_lost"], about["frames_damaged"]
    if not about["chunks"]:
        return "no footage between --from and --to"
    share = f"{lost:,} of {lost + about['frames_read']:,} frames lost ({lost / about['fps']:.1f} s)"
    losses = [share] * bool(lost) + [f"{counted(damaged, 'frame')} decoded with errors"] * bool(damaged)
    return "; ".join(losses + [f"{Path(file).name} is cut short" for file in about["cut_short"]])
