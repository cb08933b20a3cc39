"""Crops a second of each encoder on all cores, input preparation included: the best of five passes.

python benchmarks/encoder_speed.py DATA ENCODER...
"""

import sys
import timeit
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from widearea.datasets.reid import load_reid_set
from widearea.reid.loading import load_encoder
from widearea.weights.devices import default_workers

TRACKS, CROPS_PER_CALL = 32, 16


def crops_per_second(encoder, tracks):
    length = encoder.clip_length
    calls = [[crops[first : first + length] for first in range(0, len(crops), length)] for crops in tracks]
    with ThreadPoolExecutor(default_workers()) as pool:  # as the pipeline calls it
        seconds = timeit.repeat(lambda: list(pool.map(encoder.embed, calls)), number=1, repeat=5)
    return sum(map(len, tracks)) / min(seconds)


tracks = [track.read(slice(CROPS_PER_CALL)) for track in load_reid_set(Path(sys.argv[1])).tracks[:TRACKS]]
for name in sys.argv[2:]:
    print(f"{name}: {crops_per_second(load_encoder(name), tracks):,.0f} crops a second")
