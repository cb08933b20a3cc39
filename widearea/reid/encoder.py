"""What the pipeline asks of an encoder, and the arithmetic on embeddings that everyone shares."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np


class Encoder(Protocol):
    """Turns clips of one person into embeddings. `embed` is called from several threads at once."""

    name: str
    fingerprint: str  # changes whenever the embeddings would
    clip_length: int  # consecutive frames wanted per clip; 1 for an image model
    emax: float  # the gate to use when there is too little footage to choose one

    def embed(self, clips: Sequence[Sequence[np.ndarray]]) -> np.ndarray:
        """One raw float32 row per clip. A clip is one or more BGR uint8 crops of any size, in time order."""
        ...


def unit(vectors: np.ndarray) -> np.ndarray:
    """Scale each row to length 1. Rows of zeros, which stand for "no appearance", stay zero."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def distance(similarity: np.ndarray) -> np.ndarray:
    """The Euclidean distance E between unit vectors with this cosine."""
    return np.sqrt(np.maximum(2 - 2 * similarity, 0))
