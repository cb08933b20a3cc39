"""A trained network on disk: safetensors, with everything needed to use it in the file's metadata."""

from pathlib import Path

import safetensors.torch
from pydantic import BaseModel, Field, JsonValue, ValidationError
from safetensors import SafetensorError, safe_open

from widearea.errors import InputError
from widearea.files import write_atomically
from widearea.reid.recurrent.architecture import Architecture
from widearea.reid.recurrent.network import RecurrentNetwork

FORMAT_VERSION = "1"
VERSION_KEY, SETTINGS_KEY = "widearea.format_version", "widearea.settings"


class WeightsSettings(BaseModel):
    architecture: Architecture
    emax: float = Field(ge=0, le=2)  # between unit vectors
    backbone_fingerprint: str | None = None
    recipe: dict[str, JsonValue] = {}  # for the record
    trained_on: list[str] = []  # the training tracks' fingerprints, which keep those people out of tests


def save_weights(path: Path, network: RecurrentNetwork, settings: WeightsSettings) -> None:
    tensors = {name: tensor.detach().cpu().clone() for name, tensor in network.state_dict().items()}
    metadata = {VERSION_KEY: FORMAT_VERSION, SETTINGS_KEY: settings.model_dump_json()}
    write_atomically(path, safetensors.torch.save(tensors, metadata))


def load_weights(path: Path) -> tuple[RecurrentNetwork, WeightsSettings]:
    damaged = InputError(f"{path} is damaged: copy it again, or write it anew with `widearea train`")
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            if VERSION_KEY not in metadata:
                raise InputError(f"{path} holds another program's weights: give a file that `widearea train` wrote")
            if metadata[VERSION_KEY] != FORMAT_VERSION:
                raise InputError(
                    f"{path} has format version {metadata[VERSION_KEY]!r}, not {FORMAT_VERSION}: upgrade widearea"
                )
            settings = WeightsSettings.model_validate_json(metadata.get(SETTINGS_KEY, ""))
            network = RecurrentNetwork(settings.architecture)
            network.load_state_dict(safetensors.torch.load_file(path))
    except (SafetensorError, ValidationError, RuntimeError) as error:
        raise damaged from error
    if not all(tensor.isfinite().all() for tensor in network.parameters()):
        raise damaged
    return network, settings
