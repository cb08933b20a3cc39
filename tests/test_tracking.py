"""SORT, and stages 1 and 2, on boxes made by hand."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from widearea.linking.filling import filled
from widearea.linking.fragments import Sightings
from widearea.linking.tracks import link_camera
from widearea.reid.encoder import unit
from widearea.settings import Settings, Sort
from widearea.tracking.sort import Tracker


def walker(who, x, speed, since=0.0, until=8.0, y=100.0, score=0.9):
    """Rows of time, person, box and score at 5 Hz, for someone 100 pixels tall."""
    return [(t, who, x + speed * t, y, 40, 100, score) for t in np.arange(round(since * 5), round(until * 5)) / 5]


OCCLUDED = walker(0, 0, 60, until=3) + walker(0, 0, 60, since=4.4) + walker(1, 900, 0)


def tubes_of(rows, shift=(0, 0), **sort):
    rows, tracker = np.array(sorted(rows)), Tracker(Sort(**sort))
    found = [tracker.update(rows[rows[:, 0] == t, 2:], t, shift and np.array(shift)) for t in np.unique(rows[:, 0])]
    return rows, *map(np.concatenate, zip(*found, strict=True))


def tracks_of(rows, tubes=None, pictures=True, **overrides):
    chosen = Settings.model_validate(overrides)
    rows, own_tubes, margins = tubes_of(rows, **chosen.sort.model_dump())
    cropped = np.arange(len(rows) if pictures else 0)
    looks = unit(
        np.eye(64)[rows[cropped, 1].astype(int)] + np.random.default_rng(0).normal(0, 0.06, (len(cropped), 64))
    )
    sightings = Sightings(
        frame=np.round(rows[:, 0] * 25).astype(int) + 1,
        time=rows[:, 0],
        boxes=rows[:, 2:6],
        pan=np.zeros((len(rows), 2)),
        score=rows[:, 6],
        visible=np.ones(len(rows)),
        margin=margins,
        tube=own_tubes if tubes is None else tubes(rows),
        crop_rows=cropped,
        longest_step=0.3,
        crop_vectors=looks.astype(np.float32),
    )
    tracks = link_camera(sightings, chosen, 1.0)
    return tracks, sorted(sorted(set(rows[tracks.labels == own, 1].astype(int))) for own in range(tracks.count))


@given(st.floats(-120, 120), st.floats(0.2, 20))
def test_one_walker_is_one_tube_at_any_speed_and_scale(speed, scale):
    rows = np.array(walker(0, 500, speed)) * [1, 1, scale, scale, scale, scale, 1]
    assert len(set(tubes_of(list(map(tuple, rows)))[1])) == 1


def test_sort_cuts_where_two_people_are_too_close_to_tell():
    rows, tubes, _ = tubes_of(walker(0, 100, 20) + walker(1, 180, 0))
    assert len(set(tubes)) > 2
    assert len(set(tubes_of(list(map(tuple, rows)), min_margin=0)[1])) == 2


def test_a_weak_detection_continues_a_tube_but_starts_none():
    assert len(set(tubes_of(walker(0, 0, 50, until=2) + walker(0, 0, 50, 2, 4, score=0.2))[1])) == 1
    assert len(set(tubes_of(walker(0, 0, 50, until=2, score=0.2))[1])) == 10


def test_a_shaking_camera_is_found_from_the_boxes_alone():
    rows = np.array([row for who in range(6) for row in walker(who, 200 * who, 10, until=20)])
    steps = np.round(rows[:, 0] * 5).astype(int)
    rows[:, 2] += (np.random.default_rng(0).normal(0, 14, 100) * np.minimum(np.arange(100) / 30, 1)).cumsum()[steps]
    shaken, steady = (len(set(tubes_of(list(map(tuple, rows)), shift)[1])) for shift in (None, (0, 0)))
    assert shaken == 6 and steady >= 2 * shaken


@pytest.mark.parametrize("overrides", [{}, {"link": {"costs": "paper"}}, {"sort": {"enabled": False}}])
def test_an_occlusion_is_bridged_and_every_frame_gets_a_box(overrides):
    tracks, shown = tracks_of(OCCLUDED, **overrides)
    boxes = filled(tracks, 25, 0.3, (1, 200)).filter(track=0)
    assert shown == [[0], [1]]
    assert boxes["frame"].to_list() == list(range(1, 199))
    assert boxes["left"].to_numpy()[:196] == pytest.approx(60 * np.arange(196) / 25, abs=2)


def test_a_gap_beyond_stage_2s_tmax_is_left_to_stage_3():
    assert tracks_of(OCCLUDED, link={"track_tmax": 1})[1] == [[0], [0], [1]]


def test_appearance_keeps_a_stranger_from_continuing_a_path():
    rows = walker(0, 0, 60, until=3) + walker(1, 0, 60, since=3.6)
    assert (tracks_of(rows)[1], tracks_of(rows, pictures=False)[1]) == ([[0], [1]], [[0, 1]])


def test_tubes_that_swapped_people_are_split_and_rejoined():
    rows = walker(0, 100, 20) + walker(1, 260, -20)

    def swapped(rows):
        return (rows[:, 1].astype(int) + (rows[:, 0] > 4)) % 2

    assert tracks_of(rows, swapped)[1] == [[0], [1]]
    assert tracks_of(rows, swapped, link={"split_tubes": False})[1] == [[0, 1], [0, 1]]


def test_reflections_and_flickers_are_dropped():
    rows = walker(0, 0, 60) + walker(1, 900, -30) + walker(2, 1200, 0, score=0.45) + walker(3, 1500, 0, 2, 2.2)
    assert tracks_of(rows)[1] == [[0], [1]]


def beside_a_walker(who, left, top, width, height):
    """A second tube, for half of the walk, at this offset from the walker's box."""
    second = [(t, who, x + left, y + top, width, height, 0.8) for t, _, x, y, *_ in walker(0, 0, 60, 2, 6)]
    return walker(0, 0, 60) + second + walker(5, 900, 0), lambda rows: (rows[:, 6] < 0.9) + 2 * (rows[:, 1] == 5)


@pytest.mark.parametrize("pictures", [True, False])
@pytest.mark.parametrize("box", [(-25, 0, 65, 104), (0, 0, 40, 55)], ids=["with the shadow", "without the legs"])
def test_a_second_box_on_someone_is_no_second_person(box, pictures):
    tracks, shown = tracks_of(*beside_a_walker(0, *box), pictures=pictures)
    assert shown == [[0], [5]]
    assert tracks.end - tracks.start == pytest.approx([7.8, 7.8])


@pytest.mark.parametrize(
    ("box", "pictures"),
    [((10, 0, 40, 100), False), ((8, 45, 24, 55), False), ((2, 20, 34, 80), True)],
    ids=["half behind", "a small child", "nested, but dressed otherwise"],
)
def test_a_close_companion_stays_a_person(box, pictures):
    assert tracks_of(*beside_a_walker(1, *box), pictures=pictures)[1] == [[0], [1], [5]]


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.booleans())
def test_a_track_never_has_two_boxes_in_a_frame(seed, pictures):
    random = np.random.default_rng(seed)
    crowd = [
        walker(who % 3, random.uniform(0, 200), random.normal(0, 30), *np.sort(random.uniform(0, 8, 2)))
        for who in range(9)
    ]
    rows = [row for own in [walker(5, 900, 0), *crowd] for row in own if random.random() < 0.8]
    tracks = tracks_of(rows, pictures=pictures)[0]
    assert len(set(zip(tracks.member, tracks.sightings.frame[tracks.rows], strict=True))) == len(tracks.rows)
    assert not filled(tracks, 25, 0.3, (1, 200)).select("frame", "track").is_duplicated().any()
