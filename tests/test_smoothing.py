import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from widearea.linking.smoothing import smoothed

TIMES = np.arange(30) * 0.2


def walk(times):
    return np.c_[100 + 60 * times, 300 - 5 * times, np.full(len(times), 40.0), np.full(len(times), 100.0)]


def errors(times, boxes, trust=1.0, seconds=0.3):
    ones = np.ones(len(times))
    return np.abs(smoothed(times, boxes, trust * ones, 0.2 * ones, seconds) - walk(times))


@given(st.lists(st.floats(0.001, 10), max_size=40), st.floats(0.001, 100), st.floats(0.03, 1))
def test_a_straight_walk_stays_as_it_is_however_it_is_sampled(steps, seconds, trust):
    times = np.cumsum([0, *steps])
    assert errors(times, walk(times), trust, seconds).max() < 0.5


def test_jitter_shrinks():
    jitter = np.random.default_rng(0).normal(0, 3, (30, 4))
    assert errors(TIMES, walk(TIMES) + jitter).mean() < 0.6 * np.abs(jitter).mean()


def test_a_box_of_half_the_person_hardly_counts():
    boxes = walk(TIMES)
    boxes[14:16] -= 0, 25, 0, 50
    assert errors(TIMES, boxes).max() < 4


def test_a_doubtful_box_of_someone_else_does_not_bend_the_path_through_a_gap():
    times = np.r_[TIMES[:12], TIMES[16], TIMES[19:]]
    boxes, trust = walk(times), np.ones(len(times))
    boxes[12, 0] += 70
    trust[12] = 0.2
    assert errors(times, boxes, trust)[12, 0] == pytest.approx(0, abs=5)
