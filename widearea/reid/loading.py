"""From a name, a path or a user's function to an encoder."""

import os
import threading
import uuid
from collections.abc import Callable, Sequence

import numpy as np

from widearea.errors import InputError
from widearea.reid.encoder import Encoder
from widearea.reid.histogram import HistogramEncoder
from widearea.reid.pretrained import PretrainedEncoder
from widearea.weights.catalogue import locate
from widearea.weights.devices import resolve_device

EncoderFunction = Callable[[list[np.ndarray]], np.ndarray]
EncoderChoice = str | os.PathLike[str] | Encoder | EncoderFunction


class OwnEncoder:
    """A user's function from a list of BGR crops to one vector each. It gets one call at a time."""

    clip_length = 1

    def __init__(self, function: EncoderFunction) -> None:
        self.name = getattr(function, "__name__", type(function).__name__)
        self.fingerprint = str(
            getattr(function, "fingerprint", uuid.uuid4())
        )  # unknown code is never taken as unchanged
        self.emax = float(getattr(function, "emax", 0.7))
        self._function, self._lock = function, threading.Lock()

    def embed(self, clips: Sequence[Sequence[np.ndarray]]) -> np.ndarray:
        with self._lock:
            rows = [np.array(self._function(list(clip)), np.float32) for clip in clips]
        for own, clip in zip(rows, clips, strict=True):
            if own.ndim != 2 or len(own) != len(clip) or not np.isfinite(own).all():
                raise InputError(f"encoder {self.name} returned {own.shape}: return one row of finite numbers per crop")
        return np.stack([own.mean(axis=0) for own in rows])


def load_encoder(choice: EncoderChoice, device: str = "auto", precision: str = "float") -> Encoder:
    """`histogram`, a named model, a retail .xml, an OSNet .pth, a .safetensors from `train`, or the user's own."""
    if not isinstance(choice, str | os.PathLike):
        return choice if hasattr(choice, "embed") else OwnEncoder(choice)  # type: ignore[return-value]
    if os.fspath(choice).strip().lower() == HistogramEncoder.name:
        return HistogramEncoder()
    model, device = locate(os.fspath(choice)), resolve_device(device)
    if model.path.suffix.lower() == ".safetensors":
        from widearea.reid.recurrent.encoder import load_recurrent

        return load_recurrent(model.path, device)
    return PretrainedEncoder(model, device, precision)
