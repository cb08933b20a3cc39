"""Stage 3 at DukeMTMC's size and at a city's: python -m benchmarks.linking_scale [--large]"""

import argparse
import resource
import time

from benchmarks.simulation import handover_scores, simulate
from widearea.linking.people import link_people
from widearea.reid.pretrained import RETAIL_EMAX
from widearea.settings import Link

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--large", action="store_true", help="also ten times the tracks, and a million from 100 cameras")
sizes = [(7_000, 8, 85 / 60)]
if parser.parse_args().large:
    sizes += [(70_000, 8, 850 / 60), (1_000_000, 100, 24)]
print("| tracks | cameras | hours | seconds | peak GB | link recall / precision |\n|---|---|---|---|---|---|")
for count, cameras, hours in sizes:
    tracks, truth = simulate(count, cameras, hours)
    began = time.perf_counter()
    people = link_people(tracks, Link(), None, RETAIL_EMAX)
    seconds, peak = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    recall, precision = handover_scores(tracks, truth, people.person)
    print(
        f"| {count:,} | {cameras} | {hours:.1f} | {seconds:.1f} | {peak:.1f} | {recall:.1f} / {precision:.1f} |",
        flush=True,
    )
