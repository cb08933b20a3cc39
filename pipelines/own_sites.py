"""Run a manifest of your own sites or days, and export each one's visits, counts and flows."""

import argparse
import sys

import widearea

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("manifest", help="a YAML file of jobs, as in docs/batch.md")
parser.add_argument("--interval", default="1h", help="the length of a row of the counts")
parser.add_argument("--out", default="runs/sites")
arguments = parser.parse_args()

batch = widearea.batch(arguments.manifest, arguments.out, announce=print)
for job in batch.tables["jobs"].frame()["job"].unique() if "jobs" in batch.tables else []:
    run, out = batch.folder / "jobs" / job, batch.folder / "exports" / job
    widearea.export(run, out, formats=["visits", "counts", "flows"], interval=arguments.interval)
print(batch)
sys.exit(1 if batch.failures else 0)
