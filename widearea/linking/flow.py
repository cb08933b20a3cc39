"""ELP's solver: the cheapest set of disjoint paths through a graph, by min-cost flow."""

import numpy as np
from ortools.graph.python.min_cost_flow import SimpleMinCostFlow

RESOLUTION = 10_000  # OR-Tools takes integer costs


def cheapest_paths(
    rewards: np.ndarray, tails: np.ndarray, heads: np.ndarray, costs: np.ndarray, path_cost: float
) -> tuple[np.ndarray, np.ndarray]:
    """Masks of the nodes and arcs on the best paths. The arcs must form no cycle.

    Each node on a path earns its reward, each arc costs its cost, and each path costs `path_cost`. A node is an in and
    an out vertex joined by an arc of capacity 1, and a free bypass from source to sink leaves the number of paths open.
    """
    count = len(rewards)
    ins, outs, source, sink = np.arange(count), count + np.arange(count), 2 * count, 2 * count + 1
    starts = np.r_[ins, outs[tails], np.full(count, source), outs, source]
    ends = np.r_[outs, ins[heads], ins, np.full(count, sink), sink]
    prices = np.r_[-rewards, costs, np.full(count, path_cost), np.zeros(count + 1)]
    capacities = np.r_[np.ones(len(starts) - 1, np.int64), count]
    solver = SimpleMinCostFlow()
    arcs = solver.add_arcs_with_capacity_and_unit_cost(
        starts.astype(np.int32), ends.astype(np.int32), capacities, np.round(prices * RESOLUTION).astype(np.int64)
    )
    solver.set_nodes_supplies(np.array([source, sink], np.int32), np.array([count, -count]))
    if (status := solver.solve()) != solver.OPTIMAL:
        raise RuntimeError(f"min-cost flow ended with {status}")
    used = solver.flows(arcs[: count + len(tails)]) > 0
    return used[:count], used[count:]


def best_links(tails: np.ndarray, heads: np.ndarray, gains: np.ndarray) -> np.ndarray:
    """The indices of the arcs with the greatest total gain, when every node stays on a path."""
    useful = np.flatnonzero(gains > 0)
    if not len(useful):
        return useful
    nodes, ends = np.unique([tails[useful], heads[useful]], return_inverse=True)
    tails, heads = ends.reshape(2, -1)
    return useful[cheapest_paths(np.ones(len(nodes)), tails, heads, -gains[useful], 0.0)[1]]


def path_labels(count: int, tails: np.ndarray, heads: np.ndarray) -> np.ndarray:
    """For each node, the first node of its path."""
    first = np.arange(count)
    first[heads] = tails
    while (first != (earlier := first[first])).any():
        first = earlier
    return first


def link_probabilities(tails: np.ndarray, heads: np.ndarray, gains: np.ndarray, rounds: int = 12) -> np.ndarray:
    """How likely each arc is to be a true link, when gains are log odds and a node has at most one link each way.

    This is belief propagation on the matching: an arc is discounted by the support for its rivals at either end.
    """
    odds = np.exp(np.clip(gains, -25, 25))
    free_head = np.ones(len(odds))
    for _ in range(rounds):
        support = odds * free_head
        offer = odds / (1 + np.bincount(tails, support)[tails] - support)
        free_head = 1 / (1 + np.bincount(heads, offer)[heads] - offer)
    support = odds * free_head
    return support / (1 + np.bincount(tails, support)[tails])


def paper_cost(value: np.ndarray, scale: float | np.ndarray, form: str) -> np.ndarray:
    """C(x, s) of the paper: 0 at x = 0, 0.63 at x = s, and 1 far beyond. Its exponent can be read two ways."""
    return 1 - np.exp(-((np.maximum(value, 0) / np.maximum(scale, 1e-9)) ** (0.5 if form == "paper-sqrt" else 2)))
