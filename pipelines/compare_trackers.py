"""Score several runs, or other trackers' files, against one ground truth."""

import argparse

import widearea

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("results", nargs="+", help="run folders, result files, or folders of them")
parser.add_argument("--truth", required=True)
parser.add_argument("--format", help="mot, duke, aicity or nlpr")
parser.add_argument("--cameras", nargs="+", help="the cameras or sequences that all of them cover")
arguments = parser.parse_args()

print(" HOTA   MOTA   IDF1  switches")
for result in arguments.results:
    scores = widearea.evaluate(result, arguments.truth, format=arguments.format, cameras=arguments.cameras)
    print("{HOTA:5.1f}  {MOTA:5.1f}  {IDF1:5.1f}  {switches:8}".format(**scores), result, *scores["notes"], sep="  ")
