"""The `export` command."""

import argparse
from pathlib import Path


def add_commands(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser(
        "export",
        help="write visits, counts, flows and benchmark files",
        description="Write a run's results as tables for spreadsheets, and as MOTChallenge, AI City and Duke files.",
    )
    add = parser.add_argument
    add("run", type=Path, metavar="RUN", help="a run folder")
    add("--out", type=Path, metavar="FOLDER", help="where to write (default: RUN-export, beside the run)")
    add(
        "--format",
        nargs="+",
        action="extend",
        type=str.lower,
        metavar="NAME",
        help="some of visits, counts, flows, csv, mot, aicity and duke (default: all)",
    )
    add("--interval", default="15m", metavar="T", help="the length of a row of the counts (default: 15m)")
    add("--ids", choices=["track", "person"], help="the ids in MOTChallenge files (default: track for one camera)")
    parser.set_defaults(handler=_export)


def _export(arguments: argparse.Namespace) -> None:
    from widearea.exporting.formats import export

    files = export(
        arguments.run, arguments.out, formats=arguments.format, interval=arguments.interval, ids=arguments.ids
    )
    print(*files, sep="\n")
