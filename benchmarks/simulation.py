"""Simulated camera networks, for linking at sizes that no footage at hand has."""

import numpy as np

from widearea.linking.network import NetworkTracks
from widearea.reid.encoder import unit

WIDTH = 256
# Fitted to retail-0277 on viper-walk, per camera centred: strangers' cosines are 0 +- 0.088, one person's 0.35 +- 0.17.
SPECTRUM = np.exp(-np.arange(WIDTH) / 135).astype(np.float32)
CONSTANCY = (3.0, 5.5)  # beta distribution of the share of a person's embedding that all their tracks have in common
CAMERA_CAST = 0.38
DOORS = np.array([[20, 300, 120], [620, 300, 120], [320, 470, 120]], float)
CARRYING_ON = 0.5  # the share of tracks that go on to a neighbouring camera
PACE_SPREAD = 0.15


def embeddings(person: np.ndarray, camera: np.ndarray, seed: int = 0) -> np.ndarray:
    """One unit vector per track, as noisy as viper-walk's."""
    random = np.random.default_rng([seed, 1])

    def directions(count: int) -> np.ndarray:
        return unit(random.standard_normal((count, WIDTH), np.float32) * SPECTRUM)

    constancy = random.beta(*CONSTANCY, person.max() + 1).astype(np.float32)[:, None]
    own, casts = directions(len(constancy)) * np.sqrt(constancy), CAMERA_CAST * directions(camera.max() + 1)
    vectors = np.empty((len(person), WIDTH), np.float32)
    for block in np.array_split(np.arange(len(person)), len(person) // 50_000 + 1):
        who = person[block]
        vectors[block] = unit(own[who] + directions(len(who)) * np.sqrt(1 - constancy[who]) + casts[camera[block]])
    return vectors


def simulate(tracks: int, cameras: int, hours: float, seed: int = 0) -> tuple[NetworkTracks, np.ndarray]:
    """People walk a ring of cameras, either way. Returns the tracks and their true people."""
    random = np.random.default_rng(seed)
    transits = random.uniform(15, 70, cameras)
    visits = random.geometric(1 - CARRYING_ON, tracks)
    visits = np.minimum(visits, cameras)
    person = np.repeat(np.arange(tracks), visits)[:tracks]
    people, first = person[-1] + 1, np.searchsorted(person, person)
    leg, direction = np.arange(tracks) - first, random.choice([-1, 1], people)[person]
    camera = (random.integers(cameras, size=people)[person] + leg * direction) % cameras
    slowness = random.lognormal(0, PACE_SPREAD, people)[person]
    stay = 12 * slowness * random.lognormal(0, 0.1, tracks)
    transit = transits[(camera - (direction < 0)) % cameras] * slowness * random.lognormal(0, 0.1, tracks)
    elapsed = np.cumsum(stay + transit) - (stay + transit)
    start = random.uniform(0, 3600 * hours, people)[person] + elapsed - elapsed[first]
    goes_on = np.r_[person[1:] == person[:-1], False]
    entry = np.where((leg > 0) | (random.random(tracks) < 0.5), direction < 0, 2)
    exit = np.where(goes_on | (entry == 2) | (random.random(tracks) < 0.5), direction > 0, 2)
    order = np.argsort(start)
    vectors = embeddings(person[order], camera[order], seed)
    places = [DOORS[door[order]] + random.normal(0, [20, 20, 5], (tracks, 3)) for door in (entry, exit)]
    names = [f"cam{number + 1}" for number in range(cameras)]
    times = start[order], (start + stay)[order]
    return NetworkTracks(names, camera[order], *times, *places, vectors, np.full(tracks, 6.0)), person[order]


def handover_scores(tracks: NetworkTracks, truth: np.ndarray, found: np.ndarray) -> tuple[float, float]:
    """Link recall and precision in percent, over each identity's successive tracks in different cameras."""

    def agreed(own: np.ndarray, other: np.ndarray) -> float:
        order = np.argsort(own, kind="stable")
        tails, heads = order[:-1], order[1:]
        handover = (own[tails] == own[heads]) & (tracks.camera[tails] != tracks.camera[heads])
        return 100 * float((other[tails] == other[heads])[handover].mean()) if handover.any() else 0.0

    return agreed(truth, found), agreed(found, truth)
