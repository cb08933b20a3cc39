"""CMC and mAP of tube search after each of its steps, and against phi."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from widearea.datasets.reid_tracks import LabelledTrack, Split, Trial
from widearea.errors import InputError
from widearea.reid.encoder import Encoder, unit
from widearea.retrieval.ranking_metrics import Accuracy, Summary, measure, summarise
from widearea.retrieval.track_scores import Embeddings, embed_tracks, pooled
from widearea.searching.steps import (
    SHORTLIST,
    STEPS,
    SecondOpinion,
    Steps,
    best_first,
    minimised,
    score_images,
    score_tracks,
    sharpness,
)

PHIS = (0.0, 0.2, 0.4, 0.6, 0.8, 1.0)


def methods(wanted: bool, phis: Sequence[float], has_second: bool, metric: str) -> dict[str, Steps]:
    """Plain pooling, each step added in turn, and all steps at each phi; or none, if the steps are not `wanted`."""
    if not wanted:
        if phis or has_second:
            raise InputError("--phi and --second-encoder belong to tube search: add --steps")
        return {}
    if metric != "cosine":
        raise InputError(f"tube search compares by cosine: leave out --steps or --metric {metric}")
    added = {f"+ {step}": Steps.named(STEPS[:count]) for count, step in enumerate(STEPS, 1)}
    return {"pooled": Steps()} | added | {f"all steps, phi {phi:g}": Steps.named(STEPS, phi) for phi in phis or PHIS}


def step_summaries(
    name: str,
    plan: Sequence[tuple[Encoder, list[Split]]],
    clip_length: int | None,
    chosen: dict[str, Steps],
    second_plan: Sequence[tuple[Encoder, list[Split]]],
) -> list[Summary]:
    """One summary per method. `second_plan` has the encoders that measure self-similarity, if others do."""
    seconds = {split.number: encoder for encoder, splits in second_plan for split in splits}
    accuracies: dict[str, dict[int, list[Accuracy]]] = defaultdict(dict)
    for encoder, splits in plan:
        embeddings = embed_tracks(encoder, [track for split in splits for track in split.test], clip_length)
        probes = {probe for split in splits for trial in split.trials for probe in trial.probe}
        sharp = {probe: _clip_sharpness(probe, len(embeddings[probe])) for probe in probes}
        again: dict[Encoder, Embeddings] = defaultdict(dict)
        for split in splits:
            if second := seconds.get(split.number):
                new = [track for track in split.test if track not in again[second]]
                again[second] |= embed_tracks(second, new, clip_length or encoder.clip_length)
            for label, steps in chosen.items():
                accuracies[label][split.number] = [
                    measure(trial_scores(trial, embeddings, sharp, steps, again[second] if second else None), trial)
                    for trial in split.trials
                ]
    return [summarise(f"{name}: {label}", by_split) for label, by_split in accuracies.items()]


def trial_scores(
    trial: Trial,
    embeddings: Embeddings,
    sharp: dict[LabelledTrack, np.ndarray],
    steps: Steps,
    second: Embeddings | None = None,
) -> np.ndarray:
    """Probe x gallery scores. A data set says nothing of occlusion, so the filter sees blur only."""
    tracks = pooled(embeddings, trial.gallery)
    clips = [unit(embeddings[track]) for track in trial.gallery]
    rows = []
    for probe in trial.probe:
        kept = minimised(unit(embeddings[probe]), np.ones(len(sharp[probe])), sharp[probe], steps)
        poses = unit(embeddings[probe][kept])
        scores = tracks @ unit(poses.mean(axis=0))
        if steps.rank_images:
            # The probe's own camera's tracks of that person are not scored, so they must not take part either.
            scores[[(own.person, own.camera) == (probe.person, probe.camera) for own in trial.gallery]] = -2
            listed = [place for place in best_first(scores, SHORTLIST) if scores[place] > -2]
            images = np.concatenate([clips[place] for place in listed])
            owners = np.repeat(listed, [len(clips[place]) for place in listed])
            opinion = None
            if second:
                again = np.concatenate([second[trial.gallery[place]] for place in listed])
                opinion = SecondOpinion(second[probe][kept], again.__getitem__)
            scores = score_tracks(scores, score_images(poses, images, owners, steps, opinion), owners)
        rows.append(scores)
    return np.array(rows)


def _clip_sharpness(track: LabelledTrack, clips: int) -> np.ndarray:
    return np.array([part.mean() for part in np.array_split([sharpness(crop) for crop in track.read()], clips)])
