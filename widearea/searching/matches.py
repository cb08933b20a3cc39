"""What a search returns."""

from dataclasses import dataclass, field, fields
from typing import Any

import polars as pl

from widearea.boxes import BOX
from widearea.run_times import with_dates
from widearea.searching.gallery import Gallery
from widearea.store import Chunk, read_table

CONFIDENT = 0.5


@dataclass(frozen=True)
class Match:
    run: str
    camera: str
    track: int
    person: int
    start: float  # seconds on the run's shared clock
    end: float
    date: str | None  # of `start`, if the run's clock has dates
    score: float  # what the list is sorted by
    similarity: float  # the cosine between the pooled query and the pooled track
    confidence: float  # the probability that this is the person
    confident: bool
    in_query: bool  # one of the tracks that the query stands for
    time: float  # of the best picture, as are `frame` and `box`
    frame: int
    box: list[float] | None  # None for a track without any crop
    _stored: tuple[Chunk, int] | None = field(repr=False, compare=False)  # the picture's chunk and tube

    @property
    def picture(self) -> bytes | None:
        """The best picture as a JPEG, if the run stores pictures."""
        if self._stored is None or not self._stored[0].crops.exists():
            return None
        chunk, tube = self._stored
        return next(iter(read_table(chunk.crops).filter(frame=self.frame, tube=tube)["picture"]), None)

    def as_dict(self) -> dict[str, Any]:
        return {own.name: getattr(self, own.name) for own in fields(self) if own.repr}


def matches_of(gallery: Gallery, found: pl.DataFrame) -> list[Match]:
    """Describe one run's candidates. A track's best picture is its `best_frame`, or else its clearest crop."""
    run = gallery.run
    crops = run.crop_index.filter(pl.col("track").is_in(found["track"].to_list()))
    crops = crops.join(found.select("track", "best_frame"), on="track").sort(
        pl.col("frame").eq_missing(pl.col("best_frame")), pl.col("visible") ** 2 * pl.col("score"), "frame"
    )
    best = {crop["track"]: crop for crop in crops.to_dicts()}
    matches = []
    for row in with_dates(found.with_columns(date="start"), run, "date").to_dicts():
        crop, camera = best.get(row["track"]), row["camera"]
        matches.append(
            Match(
                run=str(run.folder),
                **{name: row[name] for name in ("camera", "track", "person", "start", "end", "in_query")},
                **{name: round(row[name], 5) for name in ("score", "similarity", "confidence")},
                date=row["date"] if run.origin else None,
                confident=row["confidence"] >= CONFIDENT,
                time=crop["time"] if crop else row["start"],
                frame=crop["frame"] if crop else row["first_frame"],
                box=[round(crop[side], 1) for side in BOX] if crop else None,
                _stored=(run.chunk(camera, crop["chunk"]), crop["tube"]) if crop else None,
            )
        )
    return matches
