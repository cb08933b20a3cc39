"""Tiny generated re-id data sets in each supported layout."""

import cv2
import numpy as np
import scipy.io


def crop(person, camera, frame):
    """A figure whose two colours tell who it is, on a background that tells nothing."""
    picture = np.random.default_rng([person, camera, frame]).integers(100, 156, (48, 24, 3), np.uint8)
    picture[6:25, 5:19], picture[25:45, 6:18] = np.random.default_rng(person).integers(0, 256, (2, 3))
    return picture


def _write(path, picture):
    path.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(path), picture)


def plain(folder, people=range(1, 9), cameras=2, frames=3):
    for camera in range(1, cameras + 1):
        for number, person in enumerate(people, 1):
            for frame in range(1, frames + 1):
                _write(folder / f"cam{camera}/p{number}/{frame}.jpg", crop(person, camera, frame))
    return folder


def ilids(folder, people, rows=None):
    for camera in (1, 2):
        for person in people:
            own = folder / f"i-LIDS-VID/sequences/cam{camera}/person{person:03}"
            _write(own / f"cam{camera}_person{person:03}_00001.png", crop(person, camera, 1))
    if rows:
        (folder / "train-test people splits").mkdir()
        scipy.io.savemat(folder / "train-test people splits/train_test_splits_ilidsvid.mat", {"ls_set": rows})
    return folder


def prid(folder, frames_by_person):
    for camera, name in enumerate(["cam_a", "cam_b"]):
        for person, frames in frames_by_person.items():
            for frame in range(1, frames + 1):
                _write(folder / f"multi_shot/{name}/person_{person:04}/{frame:04}.png", crop(person, camera, frame))
    return folder


def mars(folder, train, test, queries):
    """`train` and `test` list the tracks as (person, camera). Each has two frames."""
    (folder / "info").mkdir(parents=True)
    for half, tracks in (("train", train), ("test", test)):
        names = []
        for number, (person, camera) in enumerate(tracks, 1):
            label = "00-1" if person < 0 else f"{person:04}"
            for frame in (1, 2):
                names.append(f"{label}C{camera}T{number:04}F{frame:03}.jpg")
                _write(folder / f"bbox_{half}" / label / names[-1], crop(person + 1, camera, frame))
        (folder / f"info/{half}_name.txt").write_text("\n".join(names) + "\n")
        table = [[2 * row + 1, 2 * row + 2, *track] for row, track in enumerate(tracks)]
        scipy.io.savemat(folder / f"info/tracks_{half}_info.mat", {f"track_{half}_info": table})
    scipy.io.savemat(folder / "info/query_IDX.mat", {"query_IDX": [queries]})
    return folder
