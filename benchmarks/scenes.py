"""Accuracy, speed and memory on every scene, beside the peer: python -m benchmarks.scenes DATA --peer PEER.py"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import polars as pl

from widearea.evaluation.scoring import score_tracks
from widearea.evaluation.truth import load_truth


def measured(command: list[object]) -> tuple[float, float]:
    """A whole process's wall seconds and peak memory in MB."""
    began = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    return time.perf_counter() - began, usage.ru_maxrss / 1024


def row(scene: Path, system: str, tracks: pl.DataFrame, seconds: float, megabytes: float, peer_seconds: float) -> str:
    scores = score_tracks(tracks, load_truth(scene))
    links = f"{scores['link_recall']:.0f} / {scores['link_precision']:.0f}" if scores.get("attempts") else ""
    cells = [f"{scores[name]:.1f}" for name in ("HOTA", "MOTA", "IDF1")]
    cells += [scores["switches"], links, f"{seconds:.1f}", f"{peer_seconds / seconds:.1f}x" * bool(peer_seconds)]
    return f"| {scene.name} | {system} | {' | '.join(map(str, cells))} | {megabytes:.0f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds scenes/NAME/*.mp4 and scenes/NAME/gt/*.txt")
    parser.add_argument("--peer", type=Path, help="a script that is called as `PEER.py SCENE OUT.csv`")
    parser.add_argument("--scenes", nargs="+", help="default: all")
    parser.add_argument("--presets", nargs="+", default=["balanced"])
    parser.add_argument("--runs", type=Path, help="keep the run folders here")
    parser.add_argument("--warm", action="store_true", help="skip the warm-ups: the models are already converted")
    arguments = parser.parse_args()
    scenes = [path for path in sorted((arguments.data / "scenes").iterdir()) if path.is_dir()]
    print("| scene | system | HOTA | MOTA | IDF1 | switches | link recall / precision | seconds | speed | MB |")
    print("|---" * 10 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        for scene in (scene for scene in scenes if scene.name in (arguments.scenes or [scene.name])):
            peer_seconds, passes = 0.0, 1 if arguments.warm else 2
            if arguments.peer:
                table = Path(scratch, "peer.csv")
                for _ in range(passes):
                    peer_seconds, megabytes = measured([sys.executable, arguments.peer, scene, table])
                print(row(scene, "peer", pl.read_csv(table), peer_seconds, megabytes, peer_seconds), flush=True)
            for preset in arguments.presets:
                out = (arguments.runs or Path(scratch)) / preset / scene.name
                command = [sys.executable, "-m", "widearea", "run", "--preset", preset, "--out", out, "--overwrite"]
                for _ in range(passes):
                    cost = measured([*command, "--cameras", *sorted(scene.glob("*.mp4"))])
                print(row(scene, preset, pl.read_parquet(out / "tracks.parquet"), *cost, peer_seconds), flush=True)


if __name__ == "__main__":
    main()
