"""What ground truth adds to the page."""

from pathlib import Path
from typing import Any

import polars as pl

from widearea.evaluation.results import evaluate, truth_for_run
from widearea.evaluation.scoring import true_ids
from widearea.evaluation.tables import score_tables
from widearea.evaluation.truth import load_truth
from widearea.store import Run


def scored(run: Run, truth: str | Path, cameras: list[str] | None = None, **reading: Any) -> dict[str, Any]:
    """The evaluator's tables and notes and, where true ids hold across cameras, whom each track shows."""
    scores = evaluate(run, truth, cameras=cameras, **reading)
    fitted = truth_for_run(load_truth(truth, **reading), run, cameras)
    shown = []
    if fitted.is_network:
        tracks = run.tracks.filter(pl.col("camera").is_in(list(fitted.cameras)))
        shown = true_ids(tracks, fitted).select("track", "true_id").rows()
    return {
        "overall": {name: value for name, value in scores.items() if isinstance(value, int | float)},
        "tables": [{"title": table.title, "rows": table.rows} for table in score_tables(scores)],
        "notes": scores["notes"],
        "trueIds": shown,
    }
