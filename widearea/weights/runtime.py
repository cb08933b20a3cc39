"""The forward pass of a network: the only step that differs between OpenVINO and torch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np


@dataclass(frozen=True)
class Canvas:
    """How pictures become a network's input: resized to `size`, then padded right and below to `padded`."""

    size: tuple[int, int]  # width, height
    padded: tuple[int, int]


PADDING_GREY = 114


class Runtime(Protocol):
    """Runs a network whose input is N x 3 x H x W, BGR from 0 to 255. It is called from several threads at once."""

    def __call__(self, pictures: Sequence[np.ndarray], canvas: Canvas) -> np.ndarray:
        """The network's float32 output, one row per BGR uint8 picture."""
        ...
