"""How a run's links between cameras change with Emax."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from widearea.evaluation.scoring import score_links
from widearea.evaluation.truth import Truth
from widearea.files import atomic
from widearea.pipeline.relink import linked_tracks
from widearea.store import Run

EMAX_FACTORS = (0.4, 0.6, 0.7, 0.8, 0.9, 1.0, 1.1, 1.2, 1.4, 1.7)  # of the Emax that the run used
LARGEST_DISTANCE = 2.0
AXES = ["link_recall", "link_precision"]


def sweep_emax(run: Run, truth: Truth) -> list[dict[str, float]]:
    """The handover scores at Emax values around the run's own. One camera has none."""
    if not truth.is_network or len(truth.cameras) < 2:
        return []
    values = {min(round(factor * run.manifest["linked"]["emax"], 3), LARGEST_DISTANCE) for factor in EMAX_FACTORS}
    return [{"emax": emax} | score_links(linked_tracks(run, {"emax": emax}), truth) for emax in sorted(values)]


def plot_sweep(points: Sequence[Mapping[str, Any]], path: Path) -> None:
    """One curve per `encoder` and `job` of the points, with the lowest Emax marked at each place that it reaches."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 5), dpi=130, layout="constrained")
    axes = figure.subplots()
    table = pl.DataFrame(points)
    lines = {}
    for key, curve in table.group_by(
        [name for name in ("job", "encoder") if name in table.columns], maintain_order=True
    ):
        curve = curve.filter(pl.col("attempts") > 0).unique(AXES, keep="first", maintain_order=True)
        (line,) = axes.plot(*curve.select(AXES), marker="o", markersize=4, clip_on=False)
        lines[", ".join(key).replace("$", r"\$")] = line
        for emax, *place in curve.select("emax", *AXES).rows():
            axes.annotate(
                f"{emax:.2f}", tuple(place), (3, -10), textcoords="offset points", size=7, color=line.get_color()
            )
    axes.set(xlim=(0, 100), ylim=(0, 100), xlabel="link recall, %", ylabel="link precision, %")
    axes.set_title("Links between cameras as Emax varies", pad=12)
    axes.grid(alpha=0.3)
    axes.legend(lines.values(), lines, loc="lower left")
    with atomic(path) as partial:
        figure.savefig(partial)
