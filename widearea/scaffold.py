"""`widearea.init`: a site file that explains itself, written from the settings' own descriptions."""

import re
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

import yaml
from pydantic import BaseModel

from widearea.errors import InputError
from widearea.files import write_atomically
from widearea.pipeline.inputs import check_camera
from widearea.settings import Camera, Route, Settings
from widearea.sitefile import Cameras, PathLike, PerCamera, presets, resolve
from widearea.video.footage import read_headers
from widearea.video.frame import jpeg
from widearea.video.grid import with_grid

COMMENT_COLUMN = 32
HEADER = """\
## A site file for `widearea run --config FILE`. Paths start from this file's folder, and flags win over it.
## A line that starts with one # shows a default: remove the # and the space after it to change that setting.
## The presets are {presets}.
## Read pixels off the gridded stills. This ignores one triangle:  ignore: [[[0, 0], [200, 0], [0, 100]]]
"""


@dataclass(frozen=True)
class SiteFile:
    path: Path
    stills: dict[str, Path]  # by camera


def init(cameras: Cameras, out: PathLike = "site.yaml", *, fps: PerCamera = None, overwrite: bool = False) -> SiteFile:
    """Write the site file `out` for these cameras, and beside it a folder of their stills with a pixel grid."""
    path = Path(out).expanduser()
    if path.suffix.lower() not in (".yaml", ".yml") or path.is_dir():
        raise InputError(f"{path} is not a name for a site file: give --out a file that ends in .yaml")
    chosen = resolve(cameras=cameras, per_camera={"fps": fps}).cameras
    if not chosen:
        raise InputError("no cameras: give at least one")
    filmed = [own for own in (check_camera(name, camera) for name, camera in chosen.items()) if own.files]
    folder = path.with_name(f"{path.stem}-stills")
    stills = {own.name: folder / f"{_file_stem(own.name)}.jpg" for own in filmed}
    if not overwrite and (taken := [file for file in [path, *stills.values()] if file.exists()]):
        raise InputError(f"{taken[0]} exists already: choose another --out, or add --overwrite")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for own in filmed:
        first = next(read_headers(own.files, own.fps)).frame
        write_atomically(stills[own.name], jpeg(with_grid(first.picture)))
    write_atomically(path, site_text(chosen, path.absolute().parent))
    return SiteFile(path, stills)


def site_text(cameras: Mapping[str, Camera], folder: Path) -> str:
    """Only the cameras are in force. Defaults stay commented out, or they would override a preset."""
    lines = [HEADER.format(presets=", ".join(presets()))]
    for name, field in Settings.model_fields.items():
        if name == "cameras":
            lines += ["", _described("cameras:", field.description)]
            for camera, settings in cameras.items():
                given = {key: _near(getattr(settings, key), folder) for key in settings.model_fields_set}
                lines += [f"  {_yaml(camera)}:", *(f"    {line}" for line in _fields(Camera, given))]
        elif name == "routes":
            names = list(cameras)
            first, *rest = _fields(Route, {"origin": names[0], "to": names[-1]})
            lines += ["", _described("# routes:", field.description), f"#   - {first}"]
            lines += [f"#     {line.removeprefix('# ')}" for line in rest]
        elif isinstance(field.default, BaseModel):
            lines += ["", _described(f"{name}:", field.description)]
            lines += [f"  {line}" for line in _fields(type(field.default), {})]
        else:
            lines.append(_described(f"# {field.alias or name}: {_yaml(field.default)}", field.description))
    return "\n".join(map(_aligned, lines)) + "\n"


def _file_stem(camera: str) -> str:
    return re.sub(r"[^\w. -]", lambda found: quote(found[0], safe=""), camera)


def _fields(model: type[BaseModel], given: Mapping[str, Any]) -> Iterator[str]:
    for name, field in model.model_fields.items():
        setting = f"{field.alias or name}: {_yaml(given.get(name, field.default))}"
        yield _described(setting if name in given else f"# {setting}", field.description)


def _described(setting: str, description: str | None) -> str:
    return f"{setting}\t# {description}"


def _aligned(line: str) -> str:
    setting, _, comment = line.partition("\t")
    return f"{setting:<{COMMENT_COLUMN - 2}}  {comment}" if comment else setting


def _near(value: Any, folder: Path) -> Any:
    """Paths inside the site file's folder become relative, so that the folder can be moved as a whole."""
    if isinstance(value, list):
        items = [_near(item, folder) for item in value]
        return items[0] if len(items) == 1 and isinstance(items[0], Path) else items
    return value.relative_to(folder) if isinstance(value, Path) and value.is_relative_to(folder) else value


def _yaml(value: Any) -> str:
    """A value on one line."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_yaml, value))}]"
    if value is None or isinstance(value, bool):
        return {None: "", True: "true", False: "false"}[value]
    text = str(value)
    if re.fullmatch(r"-?[\w./][\w./-]*", text) and text.lower() != "null":
        return text
    return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=sys.maxsize).strip()
