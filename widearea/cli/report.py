"""The `report` command."""

import argparse
from pathlib import Path

import widearea


def add_commands(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser(
        "report",
        help="rebuild a run's report, with scores if there is ground truth",
        description="Rebuild RUN/report.html: one file that any browser opens, with no server and no network.",
    )
    parser.add_argument("run", type=Path, metavar="RUN", help="a run folder")
    parser.add_argument("--truth", type=Path, metavar="PATH", help="ground truth, to add scores and plots")
    add = parser.add_argument_group("scoring", "These mean what they do for `widearea eval`.").add_argument
    add("--format", metavar="NAME")
    add("--cameras", nargs="+", metavar="NAME")
    add("--split")
    add("--frames-from", type=int, choices=[0, 1])
    parser.set_defaults(handler=_report)


def _report(arguments: argparse.Namespace) -> None:
    scoring = {name: getattr(arguments, name) for name in ("format", "cameras", "split", "frames_from")}
    print(widearea.report(arguments.run, arguments.truth, **scoring))
