"""The detector and the encoder of a run."""

from concurrent.futures import Executor
from functools import cached_property
from typing import Any

import numpy as np

from widearea.detection.detector import Detector, DetectorFunction, OwnDetector, load_detector
from widearea.files import digest
from widearea.reid.encoder import Encoder
from widearea.reid.loading import EncoderChoice, load_encoder
from widearea.settings import Settings
from widearea.video.frame import Size
from widearea.weights.devices import default_workers, resolve_device


class Models:
    """Each model loads on first use. Pickling keeps only the choices, so another machine loads its own."""

    def __init__(
        self, settings: Settings, detector: DetectorFunction | None = None, encoder: EncoderChoice | None = None
    ) -> None:
        self.settings, self.own_detector, self.own_encoder = settings, detector, encoder
        self._warm = False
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

    def warm_up(self, pool: Executor, sizes: list[Size]) -> None:
        """Have the networks compiled in the background, once, for pictures of these sizes."""
        if self._warm:
            return
        self._warm = True
        for width, height in sizes if self.detector.adaptive else ():
            pool.submit(self.detector.start(), np.zeros((height, width, 3), np.uint8), 0.0)
        if self.own_encoder is None:
            pool.submit(self.encoder.embed, [[np.zeros((8, 4, 3), np.uint8)]])
