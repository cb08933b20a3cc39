"""Crops a second of each encoder on all cores, input preparation included.

python benchmarks/encoder_speed.py DATA ENCODER...
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from widearea.datasets.reid import load_reid_set
from widearea.reid.loading import load_encoder
from widearea.weights.devices import default_workers

CROPS_PER_CALL = 16

tracks = [track.read(slice(CROPS_PER_CALL)) for track in load_reid_set(Path(sys.argv[1])).tracks[:60]]
for name in sys.argv[2:]:
    encoder = load_encoder(name)
    length = encoder.clip_length
    calls = [[crops[first : first + length] for first in range(0, len(crops), length)] for crops in tracks]
    with ThreadPoolExecutor(default_workers()) as pool:  # as the pipeline calls it
        list(pool.map(encoder.embed, calls[:4]))
        began = time.perf_counter()
        width = np.concatenate(list(pool.map(encoder.embed, calls))).shape[1]
    print(f"{encoder.name}: {sum(map(len, tracks)) / (time.perf_counter() - began):,.0f} crops/s, {width} values")
