"""The `batch` command."""

import argparse
import json
import sys
from pathlib import Path

from widearea.errors import InputError

COMMON = ("out", "encoders", "config", "preset", "device", "detector", "executor", "address", "overwrite")
OWN_OPTIONS = {"dukemtmc": ("split", "cameras"), "mot": ("sequences", "pictures", "detections", "gaps")}


def add_commands(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser(
        "batch",
        help="run and score DukeMTMC, MOTChallenge, or a manifest of your own jobs",
        usage="widearea batch (dukemtmc ROOT | mot ROOT | MANIFEST.yaml) [options]",
        description="Run many jobs and write their tables. The same command resumes. If a job fails, the others go on "
        "and the exit status is 1.",
    )
    add = parser.add_argument
    add("what", metavar="WHAT", help="dukemtmc, mot, or a manifest file")
    add("root", nargs="?", type=Path, metavar="ROOT", help="the data set's folder")
    add("--out", type=Path, metavar="FOLDER", help="where to write (default: a folder under runs/)")
    add("--encoders", nargs="+", action="extend", metavar="NAME", help="to compare (data sets: default histogram)")
    add("--config", type=Path, metavar="FILE", help="a site file of settings for every job")
    add("--preset", metavar="NAME", help="the settings to start from")
    add("--detector", metavar="MODEL", help="an Ultralytics checkpoint by name or path")
    add("--device", choices=["auto", "cpu", "cuda"], help="where the models run")
    add("--executor", choices=["local", "ray"], help="observe here (the default), or on Ray")
    add("--address", metavar="HOST:PORT", help="the Ray cluster's head (default: a private local Ray)")
    add("--overwrite", action="store_true", default=None, help="observe again, even over runs of other footage")
    add("--json", action="store_true", help="print the results as JSON")

    add = parser.add_argument_group("dukemtmc").add_argument
    add("--split", help="trainval, trainval_mini (the default), test_easy, test_hard, or global frames FIRST-LAST")
    add("--cameras", nargs="+", metavar="N", help="default: all eight")

    add = parser.add_argument_group("mot").add_argument
    add("--sequences", nargs="+", metavar="NAME", help="default: all")
    add("--pictures", nargs="+", action="extend", type=_pair, metavar="NAME=PATH", help="a sequence's video or images")
    add("--detections", nargs="?", const="det.txt", metavar="FILE", help="use det/FILE even where there are pictures")
    add("--gaps", nargs="*", type=float, metavar="S", help="Table IV's gaps (default: 1 2 5); none leaves it out")
    parser.set_defaults(handler=_batch)


def _pair(text: str) -> tuple[str, Path]:
    name, _, path = text.partition("=")
    if not path:
        raise argparse.ArgumentTypeError(f"write {text!r} as SEQUENCE=PATH")
    return name, Path(path).expanduser()


def _batch(arguments: argparse.Namespace) -> int:
    from widearea.batching.experiments import batch, batch_dukemtmc, batch_mot

    kind, given = arguments.what.lower(), {name: value for name, value in vars(arguments).items() if value is not None}
    if (kind in OWN_OPTIONS) != ("root" in given):
        raise InputError("write `batch dukemtmc ROOT`, `batch mot ROOT` or `batch MANIFEST.yaml`")
    for other, names in OWN_OPTIONS.items():
        if other != kind and (stray := given.keys() & names):
            raise InputError(f"--{min(stray)} is for `batch {other}` only: leave it out")
    options = {name: given[name] for name in (*COMMON, *OWN_OPTIONS.get(kind, ())) if name in given}
    if "pictures" in options:
        options["pictures"] = dict(options["pictures"])
    verb = batch_dukemtmc if kind == "dukemtmc" else batch_mot if kind == "mot" else batch
    results = verb(arguments.root or arguments.what, announce=lambda job: print(job, file=sys.stderr), **options)
    print(json.dumps(results.as_json()) if arguments.json else results)
    for job, message in results.failures.items():
        print(f"widearea: {job} failed: {message}", file=sys.stderr)
    return 1 if results.failures else 0
