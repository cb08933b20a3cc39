"""MARS: many tracks per person, listed in tables, with one official split."""

from pathlib import Path

from widearea.datasets.reid_split_files import find_split_file, read_matrix
from widearea.datasets.reid_tracks import LAYOUTS, LabelledTrack, ReidSet, Split, Trial
from widearea.errors import InputError

JUNK = "-1"  # left out of the gallery; person 0, the distractors, stays in


def load_mars(folder: Path, split_files: Path | None) -> ReidSet:
    train, test = (_list_tracks(folder, half, split_files) for half in ("train", "test"))
    query_file = _table(folder, "query_IDX.mat", split_files)
    queries = read_matrix(query_file, "query_IDX").ravel()
    if not ((queries >= 1) & (queries <= len(test))).all():
        raise InputError(f"{query_file} names tracks beyond the {len(test)} of bbox_test: copy MARS's info/ again")
    trial = Trial([test[number - 1] for number in queries], [track for track in test if track.person != JUNK])
    return ReidSet(folder, "MARS", train, [Split(1, train, [trial])], official=True)


def _list_tracks(folder: Path, half: str, split_files: Path | None) -> list[LabelledTrack]:
    name_file = _table(folder, f"{half}_name.txt", None)
    names = name_file.read_text("utf-8-sig", errors="replace").split()
    table_file = _table(folder, f"tracks_{half}_info.mat", split_files)
    table = read_matrix(table_file, f"track_{half}_info")
    if table.shape[1:] != (4,) or not len(table) or table[:, 1].max() != len(names):
        raise InputError(
            f"{table_file} does not describe the {len(names)} names in {name_file}: restore both, one image name a line"
        )
    pictures = folder / f"bbox_{half}"
    return [
        LabelledTrack(
            str(person), str(camera), tuple(pictures / name[:4] / name for name in names[first - 1 : last]), "MARS"
        )
        for first, last, person, camera in table
    ]


def _table(folder: Path, name: str, split_files: Path | None) -> Path:
    path = find_split_file(name, folder, split_files)
    if path is None:
        raise InputError(f"{folder / 'info' / name} is missing: MARS is laid out as {LAYOUTS['MARS']}")
    return path
