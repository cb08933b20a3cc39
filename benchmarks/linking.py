"""What each part of the linker adds, and whether its confidence holds: python -m benchmarks.linking DATA RUNS"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import widearea
from widearea.evaluation.scoring import score_tracks, true_ids
from widearea.evaluation.truth import load_truth
from widearea.pipeline.relink import linked_tracks

PLAIN = {"normalise": False, "learn_routes": False, "split_tubes": False}
VARIANTS = {
    "the paper's costs, 1 - exp(-sqrt(x / s))": PLAIN | {"costs": "paper-sqrt"},
    "the paper's costs, 1 - exp(-(x / s)²)": PLAIN | {"costs": "paper"},
    "likelihood ratios, and Emax from the footage": PLAIN,
    "+ embeddings normalised per camera": PLAIN | {"normalise": True},
    "+ tubes split at switches": {"learn_routes": False},
    "+ learned routes and zones": {"learn_pace": False},
    "+ walking pace (the default)": {},
}


def ablation(runs: dict[Path, widearea.Run]) -> None:
    print(f"| IDF1 (link recall / precision) | {' | '.join(scene.name for scene in runs)} |")
    print("|---" * (len(runs) + 1) + "|")
    for name, settings in VARIANTS.items():
        cells = []
        for scene, run in runs.items():
            scores = score_tracks(linked_tracks(run, settings), load_truth(scene))
            links = (
                f" ({scores['link_recall']:.0f} / {scores['link_precision']:.0f})" if scores.get("handovers") else ""
            )
            cells.append(f"{scores['IDF1']:.1f}{links}")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def calibration(scene: Path, run: widearea.Run) -> None:
    """The expected calibration error, in ten bins of confidence."""
    shown = true_ids(run.tracks, load_truth(scene))
    first, second = (pl.col(end).replace_strict(shown["track"], shown["true_id"]) for end in ("from_track", "to_track"))
    links = run.links.with_columns(right=(first == second).fill_null(False), bin=(pl.col("confidence") * 9.999).floor())
    for kind, own in (("links made", links.filter("linked")), ("with near misses", links)):
        bins = own.group_by("bin").agg(pl.len(), pl.mean("confidence"), pl.mean("right")).sort("bin")
        error = np.average((bins["confidence"] - bins["right"]).abs(), weights=bins["len"])
        print(f"{scene.name}, {kind}: {own.height}, expected calibration error {error:.3f}")


def strangers(scene: Path, run: widearea.Run, seconds: float = 180) -> None:
    """The start of one camera beside the end of the other, so that they share nobody."""
    length = run.camera(run.cameras[1])["seconds"]
    with tempfile.TemporaryDirectory() as out:
        apart = widearea.run(sorted(scene.glob("*.mp4")), out, offsets=[0, seconds - length], start=0, end=seconds)
        crossing = apart.appearances.filter(pl.col("camera").n_unique().over("person") > 1).height
        print(f"{scene.name}, cameras that share nobody: {crossing} of {apart.appearances.height} tracks linked across")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("runs", type=Path, help="a run folder per scene, as `benchmarks.scenes --runs` keeps them")
    parser.add_argument("--open-world", default="viper-walk", help="the scene to check confidence and strangers on")
    arguments = parser.parse_args()
    runs = {arguments.data / "scenes" / path.name: widearea.Run(path) for path in sorted(arguments.runs.iterdir())}
    ablation(runs)
    scene = arguments.data / "scenes" / arguments.open_world
    calibration(scene, runs[scene])
    strangers(scene, runs[scene])


if __name__ == "__main__":
    main()
