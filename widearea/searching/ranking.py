"""Scoring tracks against a query: all of them pooled, and a shortlist image by image."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from widearea.errors import InputError
from widearea.reid.encoder import Encoder
from widearea.searching.gallery import Gallery
from widearea.searching.query import Query, pictures_of
from widearea.searching.steps import SHORTLIST, SecondOpinion, best_first, score_images, score_tracks

LINK_WEIGHT = 2.0  # the whole range of a cosine, so that a certain link outranks any look-alike


def candidates(
    query: Query, gallery: Gallery, allowed: np.ndarray, links: bool, count: int, crowd: int
) -> pl.DataFrame:
    """The gallery's best `count` allowed tracks, with their similarity, link confidence, score and confidence."""
    own = query.rows_in(gallery)
    similarity = gallery.vectors @ query.pooled(gallery) if gallery.weights.any() else np.zeros(len(allowed))
    linked = gallery.link_confidence(own) if links and len(own) else np.zeros(len(allowed))
    linked[own] = 1
    usable = np.flatnonzero(allowed & ((gallery.weights * query.weight > 0) | (linked > 0)))
    rows = usable[best_first((similarity + LINK_WEIGHT * linked)[usable], count)]
    found, asked = gallery.tracks[rows], gallery.tracks[own]
    same_camera = found["camera"].to_numpy()[:, None] == asked["camera"].to_numpy()
    starts, ends = (found[edge].to_numpy()[:, None] for edge in ("start", "end"))
    beside = same_camera & (starts < asked["end"].to_numpy()) & (ends > asked["start"].to_numpy())
    looks = gallery.look_confidence(rows, similarity[rows], same_camera.any(axis=1), query.weight, crowd)
    return found.with_columns(
        similarity=similarity[rows].astype(float),
        linked=linked[rows],
        score=similarity[rows] + LINK_WEIGHT * linked[rows],
        confidence=np.maximum(looks * ~beside.any(axis=1), linked[rows]),  # nobody walks beside themselves
        in_query=np.isin(rows, own),
        best_frame=pl.lit(None, pl.Int64),
    )


def reranked(query: Query, galleries: Sequence[Gallery], found: pl.DataFrame, second: Encoder | None) -> pl.DataFrame:
    """Score the candidates, which come best first with their `gallery`'s place, by the images of the first few."""
    found = found.with_row_index("owner")
    parts = []
    for (place,), listed in found.filter(~pl.col("in_query")).head(SHORTLIST).group_by("gallery", maintain_order=True):
        gallery = galleries[place]
        crops = gallery.run.crops(listed["track"].to_list(), pictures=second is not None)
        if crops.height:
            crops = crops.with_columns(embedding=gallery.centred(crops, own=True))
            parts.append(crops.join(listed.select("track", "owner"), on="track", maintain_order="left"))
    if not parts or not query.weight:
        return found
    images = pl.concat(parts)
    owners = images["owner"].to_numpy()
    opinion = None
    if second:
        opinion = SecondOpinion(_embedded(query.key_crops, second), lambda places: _embedded(images[places], second))
    scores = score_images(query.poses(query.home), images["embedding"].to_numpy(), owners, query.steps, opinion)
    retrieved = images.with_columns(score=scores).filter(pl.col("score").is_finite()).sort("score")
    best_frames = dict(retrieved.select("owner", "frame").rows())
    appearance = np.where(found["in_query"], 1, score_tracks(found["similarity"].to_numpy(), scores, owners))
    return found.with_columns(
        score=appearance + LINK_WEIGHT * found["linked"].to_numpy(),
        best_frame=pl.col("owner").replace_strict(best_frames, default=None, return_dtype=pl.Int64),
    )


def _embedded(crops: pl.DataFrame, encoder: Encoder) -> np.ndarray:
    if crops["picture"].has_nulls():
        raise InputError("a run made with --no-crops stores no pictures for --second-encoder to look at: leave it out")
    return encoder.embed([[picture] for picture in pictures_of(crops)])
