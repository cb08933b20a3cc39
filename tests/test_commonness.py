import numpy as np
import pytest

from widearea.linking.commonness import Commonness
from widearea.linking.network import NetworkTracks
from widearea.reid.encoder import unit


def commonness(vectors, cameras):
    count = len(vectors)
    times, places = np.arange(count) * 1.0, np.ones((count, 3))
    camera, vectors = np.arange(count) % cameras, unit(vectors).astype(np.float32)
    return Commonness(NetworkTracks(list("ab")[:cameras], camera, times, times, places, places, vectors, times + 1))


def crowd():
    """People who differ in 16 ways, and last of all two whose looks are mostly their own."""
    vectors = np.random.default_rng(0).normal(size=(400, 32))
    vectors[:-2, 16:] = 0
    vectors[-2:, :16] *= 0.5
    return vectors


def test_the_same_distance_says_more_about_people_who_resemble_nobody():
    common, rare = commonness(crowd(), 2).discounted(np.array([1.1, 1.1]), np.array([0, 398]), np.array([1, 399]))
    assert common == pytest.approx(1.1, abs=0.03)
    assert rare < 0.95


def test_a_lone_camera_has_no_crowd_to_compare_with():
    assert (commonness(crowd(), 1).spread == 1).all()
