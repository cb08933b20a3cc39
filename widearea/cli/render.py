"""The `render` command."""

import argparse
from pathlib import Path

import widearea


def add_commands(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser(
        "render",
        help="write a video of the cameras side by side, or of one person's journey",
        description="Write an H.264 video that browsers play, with one colour per person. It reads the run's footage.",
    )
    add = parser.add_argument
    add("run", type=Path, metavar="RUN", help="a run folder")
    add("--person", type=int, metavar="N", help="cut this person's visits into one clip")
    add("--blur-others", action="store_true", help="hide everyone else who was detected; without --person, everyone")
    add("--cameras", nargs="+", action="extend", metavar="NAME", help="show only these cameras, in this order")
    add("--from", dest="start", metavar="T", help="start here on the shared clock: 90, 1:30, or a date")
    add("--to", dest="end", metavar="T", help="stop here on the shared clock")
    add("--out", type=Path, metavar="FILE", help="an .mp4 file (default: in RUN/rendered-videos)")
    add("--overwrite", action="store_true", help="replace --out if it exists")
    parser.set_defaults(handler=_render)


def _render(arguments: argparse.Namespace) -> None:
    options = "person", "blur_others", "cameras", "start", "end", "overwrite"
    print(widearea.render(arguments.run, arguments.out, **{name: getattr(arguments, name) for name in options}))
