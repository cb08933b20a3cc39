"""A trained recurrent network as an encoder."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from widearea.errors import InputError
from widearea.files import sha256
from widearea.reid.encoder import Encoder, unit
from widearea.reid.loading import load_encoder
from widearea.reid.recurrent.inputs import network_input, testing_views
from widearea.reid.recurrent.network import RecurrentNetwork
from widearea.reid.recurrent.weights_file import WeightsSettings, load_weights


class RecurrentEncoder:
    """Embeds each clip under the paper's test augmentation, and averages the views."""

    def __init__(
        self,
        network: RecurrentNetwork,
        settings: WeightsSettings,
        backbone: Encoder | None,
        name: str = "the new network",
        fingerprint: str = "unsaved",
    ) -> None:
        self.name, self.fingerprint, self.emax = name, fingerprint, settings.emax
        self.clip_length = settings.architecture.clip_length
        self.trained_on = frozenset(settings.trained_on)
        self._network, self._architecture, self._backbone = network.eval(), settings.architecture, backbone

    def embed(self, clips: Sequence[Sequence[np.ndarray]]) -> np.ndarray:
        if not clips:
            return np.zeros((0, self._architecture.width), np.float32)
        views = [view for clip in clips for view in self._views(clip)]
        with torch.inference_mode():
            return self._network(views).unflatten(0, (len(clips), -1)).mean(1).cpu().numpy()

    def _views(self, clip: Sequence[np.ndarray]) -> list[np.ndarray]:
        if self._backbone:
            return [backbone_input(self._backbone.embed([[crop] for crop in clip]))]
        return testing_views(network_input(clip, self._architecture.flow), self._architecture.test_windows)


def backbone_input(embeddings: np.ndarray) -> np.ndarray:
    """Scale each frame's embedding so that its values are about 1 in size, whatever the backbone."""
    return (unit(embeddings) * np.sqrt(embeddings.shape[1])).astype(np.float32)


def load_backbone(name: str, device: str) -> Encoder:
    if name.strip().lower().endswith(".safetensors"):
        raise InputError(f"backbone {name} is itself a trained network: name an image encoder, such as retail-0287")
    return load_encoder(name, device)


def load_recurrent(path: Path, device: str) -> Encoder:
    """The encoder in a file that `widearea train` wrote."""
    network, settings = load_weights(path)
    name = settings.architecture.backbone
    backbone = load_backbone(name, device) if name else None
    if backbone and backbone.fingerprint != settings.backbone_fingerprint:
        raise InputError(f"{path} was trained on another copy of {name}: restore that copy, or train again")
    return RecurrentEncoder(network.to(device), settings, backbone, path.stem, sha256(path))
