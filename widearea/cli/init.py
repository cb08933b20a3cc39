"""The `init` command."""

import argparse
import shlex
from pathlib import Path


def add_commands(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser(
        "init",
        help="write a commented site file for some cameras",
        description="Write a site file that explains every setting, and a still of each camera with a pixel grid.",
    )
    add = parser.add_argument
    add("--cameras", nargs="+", action="extend", required=True, metavar="PATH", help="one video or folder per camera")
    add("--out", type=Path, default=Path("site.yaml"), metavar="FILE", help="default: %(default)s")
    add("--fps", type=float, nargs="+", help="for images and bare streams: one rate, or one per camera")
    add("--overwrite", action="store_true", help="replace an existing site file and its stills")
    parser.set_defaults(handler=_init)


def _init(arguments: argparse.Namespace) -> None:
    from widearea.scaffold import init

    site = init(arguments.cameras, arguments.out, fps=arguments.fps, overwrite=arguments.overwrite)
    print(f"Site file: {site.path}")
    for camera, still in site.stills.items():
        print(f"Still of {camera}: {still}")
    print(f"Edit the site file, then: widearea run --config {shlex.quote(str(site.path))}")
