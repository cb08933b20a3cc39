"""CMC and mean average precision, from scores of probes against a gallery."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from widearea.datasets.reid_tracks import Trial

RANKS = (1, 5, 10, 20)
CURVE_LENGTH = max(RANKS)


@dataclass(frozen=True)
class Accuracy:
    """Percentages, with one row for each probe or, after `mean_accuracy`, for each split."""

    cmc: np.ndarray  # rows x 20: whether the right person is among the first 1, 2, ... 20
    average_precision: np.ndarray


def measure(scores: np.ndarray, trial: Trial) -> Accuracy:
    """Judge probe x gallery scores, higher being more alike.

    A probe's own person in its own camera is ignored, a probe with no match elsewhere is skipped, and a tie counts
    against the right person.
    """
    people = np.array([track.person for track in trial.gallery], str)
    cameras = np.array([track.camera for track in trial.gallery], str)
    curves, precisions = [], []
    for probe, row in zip(trial.probe, scores, strict=True):
        same = people == probe.person
        counted = ~(same & (cameras == probe.camera))
        same, row = same[counted], row[counted]
        ranks = np.flatnonzero(same[np.lexsort((same, -row))]) + 1
        if len(ranks):
            curves.append(np.arange(1, CURVE_LENGTH + 1) >= ranks[0])
            precisions.append(np.mean(np.arange(1, len(ranks) + 1) / ranks))
    return Accuracy(100 * np.reshape(curves, (-1, CURVE_LENGTH)), 100 * np.array(precisions))


def mean_accuracy(splits: Sequence[Sequence[Accuracy]]) -> Accuracy:
    """One row per split: the mean over the probes of all its trials."""
    return Accuracy(
        np.array([np.concatenate([trial.cmc for trial in trials]).mean(axis=0) for trials in splits]),
        np.array([np.concatenate([trial.average_precision for trial in trials]).mean() for trials in splits]),
    )


@dataclass(frozen=True)
class Spread:
    mean: float
    deviation: float | None  # the sample standard deviation over splits, if there are several
    values: list[float]

    def __str__(self) -> str:
        return f"{self.mean:.1f}" + ("" if self.deviation is None else f" ± {self.deviation:.1f}")


@dataclass(frozen=True)
class Summary:
    name: str
    splits: list[int]
    measures: dict[str, Spread]  # rank-1, rank-5, rank-10, rank-20 and mAP
    cmc: list[float]

    def row(self) -> dict[str, str | int]:
        measures = {label: str(spread) for label, spread in self.measures.items()}
        return {"encoder": self.name, "splits": len(self.splits), **measures}


def summarise(name: str, by_split: dict[int, list[Accuracy]]) -> Summary:
    """The measures and their spread, from each numbered split's trials."""
    accuracy = mean_accuracy(list(by_split.values()))
    columns = {f"rank-{rank}": accuracy.cmc[:, rank - 1] for rank in RANKS} | {"mAP": accuracy.average_precision}
    measures = {
        label: Spread(float(values.mean()), float(values.std(ddof=1)) if len(values) > 1 else None, values.tolist())
        for label, values in columns.items()
    }
    return Summary(name, list(by_split), measures, accuracy.cmc.mean(axis=0).tolist())
