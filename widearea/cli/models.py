"""The `models` command."""

import argparse


def add_commands(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser(
        "models",
        help="list the named models, or fetch some ahead of time",
        description="List the named models and where they are. Models that you name are fetched, for offline use.",
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help="a model to fetch, such as yolo11n")
    parser.set_defaults(handler=_models)


def _models(arguments: argparse.Namespace) -> None:
    from widearea.weights.catalogue import download_folder, locate, models

    for name in arguments.names:
        model = locate(name)
        print(f"{model.name}: {model.path} (sha256 {model.sha256})")
    if not arguments.names:
        print(f"{'name':<14}{'role':<10}{'licence':<24}file")
        for status in models():
            print(f"{status.name:<14}{status.role:<10}{status.licence:<24}{status.path or 'not fetched'}")
        print(f"\n`widearea models NAME...` fetches into {download_folder()}")
