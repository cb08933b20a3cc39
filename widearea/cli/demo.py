"""The `demo` command."""

import argparse
from pathlib import Path


def add_commands(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser(
        "demo",
        help="try the pipeline on a scene that it draws itself",
        description="Draw a short scene, follow its people across three cameras, and score the result. No downloads.",
    )
    parser.add_argument("--out", type=Path, default=Path("runs/demo"), metavar="FOLDER", help="default: %(default)s")
    parser.set_defaults(handler=_demo)


def _demo(arguments: argparse.Namespace) -> None:
    from widearea.demonstration import PRESET, demo
    from widearea.evaluation.tables import score_tables

    print("Drawing a street seen by three cameras that don't overlap, then following the people in it.")
    print(f"The preset is {PRESET}: background subtraction and colour histograms, not YOLO and re-id.", flush=True)
    result = demo(arguments.out)
    for table in score_tables(result.scores):
        print(f"\n{table.text()}")
    print(f"\nFootage and ground truth: {result.footage}\nResults: {result.run.folder}")
    print(f"Report: {result.run.folder / 'report.html'}")
    print("For footage of your own: widearea run --cameras A.mp4 B.mp4")
