"""Stage 3: tracks become people, across cameras and returns. Someone seen once stays unlinked."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from widearea.linking.calibration import Calibration, calibrate
from widearea.linking.candidates import CLOCK_SLACK, Arcs, Gates
from widearea.linking.flow import best_links, link_probabilities, paper_cost
from widearea.linking.identities import Identities
from widearea.linking.likeness import reliability
from widearea.linking.network import NetworkTracks, normalised
from widearea.linking.pairs import group_sums, pair_distances, renumbered
from widearea.linking.zones import Zones, find_zones
from widearea.reid.encoder import unit
from widearea.settings import Link, Route

MAX_ROUNDS = 12
PLAUSIBLE, IMPOSSIBLE = -2.0, -50.0  # log odds
NEAR_MISS = 0.05  # an unmade link with this confidence is worth a person's look
LINKS = pl.Schema(
    dict.fromkeys(["from_track", "to_track"], pl.Int64)
    | {"linked": pl.Boolean}
    | dict.fromkeys(["confidence", "distance", "gap", "appearance_cost", "timing_cost"], pl.Float32)
    | {"round": pl.Int32}
)


@dataclass(frozen=True)
class People:
    person: np.ndarray  # by track, from 0 in order of first appearance
    links: pl.DataFrame
    tracks: NetworkTracks  # with their embeddings as linked
    zones: Zones
    emax: float
    emax_source: str
    calibration: Calibration


def link_people(
    tracks: NetworkTracks,
    link: Link,
    routes: Sequence[Route] | None,
    default_emax: float,
    together: Sequence[tuple[int, int]] = (),
    apart: Sequence[tuple[int, int]] = (),
) -> People:
    """Rounds of flow: the first over tracks, the others over merged identities, which joins overlapping cameras.

    `together` and `apart` are pairs of tracks that must, and must not, be one person.
    """
    if link.normalise:
        tracks, default_emax = normalised(tracks, default_emax)
    zones = find_zones(tracks)
    model = calibrate(tracks, zones, Gates(tracks.cameras, routes, link.tmax), link, default_emax)
    own_emax, source = model.emax, "chosen from the footage"
    if own_emax is None or link.costs != "learned":
        own_emax, source = round(default_emax, 3), "the encoder's default"
    emax, source = (own_emax, source) if link.emax is None else (link.emax, "given")
    identities = Identities(tracks, model.overlapping, apart)
    found = [_stated(tracks, [pair for pair in together if identities.merge(*pair, trusted=True)])]
    rounds = _Rounds(tracks, model, link, emax, leniency=max(emax - own_emax, 0), identities=identities)
    for number in range(1, MAX_ROUNDS + 1):
        table = rounds.next(pl.concat(found).filter("linked")).with_columns(round=pl.lit(number, pl.Int32))
        found.append(table if number == 1 else table.filter("linked"))
        if number > 1 and not table["linked"].any():
            break
    person, _ = renumbered(identities.labels)
    links = pl.concat(found)
    strangers = person[links["from_track"].to_numpy()] != person[links["to_track"].to_numpy()]
    links = links.filter(pl.col("linked") | strangers).sort("from_track", "to_track")
    return People(person, links, tracks, zones, emax, source, model)


class _Rounds:
    """`leniency` is how far a given Emax exceeds the run's own: distances are forgiven that much."""

    def __init__(
        self,
        tracks: NetworkTracks,
        model: Calibration,
        link: Link,
        emax: float,
        leniency: float,
        identities: Identities,
    ) -> None:
        self._tracks, self._model, self._link, self._identities = tracks, model, link, identities
        self._emax, self._leniency = emax, leniency
        self._open = np.arange(len(model.arcs.tail))  # the arcs still in question

    def next(self, made: pl.DataFrame) -> pl.DataFrame:
        """Run one flow, merge what it links, and return its links and near misses."""
        tracks, model, link = self._tracks, self._model, self._link
        labels = self._identities.labels.copy()
        self._open = self._open[_still_possible(model.arcs[self._open], labels, tracks, made)]
        indices, tails, heads = self._one_per_pair(labels)
        arcs, timing = model.arcs[indices], model.timing[indices]
        weights = np.bincount(labels, tracks.weights, len(tracks))
        distances = arcs.distance
        if made.height:
            # Each track is another view, so a short one counts for more than its crops would.
            merged = unit(group_sums(labels, np.sqrt(tracks.weights), tracks.vectors, len(tracks)))
            distances = pair_distances(merged, labels[arcs.tail], labels[arcs.head])
        same_camera = tracks.camera[arcs.tail] == tracks.camera[arcs.head]
        trust = reliability(weights[labels[arcs.tail]]) * reliability(weights[labels[arcs.head]])
        looks = model.appearance(arcs, distances, same_camera, trust)
        # Identities that cannot be one must not take the place of those that can.
        possible = distances <= self._emax
        for index in np.flatnonzero(possible & (looks + timing > PLAUSIBLE) & self._identities.any_rule):
            if self._identities.conflict(labels[arcs.tail[index]], labels[arcs.head[index]]):
                timing[index], possible[index] = IMPOSSIBLE, False
        confidence = link_probabilities(tails, heads, looks + timing)
        if link.costs == "learned":
            gains = timing + model.appearance(arcs, np.maximum(distances - self._leniency, 0), same_camera, trust)
            sure = (link_probabilities(tails, heads, gains) if self._leniency else confidence) >= link.min_confidence
            gains = np.where(sure, np.maximum(gains, 0) + 0.01, 0)
        else:
            looks, timing = -paper_cost(distances, self._emax, link.costs), -paper_cost(arcs.gap, link.tmax, link.costs)
            gains = 2 + looks + timing
        chosen = best_links(tails, heads, np.where(possible, gains, 0))
        chosen = chosen[np.argsort(-(looks + timing)[chosen], kind="stable")]
        linked = np.zeros(len(indices), bool)
        pairs = zip(arcs.tail[chosen].tolist(), arcs.head[chosen].tolist(), strict=True)
        linked[chosen] = [self._identities.merge(*pair) for pair in pairs]
        columns = arcs.tail, arcs.head, linked, confidence, distances, arcs.gap, -looks, -timing
        return _table(*columns).filter(linked | (confidence >= NEAR_MISS))

    def _one_per_pair(self, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The best-timed arc between each two identities that could be one, and those identities in order of start."""
        arcs, count = self._model.arcs[self._open], len(labels)
        first_track = np.full(count, count)
        np.minimum.at(first_track, labels, np.arange(count))
        tails, heads = np.sort([first_track[labels[arcs.tail]], first_track[labels[arcs.head]]], axis=0)
        order = np.argsort(-self._model.timing[self._open], kind="stable")
        best = order[np.unique((tails * count + heads)[order], return_index=True)[1]]
        return self._open[best], tails[best], heads[best]


def _still_possible(arcs: Arcs, labels: np.ndarray, tracks: NetworkTracks, made: pl.DataFrame) -> np.ndarray:
    """An arc is spent once its ends are one person, or either has been seen again during its gap."""
    onward = made.filter(pl.col("gap") >= -CLOCK_SLACK)
    tails, heads = onward["from_track"].to_numpy(), onward["to_track"].to_numpy()
    next_seen, last_seen = np.full(len(tracks), np.inf), np.full(len(tracks), -np.inf)
    np.minimum.at(next_seen, tails, tracks.start[heads])
    np.maximum.at(last_seen, heads, tracks.end[tails])
    unseen = (next_seen[arcs.tail] >= tracks.start[arcs.head]) & (last_seen[arcs.head] <= tracks.end[arcs.tail])
    return (labels[arcs.tail] != labels[arcs.head]) & (unseen | (arcs.gap < -CLOCK_SLACK))


def _stated(tracks: NetworkTracks, pairs: Sequence[tuple[int, int]]) -> pl.DataFrame:
    """The links that a person has confirmed, as round 0."""
    tails, heads = np.sort(np.array(pairs, int).reshape(-1, 2), axis=1).T
    measured = pair_distances(tracks.vectors, tails, heads), tracks.start[heads] - tracks.end[tails]
    ones, zeros = np.ones(len(tails)), np.zeros(len(tails))
    return _table(tails, heads, ones, ones, *measured, zeros, zeros)


def _table(*columns: np.ndarray) -> pl.DataFrame:
    return pl.DataFrame(dict(zip(LINKS, (*columns, np.zeros(len(columns[0]))), strict=True))).cast(LINKS)
