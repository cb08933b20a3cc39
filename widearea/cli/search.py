"""The `search` command."""

import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import widearea
from widearea.errors import InputError
from widearea.exporting.destinations import check_folder, check_outside_run

if TYPE_CHECKING:
    from widearea.searching.matches import Match

WIDEST = 10_000


def add_commands(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser(
        "search",
        help="find a person among the tracks of one or more runs",
        description="Rank tracks by how likely they are to show one person. Numbers and places are the first run's.",
    )
    parser.set_defaults(handler=_search)
    many: dict[str, Any] = {"nargs": "+", "action": "extend"}
    parser.add_argument("runs", nargs="+", metavar="RUN", help="run folders made with one encoder")
    add = parser.add_argument_group("whom to look for").add_mutually_exclusive_group(required=True).add_argument
    add("--person", type=int, metavar="N", help="a person, whose own tracks are listed first")
    add("--track", type=int, metavar="N", help="a track")
    add("--image", **many, metavar="FILE", help="photos of one person, whole or cropped")
    add("--at", nargs=4, metavar=("CAMERA", "T", "X", "Y"), help="whoever is at this pixel at this time")
    add = parser.add_argument_group("results").add_argument
    add("--cameras", **many, metavar="NAME", help="only tracks in these cameras")
    add("--from", dest="start", metavar="T", help="only tracks seen from this time on: 90, 1:30, or a date")
    add("--to", dest="end", metavar="T", help="only tracks seen up to this time")
    add("--top", type=int, metavar="N", help="how many to list (default: 20)")
    add("--json", action="store_true", help="print them as a JSON list")
    add("--out", type=Path, metavar="FOLDER", help="save each one's best picture in this new folder")
    add = parser.add_argument_group("photos").add_argument
    add("--choose", **many, type=int, metavar="N", help="which of several people, from the left; one number per photo")
    add("--cropped", action="store_true", help="the photos are cut to the person, so detect nobody")
    add("--encoder", metavar="MODEL", help="the run's encoder, if its file has moved")
    add("--detector", metavar="MODEL", help="an Ultralytics checkpoint (default: the run's, or yolo11n)")
    add("--device", choices=["auto", "cpu", "cuda"], help="default: auto")
    add = parser.add_argument_group("method").add_argument
    add("--no-links", dest="links", action="store_false", help="rank by looks alone, without the run's links")
    add("--steps", **many, metavar="STEP", help="all, or any of: filter poses retrieval self-similarity tubes")
    add("--phi", type=float, help="from 0 for one key pose to 1 for every frame (default: 0.4)")
    add("--depth", type=int, metavar="P", help="images retrieved for each key pose (default: 20)")
    add("--second-encoder", metavar="MODEL", help="measures self-similarity (default: the run's encoder)")


def _search(arguments: argparse.Namespace) -> None:
    given = {key: value for key, value in vars(arguments).items() if value is not None}
    folder = arguments.out
    if folder:
        check_folder(folder)
        for run in arguments.runs:
            check_outside_run(folder, Path(run).expanduser())
        if any(folder.glob("*.jpg")):
            raise InputError(f"{folder} already holds pictures: give a new folder as --out")
    matches = widearea.search(**{key: value for key, value in given.items() if key not in ("handler", "json", "out")})
    files = _save_pictures(matches, folder) if folder else [None] * len(matches)
    if arguments.json:
        print(json.dumps([match.as_dict() | {"picture": file} for match, file in zip(matches, files, strict=True)]))
    if not any(match.confident and not match.in_query for match in matches):
        own = " beyond the query's own tracks" if any(match.in_query for match in matches) else ""
        rest = "the nearest are listed" if matches else "there is no track to compare with"
        print(f"no confident match{own}; {rest}", file=sys.stderr if arguments.json else sys.stdout)
    if matches and not arguments.json:
        _print_table(matches, files, several_runs=len(arguments.runs) > 1)


def _save_pictures(matches: "list[Match]", folder: Path) -> list[str | None]:
    from widearea.files import write_atomically

    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    files: list[str | None] = []
    for rank, match in enumerate(matches, 1):
        path = folder / f"{rank:02}-person{match.person}-track{match.track}.jpg"
        if picture := match.picture:
            write_atomically(path, picture)
        files.append(str(path) if picture else None)
    return files


def _print_table(matches: "list[Match]", files: Sequence[str | None], several_runs: bool) -> None:
    from rich.table import Column, Table

    from widearea.terminal import console
    from widearea.times import format_seconds

    numbers = (Column(name, justify="right") for name in ("from", "seconds", "track", "person", "score", "confidence"))
    table = Table(*["run"] * several_runs, "camera", *numbers, "", "best picture", box=None, pad_edge=False)
    for match, file in zip(matches, files, strict=True):
        table.add_row(
            *[match.run] * several_runs,
            match.camera,
            match.date[:19] if match.date else format_seconds(match.start),
            f"{match.end - match.start:.1f}",
            str(match.track),
            str(match.person),
            f"{match.score:.3f}",
            f"{match.confidence:.0%}",
            "query" if match.in_query else "match" * match.confident,
            file or f"frame {match.frame}",
        )
    screen = console()
    screen.width = WIDEST  # a narrow terminal must not cut names and paths short
    screen.print(table)
