import itertools

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from widearea.linking.flow import best_links, cheapest_paths, link_probabilities, paper_cost, path_labels
from widearea.linking.pairs import coexisting, ranges


def graph(seed, nodes, arcs):
    """Costs are whole hundredths, which the solver represents exactly."""
    random = np.random.default_rng(seed)
    pairs = random.permutation(np.array(list(itertools.combinations(range(nodes), 2))))[:arcs]
    rewards, costs = random.integers(-50, 300, nodes) / 100, random.integers(-50, 250, len(pairs)) / 100
    return rewards, pairs[:, 0], pairs[:, 1], costs, random.integers(0, 300) / 100


def total(rewards, tails, heads, costs, path_cost, kept, used):
    """The cost of a solution, or infinity if it is not a set of disjoint paths."""
    if not (kept[tails[used]].all() and kept[heads[used]].all()):
        return np.inf
    if any(len(set(ends[used])) < used.sum() for ends in (tails, heads)):
        return np.inf
    return costs[used].sum() - rewards[kept].sum() + path_cost * (kept.sum() - used.sum())


def masks(length):
    return map(np.array, itertools.product([False, True], repeat=length))


@given(st.integers(0, 10**6), st.integers(2, 5), st.integers(1, 6))
def test_the_solver_equals_brute_force(seed, nodes, arcs):
    problem = graph(seed, nodes, arcs)
    best = min(total(*problem, kept, used) for kept in masks(nodes) for used in masks(len(problem[1])))
    assert total(*problem, *cheapest_paths(*problem)) == pytest.approx(best)


@given(st.integers(0, 10**6), st.integers(2, 40), st.integers(1, 150))
def test_the_solver_equals_networkx(seed, nodes, arcs):
    rewards, tails, heads, costs, path_cost = problem = graph(seed, nodes, arcs)
    network = nx.DiGraph()
    network.add_nodes_from([("source", {"demand": -nodes}), ("sink", {"demand": nodes})])
    network.add_edge("source", "sink", weight=0)
    for node, reward in enumerate(rewards):
        network.add_edge("source", ("in", node), capacity=1, weight=round(100 * path_cost))
        network.add_edge(("in", node), ("out", node), capacity=1, weight=round(-100 * reward))
        network.add_edge(("out", node), "sink", capacity=1, weight=0)
    for tail, head, cost in zip(tails, heads, costs, strict=True):
        network.add_edge(("out", tail), ("in", head), capacity=1, weight=round(100 * cost))
    assert total(*problem, *cheapest_paths(*problem)) == pytest.approx(nx.min_cost_flow_cost(network) / 100)


def test_two_fair_links_beat_the_best_single_one():
    tails, heads = np.array([0, 0, 1, 4]), np.array([2, 3, 2, 5])
    assert best_links(tails, heads, np.array([3.0, 2.0, 2.0, -1.0])).tolist() == [1, 2]


def test_paths_are_named_by_their_first_node():
    assert path_labels(6, np.array([3, 0, 1]), np.array([5, 1, 3])).tolist() == [0, 0, 2, 0, 4, 0]


def test_probabilities_are_exact_where_the_rivals_form_a_tree():
    tails, heads, gains = np.array([0, 0, 1, 4]), np.array([2, 3, 2, 5]), np.array([1.5, 0.3, 2.0, -1.0])
    matchings = [used for used in masks(4) if all(len(set(ends[used])) == used.sum() for ends in (tails, heads))]
    exact = np.average(matchings, axis=0, weights=[np.exp(gains[used].sum()) for used in matchings])
    assert link_probabilities(tails, heads, gains) == pytest.approx(exact)


@pytest.mark.parametrize("form", ["paper", "paper-sqrt"])
def test_both_readings_of_the_papers_cost_agree_at_its_scale(form):
    assert paper_cost(np.array([0.0, 5.0]), 5.0, form) == pytest.approx([0, 0.632], abs=1e-3)


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=1, max_size=8))
def test_pairs_are_listed_without_a_matrix(spans):
    low, high = np.array(sorted(spans)).T
    listed = [(i, j) for i in range(len(low)) for j in range(low[i], high[i])]
    assert list(zip(*ranges(low, high), strict=True)) == listed
    overlapping = [(i, j) for i, j in itertools.combinations(range(len(low)), 2) if low[j] <= low[i] + high[i]]
    assert list(zip(*coexisting(low, low + high), strict=True)) == overlapping
