"""Scoring probe tracks against gallery tracks by their pooled embeddings."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy.spatial.distance import cdist

from widearea.datasets.reid_tracks import LabelledTrack, Split
from widearea.reid.encoder import Encoder, unit
from widearea.retrieval.xqda import fit_xqda
from widearea.terminal import progress
from widearea.weights.devices import default_workers

METRICS = ("cosine", "euclidean", "xqda")
FRAMES_PER_CALL = 64
Embeddings = dict[LabelledTrack, np.ndarray]  # one raw row per clip


def embed_tracks(encoder: Encoder, tracks: Iterable[LabelledTrack], clip_length: int | None = None) -> Embeddings:
    """Embed each track as consecutive clips, by default of the length that the encoder has in the pipeline."""
    longest = clip_length or encoder.clip_length
    clips_per_call = max(FRAMES_PER_CALL // longest, 1)
    distinct = list(dict.fromkeys(tracks))

    def embed(track: LabelledTrack) -> np.ndarray:
        crops = track.read()
        cuts = np.array_split(range(len(crops)), -(-len(crops) // longest))
        clips = [[crops[position] for position in cut] for cut in cuts]
        rows = [encoder.embed(clips[first : first + clips_per_call]) for first in range(0, len(clips), clips_per_call)]
        advance(len(crops))
        return np.concatenate(rows)

    total = sum(len(track.frames) for track in distinct)
    with progress(f"Embedding with {encoder.name}", total) as advance, ThreadPoolExecutor(default_workers()) as pool:
        return dict(zip(distinct, pool.map(embed, distinct), strict=True))


def pooled(embeddings: Embeddings, tracks: Sequence[LabelledTrack]) -> np.ndarray:
    """One unit vector per track, in which its clips weigh the same."""
    return unit(np.array([unit(embeddings[track]).mean(axis=0) for track in tracks]))


def score_trials(split: Split, embeddings: Embeddings, metric: str = "cosine") -> list[np.ndarray]:
    """For each trial, probe x gallery scores, higher being more alike. Only XQDA needs the training tracks embedded."""
    if metric == "xqda":
        people, cameras = [track.person for track in split.train], [track.camera for track in split.train]
        projection = fit_xqda(pooled(embeddings, split.train), people, cameras)

    def vectors(tracks: Sequence[LabelledTrack]) -> np.ndarray:
        if metric == "euclidean":
            return np.array([embeddings[track].mean(axis=0) for track in tracks])
        return pooled(embeddings, tracks) @ projection if metric == "xqda" else pooled(embeddings, tracks)

    return [-cdist(vectors(trial.probe), vectors(trial.gallery)) for trial in split.trials]
