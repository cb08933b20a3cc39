"""What a video shows when: which cameras, at which moments of the shared clock."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from widearea.run_times import stretches
from widearea.store import Run

Span = tuple[float, float]
ROUNDING = 0.01  # of a frame


@dataclass(frozen=True)
class Shot:
    cameras: Sequence[str]
    moments: np.ndarray  # one per picture of the video
    title: str = ""


def side_by_side(run: Run, cameras: Sequence[str], window: Span, fps: float) -> list[Shot]:
    """One shot of all cameras, which skips the time when none of them recorded."""
    spans = sorted(span for camera in cameras for span in stretches(run, camera))
    return [Shot(cameras, np.concatenate([np.empty(0), *_moments(spans, window, fps)]))]


def journey(run: Run, person: int, cameras: Sequence[str], window: Span, fps: float) -> list[Shot]:
    """A shot per visit. Time only runs forward: where views overlap, the cut comes when the earlier visit ends."""
    visits = run.appearances.filter(pl.col("camera").is_in(cameras), person=person).sort("start")
    spans = [(start, end + 1 / run.camera(name)["fps"]) for name, start, end in visits["camera", "start", "end"].rows()]
    return [
        Shot([camera], moments, f"Person {person}, visit {place} of {visits.height}")
        for place, (camera, moments) in enumerate(zip(visits["camera"], _moments(spans, window, fps), strict=True), 1)
    ]


def _moments(spans: Iterable[Span], window: Span, fps: float) -> Iterable[np.ndarray]:
    """The moments of each span that lie in the window, and that no earlier span has covered."""
    reached, last = window
    for start, end in spans:
        start = max(start, reached)
        count = max(math.ceil((min(end, last) - start) * fps - ROUNDING), 0)
        yield start + np.arange(count) / fps
        reached = start + count / fps
