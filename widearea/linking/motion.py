"""How well one fragment's start continues another's end."""

import numpy as np

from widearea.boxes import area, centres, intersection
from widearea.linking.fragments import SPEED_PRIOR, Fragments
from widearea.linking.pairs import ranges

TURNING = np.array([0.25, 0.12])  # change of velocity in x and y: body heights a second, per root of a second
BEND_SECONDS = 0.6
JITTER = np.array([0.04, 0.05])  # body heights by which a partly hidden person's box is off
HEIGHT_NOISE, HEIGHT_DRIFT = 0.13, 0.05  # of the log height; the drift is per second
HIDDEN = 0.5  # the share of a person that must be covered to explain a missed detection
TAILS = 4.0  # degrees of freedom of Student's t


def log_student(residual: np.ndarray, variance: np.ndarray | float) -> np.ndarray:
    return -0.5 * np.log(2 * np.pi * variance) - (TAILS + 1) / 2 * np.log1p(residual**2 / variance / TAILS)


def measured_turning(fragments: Fragments) -> np.ndarray:
    """How fast velocities change in this camera, from how its paths bend. A moving camera bends them all."""
    seen, rows = fragments.sightings, fragments.in_turn
    owner = fragments.labels[rows]
    inner = (seen.time[rows] - fragments.start[owner] >= BEND_SECONDS) & (
        fragments.end[owner] - seen.time[rows] >= BEND_SECONDS
    )
    if seen.step[rows[inner]].sum() < 5:
        return TURNING
    clock = seen.time[rows] + owner * (np.ptp(seen.time) + 1)  # the fragments laid end to end
    around = clock[inner] + BEND_SECONDS * np.array([[-1], [0], [1]])
    bends = np.array([[1, -2, 1] @ np.interp(around, clock, axis) for axis in centres(seen.boxes[rows]).T])
    typical = np.quantile(np.abs(bends) / seen.boxes[rows[inner], 3], 0.68, axis=1) / np.sqrt(2 / 3 * BEND_SECONDS**3)
    return np.maximum(typical, TURNING)


def motion_evidence(fragments: Fragments, tails: np.ndarray, heads: np.ndarray, turning: np.ndarray) -> np.ndarray:
    """The log density of the head's position (per square body height), and the log odds of its velocity and size."""
    before, after = fragments.leaving, fragments.entering
    gap = (fragments.start[heads] - fragments.end[tails])[:, None]
    span = np.abs(gap)
    height = np.maximum(before.height[tails], after.height[heads])[:, None]
    v0, v1 = before.velocity[tails] / height, after.velocity[heads] / height
    unsure0, unsure1, turning = before.velocity_variance[tails], after.velocity_variance[heads], turning**2 * span
    # The velocity across the gap leans on whichever end knows it better.
    w0, w1 = 1 / (unsure0 + turning / 3), 1 / (unsure1 + turning / 3)
    offset = (after.position[heads] - before.position[tails]) / height - gap * (w0 * v0 + w1 * v1) / (w0 + w1)
    variance = before.position_variance[tails] + after.position_variance[heads] + JITTER**2 + span**2 / (w0 + w1)
    place = log_student(offset, variance)
    change = unsure0 + unsure1 + turning + 0.01
    heading = log_student(v1 - v0, change) - log_student(v1 - v0, change + SPEED_PRIOR**2)
    growth = np.log(after.height[heads] / before.height[tails])
    size = log_student(growth, HEIGHT_NOISE**2 + (HEIGHT_DRIFT * span[:, 0]) ** 2) - log_student(growth, 0.4**2)
    return (place + heading).sum(axis=1) + size


def exposure(fragments: Fragments, tails: np.ndarray, heads: np.ndarray) -> np.ndarray:
    """The share of each gap in which the person, walking straight, would have been hidden by nobody else."""
    seen = fragments.sightings
    before, after = fragments.last[tails], fragments.first[heads]
    exposed = np.zeros(len(tails))
    for share in (0.2, 0.5, 0.8):
        boxes = (1 - share) * seen.boxes[before] + share * seen.boxes[after]
        look = np.round((1 - share) * seen.look[before] + share * seen.look[after]).astype(int)
        arc, other = ranges(np.searchsorted(seen.look, look), np.searchsorted(seen.look, look, "right"))
        covered = intersection(boxes[arc], seen.boxes[other]) * seen.score[other] ** 0.5
        exposed += np.clip(1 - np.bincount(arc, covered, len(tails)) / area(boxes) / HIDDEN, 0, 1) / 3
    return exposed


def line_errors(fragments: Fragments, tails: np.ndarray, heads: np.ndarray) -> np.ndarray:
    """The paper's motion term: how far, in body heights, each fragment's line passes from the other's end."""
    before, after = fragments.leaving, fragments.entering
    gap = (fragments.start[heads] - fragments.end[tails])[:, None]
    moved = after.position[heads] - before.position[tails]
    errors = [np.hypot(*(moved - gap * velocity).T) for velocity in (before.velocity[tails], after.velocity[heads])]
    return (errors[0] + errors[1]) / (before.height[tails] + after.height[heads])
