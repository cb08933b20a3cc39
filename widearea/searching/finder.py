"""`search`: from a person, a track, photos or a place to ranked tracks."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from widearea.errors import InputError
from widearea.searching.gallery import Folder, open_galleries
from widearea.searching.matches import Match, matches_of
from widearea.searching.query import Query, rows_of, track_at
from widearea.searching.ranking import candidates, reranked
from widearea.searching.steps import DEPTH, PHI, SHORTLIST, Steps

if TYPE_CHECKING:
    from widearea.reid.loading import EncoderChoice
    from widearea.searching.photos import Photo

TOP = 20


def search(
    runs: Folder | Sequence[Folder],
    *,
    person: int | None = None,
    track: int | None = None,
    image: "Photo | Sequence[Photo] | None" = None,
    at: Sequence[Any] | None = None,
    cameras: str | Sequence[str] = (),
    start: object = None,
    end: object = None,
    top: int = TOP,
    links: bool = True,
    steps: str | Sequence[str] = (),
    phi: float | None = None,
    depth: int | None = None,
    second_encoder: "EncoderChoice | None" = None,
    choose: int | Sequence[int] = (),
    cropped: bool = False,
    encoder: "EncoderChoice | None" = None,
    detector: str | None = None,
    device: str = "auto",
) -> list[Match]:
    """The tracks most likely to show someone, best first. If no match is `confident`, the person was not found.

    Give one of `person`, `track`, `image` (files or BGR arrays) and `at` (camera, time, x, y); numbers and places are
    the first run's. The tracks that `person` or `at` stands for are listed first. `links=False` ranks by looks
    alone, and `steps` turns on the paper's steps, by name or as "all".
    """
    photos, cameras = _listed(image), _listed(cameras)
    if (person is not None) + (track is not None) + bool(photos) + (at is not None) != 1:
        raise InputError("say whom to look for with exactly one of --person, --track, --image and --at")
    if top < 1:
        raise InputError(f"--top is {top}: give 1 or more")
    chosen = Steps.named(steps, PHI if phi is None else phi, DEPTH if depth is None else depth)
    for flag, value, step, used in (
        ("--phi", phi, "poses", "poses" in chosen.on),
        ("--depth", depth, "retrieval", chosen.rank_images),
        ("--second-encoder", second_encoder, "self-similarity", "self-similarity" in chosen.on),
    ):
        if value is not None and not used:
            raise InputError(f"{flag} belongs to a step that is off: add --steps {step}, or --steps all")
    galleries = open_galleries(runs, cameras)
    home, allowed = galleries[0], [gallery.within(cameras, start, end) for gallery in galleries]

    if photos:
        from widearea.searching.photos import photo_crops

        query = Query(
            home, chosen, photos=photo_crops(photos, home, _listed(choose), cropped, encoder, detector, device)
        )
    elif person is not None:
        query = Query(home, chosen, rows_of(home, "person", person))
    elif track is not None:
        query = Query(home, chosen, rows_of(home, "track", track))
        allowed[0] = allowed[0] & (home.ids != track)
    else:
        query = Query(home, chosen, rows_of(home, "track", track_at(home, at or ())))
    if not query.weight and not (links and np.count_nonzero(home.people == home.people[query.rows[0]]) > 1):
        raise InputError(f"track {home.ids[query.rows[0]]} was too short or too hidden to crop: search for another")

    crowd = sum(gallery.run.manifest["linked"]["people"] for gallery in galleries)
    count = max(top, SHORTLIST + len(query.rows)) if chosen.rank_images else top
    listed = [
        candidates(query, gallery, allowed[place], links, count, crowd).with_columns(gallery=place)
        for place, gallery in enumerate(galleries)
    ]
    found = pl.concat(listed, how="vertical_relaxed").sort("score", descending=True, maintain_order=True)
    if chosen.rank_images:
        from widearea.reid.loading import load_encoder

        second = None if second_encoder is None else load_encoder(second_encoder, device)
        found = reranked(query, galleries, found, second).sort("score", descending=True, maintain_order=True)
    by_run = found.head(top).group_by("gallery", maintain_order=True)
    matches = [match for (place,), rows in by_run for match in matches_of(galleries[place], rows)]
    return sorted(matches, key=lambda match: -match.score)


def _listed(value: Any) -> list[Any]:
    return [] if value is None else [value] if isinstance(value, str | int | os.PathLike | np.ndarray) else list(value)
