"""The people to train on, gathered from data sets and runs and read into memory."""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from widearea.datasets.reid import load_reid_set
from widearea.datasets.reid_tracks import LabelledTrack
from widearea.errors import InputError
from widearea.reid.encoder import Encoder
from widearea.reid.recurrent.encoder import backbone_input
from widearea.reid.recurrent.inputs import shrink
from widearea.retrieval.track_scores import embed_tracks
from widearea.store import MANIFEST
from widearea.terminal import progress
from widearea.training.batches import Views
from widearea.training.run_labels import confident_tracks
from widearea.weights.devices import default_workers

Person = list[LabelledTrack]


def gather_people(
    folders: Sequence[Path], split: int | None, split_files: Path | None, clip_length: int
) -> list[Person]:
    """Each folder's people, who differ from every other folder's even where their names are the same."""
    people: dict[tuple[Path, str], Person] = defaultdict(list)
    for folder in {folder.resolve(): folder for folder in folders}.values():
        if (folder / MANIFEST).is_file():
            if split is not None and all((other / MANIFEST).is_file() for other in folders):
                raise InputError(f"{folder} is a run, which has no splits: leave --split out")
            tracks = confident_tracks(folder, clip_length)
        else:
            data_set = load_reid_set(folder, split_files)
            tracks = data_set.tracks if split is None else data_set.split(split).train
        for track in tracks:
            people[folder, track.person].append(track)
    if len(people) < 2:
        raise InputError(
            f"{', '.join(map(str, folders))}: training needs two people or more, and found {len(people)}; the layout is"
            " <camera>/<person>/<frame>.jpg"
        )
    return list(people.values())


def read_people(people: Sequence[Person], backbone: Encoder | None) -> list[Views]:
    """Decode every image once, so that a damaged one stops training before it begins."""
    tracks = [track for person in people for track in person]
    if backbone:
        frames = {track: backbone_input(rows) for track, rows in embed_tracks(backbone, tracks, 1).items()}
    else:
        frames = _shrunk_crops(tracks)
    everyone: list[Views] = [{} for _ in people]
    for views, person in zip(everyone, people, strict=True):
        for track in person:
            views.setdefault(track.camera, []).append(frames[track])
    return everyone


def _shrunk_crops(tracks: Sequence[LabelledTrack]) -> dict[LabelledTrack, np.ndarray]:
    def read(track: LabelledTrack) -> np.ndarray:
        advance(1)
        return np.stack([shrink(crop) for crop in track.read()])

    with progress("Reading images", len(tracks)) as advance, ThreadPoolExecutor(default_workers()) as pool:
        return dict(zip(tracks, pool.map(read, tracks), strict=True))
