"""The paper's Table IV: single-camera tracking at gaps of 1, 2 and 5 s, with re-id and with colour histograms.

As in the paper, the boxes are the data set's own detections, and the linker is the published one.
"""

import argparse
import sys

import widearea

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("root", help="a folder of MOTChallenge sequences")
parser.add_argument("--detections", default="det.txt", help="the file in each det folder")
parser.add_argument("--pictures", nargs="+", default=[], metavar="SEQUENCE=VIDEO", help="for sequences without img1")
parser.add_argument("--encoders", nargs="+", default=["default", "histogram"], help="names, or files from `train`")
parser.add_argument("--preset", default="paper")
parser.add_argument("--out", default="runs/table-iv")
arguments = parser.parse_args()

batch = widearea.batch_mot(
    arguments.root,
    arguments.out,
    detections=arguments.detections,
    pictures=dict(pair.split("=", 1) for pair in arguments.pictures),
    encoders=arguments.encoders,
    gaps=[1, 2, 5],
    preset=arguments.preset,
    announce=print,
)
print(batch)
sys.exit(1 if batch.failures else 0)
