"""The paper's ablations: flow, recurrence, pooling, cell type, and probe and gallery length.

    python pipelines/reid_ablations.py DATA OUT [--splits 1 2 3] [--epochs 600] [--preset paper]

Networks are kept in OUT, so the script continues where it stopped.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import widearea
from widearea.evaluation.tables import Table

VARIANTS = {
    "rnn": {},
    "rnn-colour-only": {"flow": False},
    "none": {"cell": "none"},
    "none-colour-only": {"cell": "none", "flow": False},
    "none-max-pooling": {"cell": "none", "pooling": "max"},
    **{cell: {"cell": cell} for cell in ("lstm", "gru", "lstm-r", "gru-r")},
}
WHOLE_TRACK = 512  # the paper embeds a track as one sequence

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("data", type=Path)
parser.add_argument("out", type=Path)
parser.add_argument("--splits", type=int, nargs="+", default=[1, 2, 3])
parser.add_argument("--split-files", type=Path)
parser.add_argument("--preset", default="batched")
parser.add_argument("--epochs", type=int)
parser.add_argument("--lengths", type=int, nargs="+", default=[1, 2, 4, 8, 16, 32, 64, 128])
arguments = parser.parse_args()

schedule = {} if arguments.epochs is None else {"epochs": arguments.epochs}
folder = arguments.out / f"{arguments.data.resolve().name}-{arguments.preset}-{arguments.epochs or 'full'}"
for name, variant in VARIANTS.items():
    for split in arguments.splits:
        if not (weights := folder / f"{name}-{split}.safetensors").exists():
            recipe = {"preset": arguments.preset, **schedule, **variant}
            widearea.train(arguments.data, weights, split=split, split_files=arguments.split_files, **recipe)


def score(names, **lengths):
    patterns = [folder / f"{name}-{{split}}.safetensors" for name in names]
    protocol = {"splits": arguments.splits, "split_files": arguments.split_files, "clip_length": WHOLE_TRACK}
    metric = "euclidean" if arguments.preset == "paper" else "cosine"
    return widearea.eval_reid(arguments.data, patterns, metric=metric, **protocol, **lengths)


report = score(VARIANTS)
report = replace(report, results=[replace(own, name=name) for own, name in zip(report.results, VARIANTS, strict=True)])
report.write(folder)
print(report.table().markdown(), end="\n\n")

rows = [
    {"probe": probe}
    | {
        f"gallery {gallery}": str(
            score(["rnn"], probe_frames=probe, gallery_frames=gallery).results[0].measures["rank-1"]
        )
        for gallery in arguments.lengths
    }
    for probe in arguments.lengths
]
print(Table("lengths", "Rank-1 by the frames of probe and gallery", rows).markdown())
