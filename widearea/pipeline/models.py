"""The detector and the encoder of a run."""

from functools import cached_property
from typing import Any

from widearea.detection.detector import Detector, DetectorFunction, OwnDetector, load_detector
from widearea.files import digest
from widearea.reid.encoder import Encoder
from widearea.reid.loading import EncoderChoice, load_encoder
from widearea.settings import Settings
from widearea.weights.devices import default_workers, resolve_device


class Models:
    """Each model loads on first use. Pickling keeps only the choices, so another machine loads its own."""

    def __init__(
        self, settings: Settings, detector: DetectorFunction | None = None, encoder: EncoderChoice | None = None
    ) -> None:
        self.settings, self.own_detector, self.own_encoder = settings, detector, encoder
        self.workers = settings.workers or default_workers()

    def __reduce__(self) -> tuple[Any, ...]:
        return Models, (self.settings, self.own_detector, self.own_encoder)

    @cached_property
    def device(self) -> str:
        return resolve_device(self.settings.device)

    @cached_property
    def detector(self) -> Detector:
        if self.own_detector is not None:
            return OwnDetector(self.own_detector)
        return load_detector(self.settings.detect, self.device)

    @cached_property
    def encoder(self) -> Encoder:
        choice = self.settings.reid.encoder if self.own_encoder is None else self.own_encoder
        return load_encoder(choice, self.device, self.settings.reid.precision)

    @property
    def encoder_key(self) -> str:
        """Names the encoder's embeddings in a run folder."""
        return digest(self.encoder.fingerprint, self.device, self.settings.reid.precision)

    def unload(self) -> None:
        for name in ("detector", "encoder"):
            vars(self).pop(name, None)
