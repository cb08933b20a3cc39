"""From a model's name or path to its file: the user's own, then the download cache, then the model's maker."""

import hashlib
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from widearea.errors import InputError, suggestion
from widearea.files import cache_folder, sha256, write_atomically
from widearea.weights.download import download
from widearea.weights.named import NAMED_MODELS, NamedModel, named_model

SUFFIXES = (".pt", ".pth", ".xml", ".safetensors")


@dataclass(frozen=True)
class ModelFile:
    name: str  # the short name of a named model, or else the file's stem
    path: Path
    sha256: str  # of the file; for an OpenVINO graph, of the .xml's and the .bin's hex digests joined


@dataclass(frozen=True)
class ModelStatus:
    name: str
    role: str
    licence: str
    path: Path | None  # None until the model is on this machine


def locate(name_or_path: str) -> ModelFile:
    """Find a model, and download it if it is a named one that is not here yet. A path never causes a download."""
    word = str(name_or_path).strip()
    path = Path(word).expanduser()
    if path.is_file() and path.suffix.lower() in SUFFIXES:
        return _describe(path)
    if model := named_model(word):
        return _describe(_present(model) or _fetch(model))
    if path.exists():
        raise InputError(f"{word} is not a model: give a model's name, or a file that ends in {', '.join(SUFFIXES)}")
    if path.name != word:
        raise InputError(f"{word}: no such model file; check the path, or give a name from `widearea models`")
    if own := _in_users_folder([word, *(word + suffix for suffix in SUFFIXES)]):
        return _describe(own)
    raise InputError(f"{word!r} is neither a model file nor a model's name: {suggestion(word, NAMED_MODELS)}")


def models(fetch: str | Sequence[str] = ()) -> list[ModelStatus]:
    """List the named models and where they are on this machine, after fetching those that `fetch` names."""
    for name in [fetch] if isinstance(fetch, str) else fetch:
        locate(name)
    return [ModelStatus(model.name, model.role, model.licence, _present(model)) for model in NAMED_MODELS.values()]


def download_folder() -> Path:
    return cache_folder() / "models"


def _describe(path: Path) -> ModelFile:
    parts = [path, path.with_suffix(".bin")] if path.suffix.lower() == ".xml" else [path]
    for part in parts:
        if not part.is_file() or not part.stat().st_size:
            raise InputError(f"{part} is missing or empty: copy the whole model again")
    hashes = [sha256(part) for part in parts]
    checksum = hashes[0] if len(hashes) == 1 else hashlib.sha256("".join(hashes).encode()).hexdigest()
    model = named_model(path.name)
    return ModelFile(model.name if model else path.stem, path.absolute(), checksum)


def _in_users_folder(file_names: Sequence[str]) -> Path | None:
    setting = os.environ.get("WIDEAREA_MODELS")
    if not setting:
        return None
    folder = Path(setting).expanduser()
    if not folder.is_dir():
        raise InputError(f"WIDEAREA_MODELS is {setting}, which is not a folder: correct it or unset it")
    paths = (folder / name for name in file_names)
    return next((path for path in paths if path.suffix.lower() in SUFFIXES and path.is_file()), None)


def _present(model: NamedModel) -> Path | None:
    """The user's own copy, which is taken as it is, or else a download that is still intact."""
    if own := _in_users_folder(model.file_names):
        return own
    paths = [download_folder() / file for file in model.files]
    return paths[0] if all(map(_intact, paths)) else None


def _receipt(path: Path) -> Path:
    """Holds the checksum that a download matched, so that it can be checked again offline."""
    return path.with_name(f"{path.name}.sha256")


def _intact(path: Path) -> bool:
    return path.is_file() and _receipt(path).is_file() and _receipt(path).read_bytes() == sha256(path).encode()


def _fetch(model: NamedModel) -> Path:
    for file, source in model.files.items():
        path = download_folder() / file
        if _intact(path):
            continue
        state = f"is damaged in {path}" if path.exists() else "is not on this machine"
        path.parent.mkdir(parents=True, exist_ok=True)
        if sys.stderr.isatty():
            print(f"Downloading {source.url}", file=sys.stderr)
        try:
            checksum = download(source, path)
        except (OSError, ValueError) as error:
            addresses = " and ".join(source.url for source in model.files.values())
            raise InputError(
                f"model {model.name} {state}, and its download failed ({_reason(error)}): run `widearea models "
                f"{model.name}` when online, or save {addresses} in a folder and set WIDEAREA_MODELS to it"
            ) from error
        write_atomically(_receipt(path), checksum)
    return download_folder() / model.file_names[0]


def _reason(error: Exception) -> str:
    import requests

    return "no connection" if isinstance(error, requests.ConnectionError | requests.Timeout) else str(error)
