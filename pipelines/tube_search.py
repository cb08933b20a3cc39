"""The tube-search paper's Table 3 and Figure 10: CMC and mAP after each step, and against phi.

    python pipelines/tube_search.py DATA OUT [--encoders osnet_x0_25 histogram] [--second-encoder ENCODER]

DATA is iLIDS-VID, PRID-2011, MARS or <camera>/<person>/<frame>.jpg. Each encoder gets a folder with a table and a plot.
"""

import argparse
from pathlib import Path

import widearea

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("data", type=Path)
parser.add_argument("out", type=Path)
parser.add_argument("--encoders", nargs="+", default=["retail-0277", "osnet_x0_25", "histogram"])
parser.add_argument("--second-encoder", help="measures self-similarity, such as a file from `widearea train`")
parser.add_argument("--split-files", type=Path, help="where the official .mat splits are, if not in DATA")
arguments = parser.parse_args()

for encoder in arguments.encoders:
    report = widearea.eval_reid(
        arguments.data, encoder, steps=True, second_encoder=arguments.second_encoder, split_files=arguments.split_files
    )
    report.write(arguments.out / Path(encoder).stem)
    print(report.table().markdown(), end="\n\n", flush=True)
