"""Tracking from given detections, without pictures: python -m benchmarks.detections_alone DATA"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np

import widearea

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="holds mot/BENCHMARK/SEQUENCE folders")
benchmarks = sorted((parser.parse_args().data / "mot").glob("MOT*"))
print("| benchmark | sequences | mean HOTA | mean MOTA | mean IDF1 | times real time |\n|---|---|---|---|---|---|")
for benchmark in benchmarks:
    scores, footage, seconds = [], 0.0, 0.0
    for sequence in sorted(benchmark.iterdir()):
        with tempfile.TemporaryDirectory() as out:
            began = time.perf_counter()
            run = widearea.run(detections=sequence / "det/det.txt", out=out)
            seconds += time.perf_counter() - began
            footage += run.camera(run.cameras[0])["seconds"]
            result = widearea.evaluate(run, sequence)
            scores.append([result[name] for name in ("HOTA", "MOTA", "IDF1")])
    means = " | ".join(f"{mean:.1f}" for mean in np.mean(scores, axis=0))
    print(f"| {benchmark.name} | {len(scores)} | {means} | {footage / seconds:.0f} |")
