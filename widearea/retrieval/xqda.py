"""Cross-view quadratic discriminant analysis (Liao, Hu, Zhu and Li, 2015)."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np
import scipy.linalg

from widearea.errors import InputError

REGULARISER = 1e-3  # the authors' value, for unit vectors


def fit_xqda(embeddings: np.ndarray, people: Sequence[str], cameras: Sequence[str]) -> np.ndarray:
    """A projection after which the Euclidean distance is XQDA's, from the pairs that span two cameras."""
    embeddings = embeddings.astype(np.float64)
    everyone, all_pairs = _pair_scatter(embeddings, [0] * len(people))
    one_camera, camera_pairs = _pair_scatter(embeddings, cameras)
    one_person, person_pairs = _pair_scatter(embeddings, people)
    one_view, view_pairs = _pair_scatter(embeddings, list(zip(people, cameras, strict=True)))
    positives = person_pairs - view_pairs
    negatives = all_pairs - camera_pairs - positives
    if not positives or not negatives:
        raise InputError("XQDA needs several training people who appear in two cameras: use --metric cosine")
    within = (one_person - one_view) / positives + REGULARISER * np.eye(embeddings.shape[1])
    between = (everyone - one_camera - (one_person - one_view)) / negatives
    ratios, directions = scipy.linalg.eigh(between, within)
    useful = ratios > 1  # where two people differ more than two views of one
    if not useful.any():
        return directions[:, -1:]
    return directions[:, useful] * np.sqrt(1 - 1 / ratios[useful])


def _pair_scatter(embeddings: np.ndarray, groups: Sequence[Hashable]) -> tuple[np.ndarray, int]:
    """The sum of the differences' outer products over the pairs inside each group, and the number of those pairs."""
    members = defaultdict(list)
    for row, group in enumerate(groups):
        members[group].append(row)
    parts = [embeddings[rows] for rows in members.values()]
    weighted = np.concatenate([(part - part.mean(axis=0)) * np.sqrt(len(part)) for part in parts])
    return weighted.T @ weighted, sum(len(part) * (len(part) - 1) // 2 for part in parts)
