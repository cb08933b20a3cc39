"""Stage 3 on tracks made by hand and by simulation."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.simulation import embeddings, handover_scores, simulate
from widearea.linking.learned_routes import learned_routes
from widearea.linking.network import NetworkTracks
from widearea.linking.people import link_people
from widearea.reid.encoder import unit
from widearea.settings import Link, Route


def network(*rows, noise=0.3):
    """Rows of true person, camera, start and end."""
    who, camera, start, end = map(np.array, zip(*sorted(rows, key=lambda row: row[2]), strict=True))
    random = np.random.default_rng(0)
    vectors = unit(np.eye(128)[who] + noise * unit(random.normal(size=(len(who), 128)))).astype(np.float32)
    door = np.tile([10.0, 100, 50], (len(who), 1))
    return NetworkTracks(["a", "b", "c"], camera, start * 1.0, end * 1.0, door, door, vectors, np.full(len(who), 5.0))


def people(tracks, routes=None, together=(), apart=(), **link):
    routes = routes and [Route(**route) for route in routes]
    return link_people(tracks, Link(**link), routes, 1.0, together, apart).person.tolist()


@pytest.mark.parametrize("costs", ["learned", "paper", "paper-sqrt"])
def test_handovers_and_returns_are_linked_and_strangers_are_not(costs):
    tracks = network((0, 0, 0, 5), (1, 0, 2, 8), (2, 1, 10, 15), (0, 1, 20, 25), (1, 0, 40, 45), (3, 2, 50, 55))
    assert people(tracks, costs=costs) == [0, 1, 2, 0, 1, 3]


def test_tmax_and_emax_are_gates():
    tracks = network((0, 0, 0, 5), (0, 1, 35, 40))
    assert people(tracks, tmax=30) == people(tracks, emax=0.6) == [0, 0]
    assert people(tracks, tmax=29) == people(tracks, emax=0.2) == [0, 1]


def test_a_larger_emax_wins_over_the_runs_own():
    tracks = network((0, 0, 0, 5), (1, 1, 10, 15))
    result = link_people(tracks, Link(emax=1.9), None, 1.0)
    assert (people(tracks), result.person.tolist(), result.emax_source) == ([0, 1], [0, 0], "given")
    assert result.links["confidence"][0] < 0.1


def test_overlapping_cameras_merge_but_twins_in_one_camera_never_do():
    both = [(0, 0, 0, 60), (0, 1, 1, 20), (0, 2, 5, 50), (0, 1, 30, 55)]
    assert people(network(*both)) == [0, 0, 0, 0]
    twins = people(network((0, 0, 0, 20), (0, 1, 2, 30), (0, 0, 10, 25)))
    assert twins[0] != twins[2] and len(set(twins)) == 2


def test_routes_limit_pairs_directions_and_times():
    tracks = network(
        (0, 0, 0, 5),
        (1, 1, 1, 6),
        (2, 0, 2, 7),
        (3, 0, 3, 8),
        (0, 1, 20, 25),
        (1, 0, 21, 26),
        (2, 2, 22, 27),
        (3, 1, 70, 75),
    )
    assert people(tracks) == [0, 1, 2, 3, 0, 1, 2, 3]
    assert people(tracks, [{"from": "a", "to": "b", "seconds": [10, 30]}]) == [0, 1, 2, 3, 0, 1, 4, 5]
    assert people(tracks, [{"from": "a", "to": "b", "both_ways": False}]) == [0, 1, 2, 3, 0, 4, 5, 3]


def test_constraints_hold_through_chains():
    tracks = network((0, 0, 0, 5), (0, 1, 10, 15), (0, 2, 20, 25), (1, 0, 500, 505))
    found = people(tracks, together=[(2, 3)], apart=[(0, 2)])
    assert found[2] == found[3] != found[0]


@settings(max_examples=25)
@given(
    st.lists(
        st.tuples(st.integers(0, 2), st.integers(0, 2), st.integers(0, 60), st.integers(0, 25)), min_size=1, max_size=25
    )
)
def test_nobody_is_ever_twice_in_one_camera(rows):
    tracks = network(*[(who, camera, start, start + length) for who, camera, start, length in rows])
    person = np.array(people(tracks))
    same = (person[:, None] == person) & (tracks.camera[:, None] == tracks.camera)
    at_once = (tracks.start[:, None] <= tracks.end) & (tracks.end[:, None] >= tracks.start)
    assert (same & at_once).sum() == len(tracks)


@pytest.fixture(scope="module")
def simulated():
    tracks, truth = simulate(1500, 4, 0.6)
    return tracks, truth, link_people(tracks, Link(), None, 1.0)


def test_learned_routes_add_to_appearance(simulated):
    tracks, truth, result = simulated
    recall, precision = handover_scores(tracks, truth, result.person)
    unlearned = link_people(tracks, Link(learn_routes=False), None, 1.0)
    assert recall > max(85, handover_scores(tracks, truth, unlearned.person)[0] + 10) and precision > 90
    assert result.emax_source == "chosen from the footage"


def test_confidence_is_calibrated(simulated):
    _, truth, result = simulated
    confidence = result.links["confidence"].to_numpy()
    right = truth[result.links["from_track"]] == truth[result.links["to_track"]]
    bins = (confidence * 9.999).astype(int)
    assert np.abs(np.bincount(bins, confidence - right)).sum() / len(right) < 0.06


def test_learned_routes_are_the_ring_and_help_a_short_run(simulated):
    tracks, truth, result = simulated
    routes = [Route(**route) for route in learned_routes(result)]
    steps = {(int(route.to[-1]) - int(route.origin[-1])) % 4 for route in routes if route.typical}
    assert steps == {1, 3} and sum(route.typical is not None for route in routes) == 8
    columns = "camera", "start", "end", "entry", "exit", "vectors", "weights"
    short = replace(tracks, **{name: getattr(tracks, name)[:40] for name in columns})
    alone, told = (
        handover_scores(short, truth[:40], link_people(short, Link(), own, 1.0).person) for own in (None, routes)
    )
    assert told[0] > alone[0] and told[1] > 85


def test_cameras_that_share_nobody_are_not_linked(simulated):
    tracks = simulated[0]
    strangers = replace(tracks, vectors=embeddings(np.arange(len(tracks)), tracks.camera))
    assert len(set(people(strangers))) > 0.99 * len(tracks)


def test_someone_seen_very_often_is_still_one_person():
    assert set(people(network(*[(0, turn % 2, 3 * turn, 3 * turn + 2) for turn in range(60)]))) == {0}


def test_a_return_needs_a_closer_likeness_than_being_dressed_alike():
    model = link_people(network((0, 0, 0, 5), (1, 1, 10, 15)), Link(), None, 1.0).calibration
    distances = np.array([0.3, model.within.same.mean])
    (identical, alike), across = model.within.evidence(distances), model.across.evidence(distances)
    assert identical == pytest.approx(across[0], abs=0.2)
    assert alike < across[1] - 0.5
