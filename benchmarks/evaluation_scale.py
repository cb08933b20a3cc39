"""Time and peak memory of `widearea eval` on generated AI City files: python benchmarks/evaluation_scale.py [BOXES]"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

STAY = 700  # frames per visit
IN_VIEW = 12  # people per frame


def write_camera(folder: Path, camera: int, boxes: int, random: np.random.Generator) -> None:
    """Everyone crosses this camera and one other. The tracker is a little off, and changes id in every fifth visit."""
    visit, step = np.divmod(np.arange(boxes), STAY)
    person = camera // 2 * boxes + visit
    lane = random.uniform(0, 800, visit[-1] + 1)[visit]
    truth = pl.DataFrame({"id": person, "frame": 1 + step + visit * STAY // IN_VIEW + camera % 2 * 2 * STAY})
    truth = truth.with_columns(left=np.where(visit % 2, step, STAY - step) * 2.5, top=lane, width=80, height=200)
    found = truth.with_columns(
        id=2 * person + ((visit % 5 == 0) & (step > STAY / 2)),
        left=pl.col("left") + random.normal(0, 8, boxes),
        top=pl.col("top") + random.normal(0, 8, boxes),
    )
    for name, rows in (("truth", truth), ("found", found)):
        with (folder / f"{name}.txt").open("ab") as file:
            rows = rows.select(pl.lit(camera).alias("camera"), pl.all(), x=-1, y=-1)
            rows.write_csv(file, include_header=False, separator=" ", float_precision=1)


def main(boxes: int = 10_000_000, cameras: int = 8) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for camera in range(cameras):
            write_camera(Path(folder), camera, boxes // cameras, np.random.default_rng(camera))
        command = ["eval", f"{folder}/found.txt", "--truth", f"{folder}/truth.txt", "--format", "aicity", "--fps", "60"]
        began = time.perf_counter()
        output = subprocess.check_output([sys.executable, "-m", "widearea", *command, "--json"])
    scores, peak = json.loads(output), resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024
    print({name: round(scores[name], 1) for name in ("true_boxes", "boxes", "true_ids", "ids", "HOTA", "IDF1")})
    print(f"{time.perf_counter() - began:.0f} s, {peak / 1e9:.2f} GB")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
