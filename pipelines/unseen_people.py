"""Scoring a run's handovers on the people whom its encoder was not trained on."""

from dataclasses import replace

import polars as pl

from widearea.evaluation.results import truth_for_run
from widearea.evaluation.scoring import score_links, true_ids
from widearea.evaluation.truth import load_truth


def people_in(run, scene):
    """The true ids that the run's tracks show."""
    return set(true_ids(run.tracks, truth_for_run(load_truth(scene), run))["true_id"].drop_nulls())


def score_unseen(run, scene, seen):
    """The handovers of the true ids outside `seen`, and every attempted link that has such a person at either end.

    Seen people stay in the footage, so confusing one with an unseen person is a mismatch.
    """
    truth = truth_for_run(load_truth(scene), run)
    tracks = run.appearances.join(true_ids(run.tracks, truth), on=["camera", "track"]).sort("person", "start")
    is_seen = pl.col("true_id").is_in(list(seen)).fill_null(False)
    cut = pl.col("person").ne_missing(pl.col("person").shift()) | (is_seen & is_seen.shift(fill_value=False))
    boxes = run.tracks.drop("person").join(tracks.select("track", person=cut.cum_sum()), on="track")
    unseen = {
        name: replace(camera, boxes=camera.boxes.filter(~pl.col("id").is_in(list(seen))))
        for name, camera in truth.cameras.items()
    }
    return score_links(boxes, replace(truth, cameras=unseen))
