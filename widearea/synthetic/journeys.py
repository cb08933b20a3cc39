"""Who walks through which camera, and when. The cameras stand in a row along one street, with gaps between them."""

from dataclasses import dataclass

import numpy as np

HORIZON = 0.1  # like every length here, in picture heights
HEIGHT_PER_DEPTH = 0.52  # a person's height over the distance from the horizon down to their feet
OUT_OF_SIGHT = 0.3  # body heights beyond the picture's edge at which a visit starts and ends
EMPTY_SECONDS = 0.5  # at both ends of the scene
GREATEST_HASTE = 1.7  # how much faster people walk in a scene that is too short for their journey


@dataclass(frozen=True)
class Visit:
    """One person's straight walk across one camera's picture."""

    person: int
    camera: int
    start: float  # seconds
    end: float
    enters: tuple[float, float]  # where the feet are: x, y
    leaves: tuple[float, float]

    def feet(self, time: float) -> np.ndarray:
        return self.enters + np.subtract(self.leaves, self.enters) * (time - self.start) / (self.end - self.start)


def body_height(feet_y: float) -> float:
    return HEIGHT_PER_DEPTH * (feet_y - HORIZON)


def plan_visits(people: int, cameras: int, seconds: float, aspect: float, random: np.random.Generator) -> list[Visit]:
    """Every third person stays with one camera; the others walk on to the next. People are numbered from 1."""
    visits = []
    for index in range(people):
        direction = 1 if index % 2 == 0 else -1
        stops = 1 if index % 3 == 2 else min(2, cameras)
        first = int(random.integers(cameras - stops + 1))
        route = list(range(first, first + stops))[::direction]
        paths = [_path(aspect, random)[::direction] for _ in route]
        speed = random.uniform(0.75, 0.95)  # body heights a second
        crossings = [abs(b[0] - a[0]) / body_height((a[1] + b[1]) / 2) / speed for a, b in paths]
        transit = random.uniform(2, 3)

        needed, available = sum(crossings) + transit * (stops - 1), max(seconds - 2 * EMPTY_SECONDS, 0.1)
        haste = float(np.clip(needed / available, 1, GREATEST_HASTE))
        spare = max(available - needed / haste, 0)
        time = EMPTY_SECONDS + spare * index / max(people - 1, 1)
        for camera, (enters, leaves), crossing in zip(route, paths, crossings, strict=True):
            visits.append(Visit(index + 1, camera, time, time + crossing / haste, enters, leaves))
            time += (crossing + transit) / haste
    return visits


def _path(aspect: float, random: np.random.Generator) -> list[tuple[float, float]]:
    """From beyond the left edge to beyond the right."""
    left_y, right_y = random.uniform(0.72, 0.92) + random.uniform(-0.05, 0.05, 2)
    return [(-OUT_OF_SIGHT * body_height(left_y), left_y), (aspect + OUT_OF_SIGHT * body_height(right_y), right_y)]
