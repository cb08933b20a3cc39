"""The paper's Table V: links between DukeMTMC's cameras 2 and 5, with the linker as published, for each encoder."""

import argparse
import sys

import widearea

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("root", help="your copy of DukeMTMC")
parser.add_argument("--split", default="trainval", help="the paper's is trainval, 50 minutes")
parser.add_argument("--encoders", nargs="+", default=["default", "histogram"], help="names, or files from `train`")
parser.add_argument("--preset", default="paper")
parser.add_argument("--out", default="runs/table-v")
arguments = parser.parse_args()

batch = widearea.batch_dukemtmc(
    arguments.root,
    arguments.out,
    split=arguments.split,
    cameras=[2, 5],
    encoders=arguments.encoders,
    preset=arguments.preset,
    announce=print,
)
print(batch)
sys.exit(1 if batch.failures else 0)
