"""The `forget` command."""

import argparse

import widearea


def add_commands(commands: argparse._SubParsersAction) -> None:
    about = "remove a person from a run for good"
    forget = commands.add_parser("forget", help=about, description=f"{about.capitalize()}. Others keep their ids.")
    forget.set_defaults(handler=_forget)
    forget.add_argument("run", metavar="RUN")
    forget.add_argument("--person", type=int, nargs="+", action="extend", required=True, metavar="N")


def _forget(arguments: argparse.Namespace) -> None:
    run = widearea.forget(arguments.run, arguments.person)
    print(f"Forgot person {', '.join(map(str, arguments.person))} in {run.folder}.")
    print("The footage itself, and copies outside this folder, are unchanged.")
