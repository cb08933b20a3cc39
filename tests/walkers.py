"""The quickest footage to track: coloured blocks that cross a grey picture, and a detector that finds them."""

import cv2
import numpy as np

import widearea
from tests.recorders import record

SIZE, BODY = (160, 96), (14, 40)
COLOURS = {"red": (30, 30, 220), "green": (30, 200, 30), "blue": (220, 40, 30)}
CROSSING_SECONDS = 4
# Each camera's passages as colour, entry time and top edge. Red goes from the gate to the yard.
PASSAGES = {"gate": [("red", 1, 6), ("green", 3, 50)], "yard": [("blue", 1, 50), ("red", 7, 6)]}
SECONDS = 12


def left_edge(seconds_in_view):
    return 4 + seconds_in_view / CROSSING_SECONDS * (SIZE[0] - BODY[0] - 8)


def picture(passages, time):
    drawn = np.full((*SIZE[::-1], 3), 120, np.uint8)
    for colour, enters, top in passages:
        if 0 <= time - enters <= CROSSING_SECONDS:
            cv2.rectangle(drawn, (round(left_edge(time - enters)), top, *BODY), COLOURS[colour], cv2.FILLED)
    return drawn


def pictures(passages, seconds=SECONDS, fps=10, start=0):
    return (picture(passages, start + index / fps) for index in range(round(seconds * fps)))


def film(path, passages=None, seconds=SECONDS, fps=10, start=0, **options):
    """By default, the passages of the camera that the file is named after."""
    return record(
        path, pictures(PASSAGES[path.stem] if passages is None else passages, seconds, fps, start), fps, **options
    )


class BlockDetector:
    """A user's own detector, which counts the pictures that it is shown."""

    def __init__(self, fingerprint="blocks"):
        self.fingerprint, self.calls = fingerprint, 0

    def __call__(self, picture):
        self.calls += 1
        coloured = np.uint8(np.ptp(picture, axis=2) > 90)
        return [[*box, 0.9] for *box, area in cv2.connectedComponentsWithStats(coloured)[2][1:] if area > 100]


def track(cameras, out, **options):
    return widearea.run(cameras, out, **{"detector": BlockDetector(), "encoder": "histogram"} | options)


def sightings(run):
    """Per person, in order of appearance: the camera and the nearest whole seconds of each passage."""
    people = {}
    for person, camera, start, end in run.appearances.sort("start", "camera")[
        "person", "camera", "start", "end"
    ].rows():
        people.setdefault(person, []).append((camera, round(start), round(end)))
    return list(people.values())


EXPECTED = [[("gate", 1, 5), ("yard", 7, 11)], [("yard", 1, 5)], [("gate", 3, 7)]]


def same_people(run, expected=EXPECTED):
    return sorted(sightings(run)) == sorted(expected)
