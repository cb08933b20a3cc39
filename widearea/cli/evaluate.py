"""The `eval` command."""

import argparse
import json
from pathlib import Path

from widearea.exporting.destinations import check_folder


def add_commands(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser(
        "eval",
        help="score a run, or another tracker's files, against ground truth",
        description="Score tracks: HOTA, MOTA, MOTP, IDF1 and switches, and the handovers between cameras.",
    )
    add = parser.add_argument
    add("run", type=Path, metavar="RUN", help="a run folder, or another tracker's file or folder of files")
    add("--truth", type=Path, required=True, metavar="PATH", help="a file, or a scene, gt or data set folder")
    add("--format", choices=["mot", "duke", "aicity", "nlpr"], help="default: duke for .mat, nlpr for .dat, else mot")
    add("--cameras", nargs="+", metavar="NAME", help="score only these cameras or sequences")
    add("--split", help="DukeMTMC's split, or global frames FIRST-LAST (default: trainval)")
    add("--fps", type=float, help="the frame rate of another tracker's files, which timing handovers needs")
    add("--frames-from", type=int, choices=[0, 1], help="the files' first frame, where it is not the format's")
    add("--json", action="store_true", help="print every score as JSON")
    add("--out", type=Path, metavar="FOLDER", help="also write the scores there as JSON, CSV and Markdown")
    parser.set_defaults(handler=_evaluate)


def _evaluate(arguments: argparse.Namespace) -> None:
    from widearea.evaluation.results import evaluate
    from widearea.evaluation.tables import score_tables, write_report

    if arguments.out:
        check_folder(arguments.out)
    options = {name: getattr(arguments, name) for name in ("format", "cameras", "split", "fps", "frames_from")}
    scores = evaluate(arguments.run, arguments.truth, **options)
    tables = score_tables(scores)
    if arguments.out:
        write_report(arguments.out, tables, scores)
    if arguments.json:
        print(json.dumps(scores))
    else:
        print("\n\n".join(table.text() for table in tables), *scores["notes"], sep="\n")
