"""The `eval-reid` command."""

import argparse
from pathlib import Path

from widearea.exporting.destinations import check_folder


def add_commands(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser(
        "eval-reid",
        help="score encoders on a re-id data set",
        description="CMC ranks 1, 5, 10 and 20 and mAP on a data set's test people, with their spread over its splits.",
    )
    add = parser.add_argument
    add("data", type=Path, metavar="DATA", help="iLIDS-VID, PRID-2011, MARS, or <camera>/<person>/<frame>.jpg")
    add(
        "--encoder",
        dest="encoders",
        nargs="+",
        action="extend",
        metavar="ENCODER",
        help="names or files; {split} in a file's name stands for each split's number (default: the encoder of `run`)",
    )
    add("--splits", type=int, nargs="+", metavar="N", help="from 1 (default: all whose people an encoder never saw)")
    add("--split-files", type=Path, metavar="FOLDER", help="where the official .mat splits are, if not in DATA")
    add("--metric", choices=["cosine", "euclidean", "xqda"], help="XQDA learns on the training half (default: cosine)")
    add("--clip-length", type=int, metavar="FRAMES", help="frames embedded together (default: the encoder's own)")
    add("--probe-frames", type=int, metavar="FRAMES", help="use only the first frames of each probe")
    add("--gallery-frames", type=int, metavar="FRAMES", help="use only the last frames of each gallery track")
    add("--steps", action="store_true", help="score tube search after each of its steps, and against phi")
    add("--phi", dest="phis", type=float, nargs="+", metavar="PHI", help="with --steps (default: 0 0.2 0.4 0.6 0.8 1)")
    add("--second-encoder", metavar="ENCODER", help="with --steps: measures self-similarity (default: the first)")
    add("--device", choices=["auto", "cpu", "cuda"], help="default: auto")
    add("--json", action="store_true", help="print the scores of every split as JSON")
    add("--out", type=Path, metavar="FOLDER", help="also write the scores and the CMC plot, cmc.png, there")
    parser.set_defaults(handler=_eval_reid)


def _eval_reid(arguments: argparse.Namespace) -> None:
    from widearea.retrieval.benchmark import eval_reid

    if arguments.out:
        check_folder(arguments.out)
    given = {key: value for key, value in vars(arguments).items() if value is not None}
    report = eval_reid(**{key: value for key, value in given.items() if key not in ("handler", "json", "out")})
    print(report.json() if arguments.json else report.table().text())
    if arguments.out:
        report.write(arguments.out)
