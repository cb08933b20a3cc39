"""MOT15, 16, 17 and 20: result files, their scores, and the paper's Table IV."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

from widearea.batching.jobs import DEFAULT_ENCODER, Row, Runner, first_last
from widearea.datasets.mot import read_seqinfo
from widearea.errors import InputError, suggestion
from widearea.evaluation.box_files import read_result
from widearea.evaluation.scoring import Scores, score_boxes, score_tracks
from widearea.evaluation.tables import TRACKING_COLUMNS, picked
from widearea.evaluation.truth import Truth, load_truth
from widearea.exporting.benchmark_files import write_mot
from widearea.pipeline.relink import linked_tracks
from widearea.video.sources import VIDEO_SUFFIXES

MEANS = ("HOTA", "MOTA", "IDF1")
NO_ENCODER = "no pictures"
COLUMNS = [*TRACKING_COLUMNS, "false_positives", "misses"]


@dataclass(frozen=True)
class MotSequence:
    folder: Path
    group: str  # the folder that it shares with others of its benchmark, such as MOT17 or train
    pictures: Path | None
    detections: Path | None  # None: use the detector

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def has_truth(self) -> bool:
        return (self.folder / "gt/gt.txt").is_file()

    @property
    def input(self) -> str:
        if self.detections is None:
            return "pictures"
        return f"{self.detections.name} + pictures" if self.pictures else self.detections.name

    def camera(self) -> dict[str, Any]:
        info = read_seqinfo(self.folder)
        return {"source": self.pictures or [], "detections": self.detections, "fps": info and info.fps}


def find_sequences(
    root: Path, names: Sequence[str] | None, pictures: Mapping[str, str | Path], detections: str | None
) -> list[MotSequence]:
    """The sequence that `root` is, or those up to two folders below it."""
    root = root.resolve()
    candidates = [root, *sorted(root.glob("*")), *sorted(root.glob("*/*"))]
    folders = [path for path in candidates if any((path / part).exists() for part in ("seqinfo.ini", "det", "img1"))]
    if not folders:
        raise InputError(f"{root} holds no MOTChallenge sequence: give a folder with <sequence>/img1 or <sequence>/det")
    known = [folder.name for folder in folders]
    for name in {*(names or []), *pictures}.difference(known):
        raise InputError(f"{root} has no sequence {name!r}; {suggestion(name, known)}")
    sequences = []
    for folder in folders:
        if not names or folder.name in names:
            footage = Path(pictures[folder.name]) if folder.name in pictures else _own_pictures(folder)
            boxes = folder / "det" / (detections or "det.txt") if detections or not footage else None
            sequences.append(MotSequence(folder, folder.parent.name, footage, boxes))
    return sequences


def run_motchallenge(
    runner: Runner, sequences: Sequence[MotSequence], encoders: Sequence[str], gaps: Sequence[float]
) -> None:
    finished: list[MotSequence] = []
    by_gap: dict[tuple[str, str, float], dict[str, Scores]] = {}
    for sequence in sequences:
        own_encoders = (encoders if sequence.has_truth and gaps else encoders[:1]) if sequence.pictures else []
        order = first_last(own_encoders or [DEFAULT_ENCODER])
        for encoder in order:
            job = f"{sequence.group}/{sequence.name}"
            with runner.attempt(f"{job} with {encoder}" if own_encoders else job):
                truth = load_truth(sequence.folder) if sequence.has_truth else None
                run = runner.run(job, encoder, cameras={sequence.name: sequence.camera()})
                if encoder == order[-1]:
                    write_mot(run.tracks, "track", runner.batch.folder / "tracks" / f"{job}.txt")
                    finished.append(sequence)
                if truth is None:
                    continue
                for gap in gaps:
                    row = by_gap.setdefault((sequence.group, encoder if own_encoders else NO_ENCODER, gap), {})
                    row[sequence.name] = score_tracks(linked_tracks(run, {"track_tmax": gap}), truth)
    for group in dict.fromkeys(sequence.group for sequence in finished):
        _add_scores(runner, group, [sequence for sequence in finished if sequence.group == group])
        for suffix, systems in (("", dict.fromkeys(encoders)), ("-no-pictures", [NO_ENCODER])):
            rows = [
                _table_iv_row(system, gap, by_gap[group, system, gap])
                for system in systems
                for gap in gaps
                if (group, system, gap) in by_gap
            ]
            title = f"Table IV, {group}{suffix and ' without pictures'}: MOTA by stage 2's longest gap, in seconds"
            runner.batch.add_table(f"table-iv-{group}{suffix}", title, rows)


def _own_pictures(folder: Path) -> Path | None:
    if any(folder.glob("img1/*")):
        return folder / "img1"
    videos = [path for path in folder.iterdir() if path.suffix.lower() in VIDEO_SUFFIXES]
    return videos[0] if len(videos) == 1 else None


def _add_scores(runner: Runner, group: str, sequences: list[MotSequence]) -> None:
    """Score the files as written, which is what TrackEval would be given."""
    batch, scored = runner.batch, {sequence.name: sequence for sequence in sequences if sequence.has_truth}
    if unscored := [sequence.name for sequence in sequences if not sequence.has_truth]:
        batch.notes.append(f"Not scored, for want of gt/gt.txt: {', '.join(unscored)}.")
    if not scored:
        return
    with runner.attempt(f"scoring {group}"):
        truths = {name: load_truth(sequence.folder).cameras[name] for name, sequence in scored.items()}
        found = {name: read_result(batch.folder / "tracks" / group / f"{name}.txt", None) for name in scored}
        scores = score_boxes(found, Truth(sequences[0].folder.parent, "mot", truths, is_network=False))
        batch.scores[group] = scores
        each = scores["cameras"]
        rows = [{"sequence": name, "input": scored[name].input} | picked(own, COLUMNS) for name, own in each.items()]
        rows.append({"sequence": "mean"} | {name: mean(own[name] for own in each.values()) for name in MEANS})
        batch.add_table(f"scores-{group}", group, [*rows, {"sequence": "combined"} | picked(scores, COLUMNS)])


def _table_iv_row(system: str, gap: float, scores: dict[str, Scores]) -> Row:
    means = {f"mean_{name}": mean(own[name] for own in scores.values()) for name in ("MOTA", "IDF1", "HOTA")}
    return {"encoder": system, "gap": float(gap)} | {name: own["MOTA"] for name, own in scores.items()} | means
