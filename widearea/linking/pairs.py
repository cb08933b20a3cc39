"""Listing pairs and summing groups without any N x N matrix."""

import numpy as np
from scipy.sparse import csr_array

from widearea.reid.encoder import distance

BLOCK = 8192


def ranges(low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every (i, j) with low[i] <= j < high[i]."""
    counts = np.maximum(high - low, 0)
    rows = np.repeat(np.arange(len(low)), counts)
    return rows, np.arange(len(rows)) - np.repeat(np.cumsum(counts) - counts - low, counts)


def coexisting(start: np.ndarray, end: np.ndarray, most: int = 8) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of intervals that overlap, at most `most` for each. `start` is sorted."""
    following = np.arange(len(start)) + 1
    return ranges(following, np.minimum(np.searchsorted(start, end, "right"), following + most))


def renumbered(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The labels as numbers from 0 in order of first appearance, and the place where each first appears."""
    _, first, inverse = np.unique(labels, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[inverse], np.sort(first)


def group_sums(groups: np.ndarray, weights: np.ndarray, vectors: np.ndarray, count: int) -> np.ndarray:
    """The weighted sum of the vectors in each of `count` groups."""
    members = weights.astype(vectors.dtype), (groups, np.arange(len(groups)))
    return csr_array(members, shape=(count, len(groups))) @ vectors


def pair_distances(vectors: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """E between the unit vectors of each pair."""
    blocks = [slice(at, at + BLOCK) for at in range(0, max(len(first), 1), BLOCK)]
    return distance(np.concatenate([np.einsum("ij,ij->i", vectors[first[b]], vectors[second[b]]) for b in blocks]))
