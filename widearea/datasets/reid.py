"""Reading a re-id data set and its splits: iLIDS-VID, PRID-2011, MARS or plain folders."""

from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from widearea.datasets.reid_mars import load_mars
from widearea.datasets.reid_split_files import find_split_file, read_matrix
from widearea.datasets.reid_tracks import LAYOUTS, LabelledTrack, ReidSet, Split, Trial
from widearea.errors import InputError
from widearea.files import digest
from widearea.video.sources import is_image, natural_key

RANDOM_SPLITS = 10
PRID_PEOPLE_IN_BOTH_VIEWS = 200
SPLIT_FILES = {"iLIDS-VID": "train_test_splits_ilidsvid.mat", "PRID-2011": "train_test_splits_prid.mat"}


def load_reid_set(folder: Path, split_files: Path | None = None) -> ReidSet:
    """Recognise the layout and list the tracks; no image is opened yet.

    The official splits are used if their file is in `split_files` or, without that, comes with the data set.
    Otherwise the splits are ten random halves, the same every time.
    """
    if not folder.is_dir():
        raise _wrong_layout(folder, "is not a folder")
    if (folder / "bbox_train").is_dir() or (folder / "bbox_test").is_dir():
        return load_mars(folder, split_files)
    layout, cameras = _recognise(folder)
    tracks = _list_tracks(cameras, layout)
    if layout == "PRID-2011":  # later numbers name different people in the two cameras
        in_both_views = {f"person_{number + 1:04d}" for number in range(PRID_PEOPLE_IN_BOTH_VIEWS)}
        tracks = [track for track in tracks if track.person in in_both_views]
    split_file = find_split_file(SPLIT_FILES[layout], folder, split_files) if layout in SPLIT_FILES else None
    halves = _official_halves(split_file, tracks) if split_file else _random_halves(tracks)
    splits = [_split(number, tracks, test, train) for number, (test, train) in enumerate(halves, 1)]
    return ReidSet(folder, layout, tracks, splits, official=split_file is not None)


def _recognise(folder: Path) -> tuple[str, Path]:
    """The layout and the folder that holds its cameras, which may be `folder` itself or lie inside it."""
    for cameras in (folder, folder / "sequences", folder / "i-LIDS-VID/sequences"):
        if next(cameras.glob("cam1/person*/cam1_person*.png"), None):
            return "iLIDS-VID", cameras
    for cameras in (folder, folder / "multi_shot", folder / "prid_2011/multi_shot"):
        if "multi_shot" in (cameras.name, cameras.resolve().name) and (cameras / "cam_a").is_dir():
            return "PRID-2011", cameras
    return "plain folders", folder


def _list_tracks(root: Path, layout: str) -> list[LabelledTrack]:
    tracks = []
    for camera in filter(Path.is_dir, _entries(root)):
        people = list(filter(Path.is_dir, _entries(camera)))
        if not people and _images(camera):
            raise _wrong_layout(camera, "holds images where a folder for each person should be")
        for person in people:
            if not (frames := _images(person)):
                raise _wrong_layout(person, "holds no images")
            tracks.append(LabelledTrack(person.name.casefold(), camera.name, frames, layout))
    if not tracks:
        raise _wrong_layout(root, "holds no people")
    return tracks


def _entries(folder: Path) -> list[Path]:
    """What a folder holds, without the files that operating systems leave, with frame2 before frame10."""
    visible = (path for path in folder.iterdir() if not path.name.startswith((".", "__MACOSX")))
    return sorted(sorted(visible), key=natural_key)


def _images(folder: Path) -> tuple[Path, ...]:
    return tuple(filter(is_image, _entries(folder)))


def _wrong_layout(path: Path, fault: str) -> InputError:
    expected = "; ".join(f"{example} ({name})" for name, example in reversed(LAYOUTS.items()))
    return InputError(f"{path} {fault}: a data set is laid out as one of {expected}")


def _random_halves(tracks: Sequence[LabelledTrack]) -> list[tuple[list[str], list[str]]]:
    """Shuffled by a hash, which no release of a library can change."""
    people = {track.person for track in tracks}
    orders = [sorted(people, key=lambda person: digest(number, person)) for number in range(1, RANDOM_SPLITS + 1)]
    tested = len(people) - len(people) // 2
    return [(order[:tested], order[tested:]) for order in orders]


def _official_halves(split_file: Path, tracks: Sequence[LabelledTrack]) -> list[tuple[list[str], list[str]]]:
    """Rows number the people from 1, test half first. PRID's rows leave out the people with the shortest tracks."""
    rows = read_matrix(split_file, "ls_set")
    count = rows.shape[1]
    shortest: dict[str, int] = {}
    for track in tracks:
        shortest[track.person] = min(shortest.get(track.person, len(track.frames)), len(track.frames))
    if count > len(shortest) or (np.sort(rows) != np.arange(1, count + 1)).any():
        raise InputError(
            f"{split_file} does not fit the {len(shortest)} people found: each row must order the numbers 1 to {count},"
            f" with a folder for each, as in {LAYOUTS[tracks[0].layout]}"
        )
    people = sorted(sorted(shortest, key=lambda person: -shortest[person])[:count])
    orders = [[people[number - 1] for number in row] for row in rows]
    return [(order[: count // 2], order[count // 2 :]) for order in orders]


def _split(number: int, tracks: Sequence[LabelledTrack], test: Collection[str], train: Collection[str]) -> Split:
    """The first camera is the probe, and each other camera in turn is the gallery."""
    test, train = set(test), set(train)
    by_camera: dict[str, list[LabelledTrack]] = {track.camera: [] for track in tracks}
    for track in tracks:
        if track.person in test:
            by_camera[track.camera].append(track)
    views = list(by_camera.values())
    trials = [Trial(views[0], gallery) for gallery in views[1:]]
    return Split(number, [track for track in tracks if track.person in train], trials)
