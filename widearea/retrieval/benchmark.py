"""`eval_reid`: how well encoders re-identify people whom they were not trained on."""

import json
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from widearea.datasets.reid import load_reid_set
from widearea.datasets.reid_tracks import LabelledTrack, ReidSet, Split, Trial
from widearea.errors import InputError, suggestion
from widearea.evaluation.tables import Table
from widearea.files import write_atomically
from widearea.plots import save_line_plot
from widearea.reid.encoder import Encoder
from widearea.reid.loading import EncoderChoice, load_encoder
from widearea.retrieval.ranking_metrics import Accuracy, Summary, measure, summarise
from widearea.retrieval.search_steps import methods, step_summaries
from widearea.retrieval.track_scores import METRICS, embed_tracks, score_trials
from widearea.settings import Reid

DEFAULT_ENCODER = Reid().encoder
SPLIT_PLACEHOLDER = "{split}"


@dataclass(frozen=True)
class ReidReport:
    title: str
    results: list[Summary]

    def table(self) -> Table:
        return Table("reid", self.title, [summary.row() for summary in self.results])

    def json(self) -> str:
        return json.dumps(asdict(self))

    def write(self, folder: Path) -> None:
        """Save reid.json, reid.md and the CMC plot, cmc.png."""
        folder.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / "reid.json", self.json())
        write_atomically(folder / "reid.md", self.table().markdown() + "\n")
        curves = [(summary.name, summary.cmc) for summary in self.results]
        save_line_plot(folder / "cmc.png", curves, self.title, "rank", "probes matched (%)")


def eval_reid(
    data: str | Path,
    encoders: EncoderChoice | Sequence[EncoderChoice] = DEFAULT_ENCODER,
    *,
    splits: Sequence[int] = (),
    split_files: str | Path | None = None,
    metric: str = "cosine",
    clip_length: int | None = None,
    probe_frames: int | None = None,
    gallery_frames: int | None = None,
    device: str = "auto",
    steps: bool = False,
    phis: Sequence[float] = (),
    second_encoder: EncoderChoice | None = None,
) -> ReidReport:
    """CMC and mAP of each encoder on a data set's test people, with their spread over the splits.

    An encoder from `train` is scored only on splits whose test people it never saw. `{split}` in a file's name stands
    for the split's number. `probe_frames` keeps a probe's first frames, and `gallery_frames` a gallery track's last.
    `steps` scores tube search instead: after each of its steps, and with all of them at each of `phis`.
    """
    if metric not in METRICS:
        raise InputError(f"metric is {metric!r}: {suggestion(metric, METRICS)}")
    lengths = {"clip_length": clip_length, "probe_frames": probe_frames, "gallery_frames": gallery_frames}
    for key, length in lengths.items():
        if length is not None and length < 1:
            raise InputError(f"{key} is {length}: give 1 or more")
    compared = methods(steps, phis, second_encoder is not None, metric)
    data_set = load_reid_set(Path(data), Path(split_files) if split_files else None)
    chosen = testable_splits(data_set, splits)
    second_plan = encoders_for_splits(second_encoder, chosen, device, every_split=True)[1] if second_encoder else []
    results = []
    for choice in encoders if isinstance(encoders, Sequence) and not isinstance(encoders, str) else [encoders]:
        name, plan = encoders_for_splits(choice, chosen, device, every_split=bool(splits))
        plan = [(own, [_shortened(split, probe_frames, gallery_frames) for split in fair]) for own, fair in plan]
        if compared:
            results += step_summaries(name, plan, clip_length, compared, second_plan)
            continue
        by_split: dict[int, list[Accuracy]] = {}
        for encoder, unseen in plan:
            needed = [track for split in unseen for track in split.test + (split.train if metric == "xqda" else [])]
            embeddings = embed_tracks(encoder, needed, clip_length)
            for split in unseen:
                by_split[split.number] = list(map(measure, score_trials(split, embeddings, metric), split.trials))
        results.append(summarise(name, by_split))
    kind = "official splits" if data_set.official else "random halves"
    return ReidReport(f"{data_set.folder.resolve().name} ({data_set.layout}), {kind}, {metric}", results)


def testable_splits(data_set: ReidSet, numbers: Sequence[int] = ()) -> list[Split]:
    """The numbered splits, or all, without the trials in which no probe has a match to find."""
    splits = [data_set.split(number) for number in dict.fromkeys(numbers)] or data_set.splits
    splits = [replace(split, trials=list(filter(_has_a_match, split.trials))) for split in splits]
    if not any(len({track.person for track in split.test}) > 1 for split in splits):
        raise InputError(
            f"{data_set.folder} has too few test people who are in both its first camera and another: the layout is"
            " <camera>/<person>/<frame>.jpg, with one name for a person in every camera"
        )
    return [split for split in splits if split.trials]


def encoders_for_splits(
    choice: EncoderChoice, splits: Sequence[Split], device: str, every_split: bool = False
) -> tuple[str, list[tuple[Encoder, list[Split]]]]:
    """A name for the choice, and each encoder that it stands for with the splits that are a fair test of it."""
    pattern = os.fspath(choice) if isinstance(choice, str | os.PathLike) else ""
    if SPLIT_PLACEHOLDER not in pattern:
        encoder = load_encoder(choice, device)
        return encoder.name, [(encoder, _unseen(encoder, splits, every_split))]
    plan = []
    for split in splits:
        path = Path(pattern.replace(SPLIT_PLACEHOLDER, str(split.number))).expanduser()
        if every_split or path.exists():
            encoder = load_encoder(path, device)
            plan.append((encoder, _unseen(encoder, [split], every_split)))
    if not plan:
        raise InputError(f"{pattern} fits no file: write one for each split with `widearea train --split N --out FILE`")
    return Path(pattern).stem, plan


def _unseen(encoder: Encoder, splits: Sequence[Split], every_split: bool) -> list[Split]:
    seen: frozenset[str] = getattr(encoder, "trained_on", frozenset())
    fair = [split for split in splits if not seen or seen.isdisjoint(track.fingerprint() for track in split.test)]
    if not fair or (every_split and len(fair) < len(splits)):
        numbers = ", ".join(str(split.number) for split in splits if split not in fair)
        raise InputError(
            f"encoder {encoder.name} was trained on test people of split {numbers}: train it with --split N and"
            " score that split, or score another data set"
        )
    return fair


def _has_a_match(trial: Trial) -> bool:
    return not {track.person for track in trial.probe}.isdisjoint(track.person for track in trial.gallery)


def _shortened(split: Split, probe_frames: int | None, gallery_frames: int | None) -> Split:
    def cut(tracks: list[LabelledTrack], positions: slice) -> list[LabelledTrack]:
        return [replace(track, frames=track.frames[positions]) for track in tracks]

    trials = [
        Trial(
            cut(trial.probe, slice(probe_frames)) if probe_frames else trial.probe,
            cut(trial.gallery, slice(-gallery_frames, None)) if gallery_frames else trial.gallery,
        )
        for trial in split.trials
    ]
    return replace(split, trials=trials)
