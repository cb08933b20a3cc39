"""The command line. Each module adds its commands, and imports nothing heavy until one of them runs."""

import argparse
import gc
import importlib
import os
import sys
from collections.abc import Sequence

from widearea import __version__
from widearea.errors import InputError

COMMAND_MODULES = [
    "run",
    "evaluate",
    "search",
    "export",
    "batch",
    "report",
    "render",
    "train",
    "eval_reid",
    "models",
    "forget",
    "init",
    "demo",
]


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="widearea", description="Follow people across a network of cameras.")
    parser.add_argument("--version", action="version", version=f"widearea {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in COMMAND_MODULES:
        importlib.import_module(f"widearea.cli.{name}").add_commands(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command. The exit status is 0 when done, 2 for bad input or settings, and 1 for anything else."""
    arguments = build_parser().parse_args(argv)
    try:
        return arguments.handler(arguments) or 0
    except InputError as error:
        return _fail(str(error), 2)
    except OSError as error:
        return _fail(str(error), 1)
    except ImportError as error:
        if "libGL" not in str(error):
            raise
        return _fail("OpenCV needs libGL.so.1: on Debian or Ubuntu, run `apt-get install libgl1 libglib2.0-0`", 1)
    except KeyboardInterrupt:
        return _fail("interrupted; the same command resumes", 1)


def script() -> None:
    """The installed command, which has the interpreter to itself and can tune it."""
    gc.set_threshold(100_000)  # imports make many objects, which all live to the end
    sys.setswitchinterval(0.0005)  # decoding and inference need the GIL often and briefly
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")  # chunks already fill the cores
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")  # idle threads sleep rather than spin
    status = main()
    gc.freeze()
    sys.exit(status)


def _fail(message: str, status: int) -> int:
    print(f"widearea: {message}", file=sys.stderr)
    return status
