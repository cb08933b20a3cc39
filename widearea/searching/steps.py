"""The tube-search paper's five steps, as functions of unit embeddings."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from widearea.errors import InputError, suggestion
from widearea.reid.encoder import unit

STEPS = ("filter", "poses", "retrieval", "self-similarity", "tubes")
PHI = 0.4
DEPTH = 20
SHORTLIST = 100  # tracks, by pooled similarity, whose single images the last three steps look at
LEAST_VISIBLE = 0.8  # as a share of the query's most visible crop
LEAST_SHARP = 0.75  # as a share of the query's median sharpness
BELOW = 1e-3  # how far the first track without a retrieved image scores below the last with one


@dataclass(frozen=True)
class Steps:
    """Which steps are on. With none, the pooled query is compared with each pooled track."""

    on: frozenset[str] = frozenset()
    phi: float = PHI
    depth: int = DEPTH  # the paper's p: images retrieved for each key pose

    @classmethod
    def named(cls, names: str | Iterable[str], phi: float = PHI, depth: int = DEPTH) -> Self:
        words = {word for name in ([names] if isinstance(names, str) else names) for word in _words(name)}
        for word in words - {*STEPS, "all"}:
            raise InputError(f"--steps {word} is no step: {suggestion(word, [*STEPS, 'all'])}")
        if not 0 <= phi <= 1:
            raise InputError(f"--phi is {phi}: give 0 for one key pose, 1 for every frame, or a number between")
        if depth < 1:
            raise InputError(f"--depth is {depth}: give 1 or more")
        return cls(frozenset(STEPS if "all" in words else words), phi, depth)

    @property
    def rank_images(self) -> bool:
        return not self.on.isdisjoint(STEPS[2:])


@dataclass(frozen=True)
class SecondOpinion:
    """Another encoder's embeddings: of the key poses, and on demand of the gallery images in some places."""

    poses: np.ndarray
    images: Callable[[np.ndarray], np.ndarray]


def _words(text: str) -> list[str]:
    return text.lower().replace("_", "-").replace(",", " ").split()


def sharpness(crop: np.ndarray) -> float:
    """The spread of the Laplacian at one size for all crops, which blur and low resolution both reduce."""
    import cv2

    grey = cv2.resize(cv2.cvtColor(crop, cv2.COLOR_BGR2GRAY), (32, 64), interpolation=cv2.INTER_AREA)
    return float(cv2.Laplacian(grey, cv2.CV_32F).std())


def clear_frames(visible: np.ndarray, sharp: np.ndarray) -> np.ndarray:
    """The frames that are not occluded, cut off or blurred, by the query's own standard. Never none."""
    whole = np.flatnonzero(visible >= LEAST_VISIBLE * visible.max())
    return whole[sharp[whole] >= LEAST_SHARP * np.median(sharp[whole])]


def key_poses(vectors: np.ndarray, phi: float) -> np.ndarray:
    """Start from the most typical frame, and keep adding the frame least like those chosen.

    Stop once the largest cosine distance from a frame to its nearest key pose has shrunk by the share `phi`.
    """
    chosen = [int(np.argmax(vectors @ vectors.mean(axis=0)))]
    gaps = 1 - vectors @ vectors[chosen[0]]
    enough = (1 - phi) * gaps.max() + 1e-5
    while gaps[chosen[-1]] < gaps.max() > enough:
        chosen.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, 1 - vectors @ vectors[chosen[-1]])
    return np.array(chosen)


def minimised(vectors: np.ndarray, visible: np.ndarray, sharp: np.ndarray, steps: Steps) -> np.ndarray:
    """The places of the query's frames that the filter and the choice of key poses leave."""
    kept = clear_frames(visible, sharp) if "filter" in steps.on else np.arange(len(vectors))
    return kept[key_poses(vectors[kept], steps.phi)] if "poses" in steps.on else kept


def best_first(scores: np.ndarray, count: int) -> np.ndarray:
    """The places of the `count` highest scores, without sorting the others."""
    best = np.argpartition(-scores, count)[:count] if count < len(scores) else np.arange(len(scores))
    return best[np.lexsort((best, -scores[best]))]


def score_images(
    poses: np.ndarray,
    images: np.ndarray,
    owners: np.ndarray,
    steps: Steps,
    second: SecondOpinion | None = None,
) -> np.ndarray:
    """Each gallery image's best score over the key poses, or minus infinity if none retrieved it.

    `owners` has each image's track.
    """
    similarity = _asking(poses, steps) @ images.T
    retrieved = np.array([best_first(row, steps.depth) for row in similarity])
    scores = np.take_along_axis(similarity, retrieved, axis=1)
    if "self-similarity" in steps.on:
        judge = second or SecondOpinion(poses, images.__getitem__)
        distinct, places = np.unique(retrieved, return_inverse=True)
        vectors = unit(judge.images(distinct))[places]
        others = (vectors.sum(axis=1, keepdims=True) - vectors) / max(retrieved.shape[1] - 1, 1)
        company = (others + _asking(unit(judge.poses), steps)[:, None]) / 2
        scores = (scores + (vectors * company).sum(axis=2)) / 2
    if "tubes" in steps.on:
        alpha = 1 / (1 + np.argsort(np.argsort(-scores, axis=1, kind="stable"), axis=1))
        counts = np.bincount(owners[retrieved].ravel())
        scores = alpha * counts[owners[retrieved]] / counts.max()
    best = np.full(len(images), -np.inf)
    np.maximum.at(best, retrieved.ravel(), scores.ravel())
    return best


def _asking(poses: np.ndarray, steps: Steps) -> np.ndarray:
    """Without the retrieval step, the key poses ask as one."""
    return poses if "retrieval" in steps.on else unit(poses.mean(axis=0, keepdims=True))


def score_tracks(pooled: np.ndarray, image_scores: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """A track scores as its best image. Tracks without a retrieved image follow, in the order of `pooled`."""
    scores = np.full(len(pooled), -np.inf)
    np.maximum.at(scores, owners, image_scores)
    if (rest := np.isinf(scores)).any():
        scores[rest] = pooled[rest] - pooled[rest].max() + scores[~rest].min() - BELOW
    return scores
