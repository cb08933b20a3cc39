"""The `run` and `link` commands."""

import argparse
from typing import Any

import widearea
from widearea.errors import InputError


def add_commands(commands: argparse._SubParsersAction) -> None:
    about = "turn footage into one identity per person"
    run = commands.add_parser("run", help=about, description=f"{about.capitalize()}. Repeat the command to resume.")
    run.set_defaults(handler=_run)
    many: dict[str, Any] = {"nargs": "+", "action": "extend"}
    run.add_argument("--cameras", **many, metavar="VIDEO", help="one video, folder or quoted pattern per camera")
    run.add_argument("--out", metavar="RUN", help="the run folder (default: runs/ and the cameras' names)")
    run.add_argument("--from", dest="start", metavar="T", help="start here on the shared clock: 90, 1:30, or a date")
    run.add_argument("--to", dest="end", metavar="T", help="stop here on the shared clock")
    run.add_argument("--overwrite", action="store_true", help="start afresh, even in a folder that holds other work")
    run.add_argument("--no-crops", action="store_true", help="store no pictures")
    _add_settings(run)
    models = run.add_argument_group("models")
    models.add_argument("--device", help="auto (default), cpu or cuda")
    models.add_argument("--detector", metavar="MODEL", help="an Ultralytics checkpoint (default: yolo11n)")
    models.add_argument("--encoder", metavar="MODEL", help="a re-id model, or histogram (default: retail-0277)")
    models.add_argument("--detections", **many, metavar="FILE", help="MOTChallenge detections, one file per camera")
    models.add_argument("--tracks", **many, metavar="FILE", help="finished MOTChallenge tracks, to link only")
    clock = run.add_argument_group("clock")
    clock.add_argument(
        "--offset", **many, metavar="[CAMERA=]T", help="each camera's start: seconds, or a date and time"
    )
    clock.add_argument("--name-pattern", metavar="PATTERN", help="read starts from file names: ch*_%%Y%%m%%d_%%H%%M%%S")
    clock.add_argument("--container-times", action="store_true", help="read starts from the files' headers")
    clock.add_argument("--zone", help="the zone of times written without one, such as Europe/Dublin")
    clock.add_argument("--fps", **many, metavar="[CAMERA=]N", help="for images, bare streams, and boxes alone")
    cluster = run.add_argument_group("cluster")
    cluster.add_argument("--executor", default="local", help="local (default) or ray")
    cluster.add_argument("--address", help="the Ray cluster's address")

    about = "link a run again with other settings, without its video"
    link = commands.add_parser("link", help=about, description=f"{about.capitalize()}. The run keeps the new settings.")
    link.set_defaults(handler=_link)
    link.add_argument("run", metavar="RUN")
    link.add_argument("--corrections", metavar="FILE", help="decisions saved from the report; the run keeps them")
    _add_settings(link)


def _add_settings(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("settings")
    group.add_argument("--config", metavar="SITE", help="a YAML site file; flags win over it")
    group.add_argument("--preset", help="fast, balanced (default), accurate, paper or no-models")
    group.add_argument("--tmax", metavar="S", help="the longest gap between two sightings of a person (default: 120)")
    group.add_argument("--emax", metavar="E", help="the largest distance between linked embeddings (default: auto)")
    group.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="any setting: link.smoothing=0")


def _run(arguments: argparse.Namespace) -> None:
    from widearea.pipeline.summary import print_summary

    switches = {
        "clock.name_pattern": arguments.name_pattern,
        "clock.container_times": arguments.container_times or None,
        "clock.zone": arguments.zone,
        "reid.keep_crops": False if arguments.no_crops else None,
    }
    direct = ["cameras", "out", "start", "end", "overwrite", "device", "detector", "encoder", "detections", "tracks"]
    run = widearea.run(
        offsets=_per_camera(arguments.offset),
        fps=_per_camera(arguments.fps),
        executor=arguments.executor,
        address=arguments.address,
        **{name: getattr(arguments, name) for name in direct},
        **_settings(arguments, switches),
    )
    print_summary(run, observed=True)


def _link(arguments: argparse.Namespace) -> None:
    from widearea.pipeline.summary import print_summary

    run = widearea.link(arguments.run, corrections=arguments.corrections, **_settings(arguments, {}))
    print_summary(run, observed=False)


def _settings(arguments: argparse.Namespace, switches: dict[str, Any]) -> dict[str, Any]:
    from widearea.sitefile import merge

    settings: dict[str, Any] = {}
    for assignment in arguments.set:
        if "=" not in assignment:
            raise InputError(f"--set {assignment}: write KEY=VALUE, such as link.smoothing=0")
    for key, value in [*(assignment.split("=", 1) for assignment in arguments.set), *switches.items()]:
        for part in reversed(key.split(".")):
            value = {part: value}
        settings = merge(settings, value)
    return {"settings": settings} | {name: getattr(arguments, name) for name in ("config", "preset", "tmax", "emax")}


def _per_camera(values: list[str] | None) -> list[str] | dict[str, str] | None:
    named = [value.rsplit("=", 1) for value in values or [] if "=" in value]
    if named and len(named) != len(values or []):
        raise InputError(f"{' '.join(values or [])}: name every camera as CAMERA=VALUE, or none")
    return dict(named) or values
