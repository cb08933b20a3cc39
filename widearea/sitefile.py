"""Resolving settings: the defaults, under a preset, under the site file, under flags."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from widearea.errors import InputError, suggestion
from widearea.settings import Settings
from widearea.video.sources import camera_names, lacks_timestamps
from widearea.yamlfiles import Document, read_yaml, validate, with_known_keys

PRESET_FOLDER = Path(__file__).parent / "configs/presets"
PathLike = str | os.PathLike[str]
Cameras = PathLike | Sequence[Any] | Mapping[str, Any]
PerCamera = Any  # one value, a list in the cameras' order, or a mapping from their names


def presets() -> dict[str, Path]:
    return {path.stem: path for path in sorted(PRESET_FOLDER.glob("*.yaml"))}


def resolve(
    config: PathLike | None = None,
    overrides: Mapping[str, Any] | None = None,
    cameras: Cameras | None = None,
    per_camera: Mapping[str, PerCamera] | None = None,
    base: Mapping[str, Any] | None = None,
) -> Settings:
    """Layer the settings over `base`. Given `cameras` replace the site file's, and keep what it says about them."""
    document = read_yaml(Path(config).expanduser()) if config is not None else None
    site = site_values(document) if document else {}
    values = merge(site, _anchored(overrides or {}, Path()))
    listed = values.get("cameras", {})
    if cameras is not None:
        listed = _chosen_cameras(_camera_entries(cameras, Path()), listed, document)
    if listed := _with_values(listed, per_camera or {}):
        values["cameras"] = listed
    if preset := str(values.get("preset", "")).strip().lower():
        if preset not in presets():
            raise InputError(f"unknown preset {preset!r}; {suggestion(preset, presets())}")
        values = merge(read_yaml(presets()[preset]).values, values)
        if base:  # the earlier preset's way of linking gives way to this one's
            replaced = read_yaml(presets()[base["preset"]]).values.get("link", {})
            base = {**base, "link": {key: value for key, value in base["link"].items() if key not in replaced}}
    if base and "cameras" in values:  # a run may have used only some of a site's cameras
        values["cameras"] = {name: own for name, own in values["cameras"].items() if name in base["cameras"]}
    settings = validate(Settings, merge(base or {}, values), document)
    known = [*settings.cameras, *site.get("cameras", {})]
    for index, route in enumerate(settings.routes or []) if "routes" in values else ():
        place = document.place(("routes", index)) if document else ""
        if route.seconds and route.seconds[0] > settings.link.tmax and "tmax" not in settings.link.model_fields_set:
            raise InputError(f"{place}this route takes longer than Tmax, {settings.link.tmax:g} s: raise link.tmax")
        for name in {route.origin, route.to}.difference(known):
            raise InputError(f"{place}a route names the unknown camera {name!r}; {suggestion(name, known)}")
    return settings


def merge(under: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    """Nested settings laid over others. None means "not given"."""
    merged = dict(under)
    for key, value in over.items():
        if isinstance(value, Mapping) and isinstance(merged.get(key), Mapping):
            merged[key] = merge(merged[key], value)
        elif value is not None or key not in merged:
            merged[key] = value
    return merged


def site_values(document: Document) -> dict[str, Any]:
    """The site file's values, with its paths taken from its own folder."""
    folder = document.path.parent
    try:
        values = _anchored(document.values, folder)
    except InputError as error:
        raise InputError(f"{document.place(('cameras',))}{error}") from None
    for section, key in (("detect", "model"), ("reid", "encoder")):
        model = values[section].get(key) if isinstance(values.get(section), dict) else None
        if isinstance(model, str) and (folder / model).is_file():
            values[section][key] = str((folder / model).absolute())
    return values


def _anchored(values: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """Settings with their keys spelled right, and their cameras by name, with absolute paths."""
    spelled = with_known_keys(Settings, values)
    return spelled | {"cameras": _camera_entries(spelled["cameras"], folder)} if "cameras" in spelled else spelled


def _camera_entries(cameras: Cameras, folder: Path) -> dict[str, dict[str, Any]]:
    """{name: camera settings} from a path, a list or a mapping, whose items are paths, lists of them, or settings."""

    def anchored(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [anchored(item) for item in value]
        return _path(value, folder) if isinstance(value, str | os.PathLike) else value

    def entry(item: Any) -> dict[str, Any]:
        given = dict(item) if isinstance(item, Mapping) else {} if item is None else {"source": item}
        return given | {key: anchored(given[key]) for key in ("source", "detections", "tracks") if key in given}

    if isinstance(cameras, Mapping):
        return {str(name): entry(item) for name, item in cameras.items()}
    entries = [entry(item) for item in ([cameras] if isinstance(cameras, str | os.PathLike) else cameras)]
    names = camera_names([_naming_path(own) for own in entries])
    names = [str(own.pop("name", None) or name) for name, own in zip(names, entries, strict=True)]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"two cameras are called {repeated[0]!r}: give each its own name")
    return dict(zip(names, entries, strict=True))


def _path(typed: PathLike, folder: Path) -> Path:
    return (folder / os.path.expanduser(typed)).absolute()  # noqa: PTH111 (Path's raises on a name like ~copy.mp4)


def _naming_path(entry: Mapping[str, Any]) -> Path:
    path = entry.get("source") or entry.get("detections") or entry.get("tracks")
    path = path[0] if isinstance(path, list) else path
    if not isinstance(path, Path):
        raise InputError(f"the camera with the keys {', '.join(entry)} names no file: give it a `source`")
    in_sequence = path.parent.name in ("det", "gt") and (path.parent.parent / "seqinfo.ini").is_file()
    return path.parent.parent if in_sequence else path.parent if path.name == "img1" else path


def _chosen_cameras(given: dict[str, Any], listed: dict[str, Any], document: Document | None) -> dict[str, Any]:
    by_source = {str(entry["source"]): name for name, entry in listed.items() if "source" in entry}
    chosen = {}
    for name, entry in given.items():
        name = name if name in listed else by_source.get(str(entry.get("source")), name)
        chosen[name] = listed.get(name, {}) | entry
    # An entry without a file of its own can only have been meant for one of the given cameras.
    strangers = [name for name in chosen if name not in listed]
    for name, entry in listed.items():
        if strangers and name not in chosen and not entry.keys() & {"source", "detections", "tracks"}:
            place = document.place(("cameras", name)) if document else ""
            raise InputError(f"{place}no camera is called {name!r}; {suggestion(name, strangers)}")
    return chosen


def _needs_rate(entry: Mapping[str, Any]) -> bool:
    source = entry.get("source") or []
    paths = [path for path in (source if isinstance(source, list) else [source]) if isinstance(path, Path)]
    return not paths or lacks_timestamps(paths)


def _with_values(cameras: dict[str, Any], per_camera: Mapping[str, PerCamera]) -> dict[str, Any]:
    """Spread options such as --detections and --offset over the cameras."""
    cameras = dict(cameras)
    for key, given in per_camera.items():
        if given is None:
            continue
        is_file = key in ("detections", "tracks")
        if not isinstance(given, Mapping):
            given = list(given) if isinstance(given, list | tuple) else [given]
            if is_file and not cameras:
                cameras = _camera_entries([{key: path} for path in given], Path())
            stems = [Path(path).stem for path in given] if is_file else []
            names = stems if set(stems) == set(cameras) else list(cameras)
            if key == "fps" and len(given) == 1:  # it must not retime the videos beside a camera that needs it
                names = [name for name, entry in cameras.items() if _needs_rate(entry)] or names
                given *= len(names)
            if len(given) != len(names):
                raise InputError(f"{key}: got {len(given)} for {len(cameras)} cameras; give one per camera, in order")
            given = dict(zip(names, given, strict=True))
        adds_cameras = is_file and not cameras
        for name, value in given.items():
            if name not in cameras and not adds_cameras:
                raise InputError(f"{key}: no camera is called {name!r}; {suggestion(name, cameras)}")
            cameras[name] = cameras.get(name, {}) | {key: _path(value, Path()) if is_file else value}
    return cameras
