"""Learned routes against NLPR_MCT's real ones: python -m benchmarks.transit_times DATA

The paths and times are real. The data set has no pictures here, so the embeddings are simulated.
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.simulation import embeddings, handover_scores
from widearea.linking.learned_routes import learned_routes
from widearea.linking.network import NetworkTracks
from widearea.linking.people import link_people
from widearea.reid.pretrained import RETAIL_EMAX
from widearea.settings import Link

FPS = {"set1": 20, "set3": 25, "set4": 25}
VISIT_GAP = 5


def visits(path: Path, fps: float) -> pl.DataFrame:
    names = ["camera", "frame", "id", "left", "top", "width", "height"]
    boxes = pl.read_csv(
        path, has_header=False, new_columns=names, schema_overrides=[pl.Int64] * 3 + [pl.Float64] * 4
    ).sort("id", "camera", "frame")
    time = pl.col("frame") / fps
    place = pl.concat_arr(pl.col("left") + pl.col("width") / 2, pl.col("top") + pl.col("height"), "height")
    boxes = boxes.with_columns(visit=(time.diff().abs() > VISIT_GAP).cum_sum().fill_null(0), place=place)
    ends = {"start": time.first(), "end": time.last(), "entry": pl.first("place"), "exit": pl.last("place")}
    return boxes.group_by("id", "camera", "visit").agg(**ends).sort("start", "id", "camera")


def compare(path: Path) -> None:
    table = visits(path, FPS[path.stem])
    camera, person = table["camera"].to_numpy() - 1, table["id"].rank("dense").to_numpy().astype(int) - 1
    names = [str(number + 1) for number in range(camera.max() + 1)]
    columns = [table[name].to_numpy() for name in ("start", "end", "entry", "exit")]
    tracks = NetworkTracks(names, camera, *columns, embeddings(person, camera), np.full(table.height, 6.0))
    people = link_people(tracks, Link(), None, RETAIL_EMAX)
    learned = [route for route in learned_routes(people) if "typical" in route]
    steps = table.with_columns(
        to=pl.col("camera").shift(-1).over("id"), gap=(pl.col("start").shift(-1) - pl.col("end")).over("id")
    )
    real = steps.filter(pl.col("to") != pl.col("camera")).group_by("camera", "to").agg(pl.len(), pl.median("gap"))
    errors, busy = [], real.filter(pl.col("len") >= 10).rows()
    for origin, to, _, gap in busy:
        own = [route for route in learned if (route["from"], route["to"]) == (str(origin), str(to))]
        errors += [abs(own[0]["typical"] - gap)] if own else []
    invented = {(int(route["from"]), int(route["to"])) for route in learned} - set(real.select("camera", "to").rows())
    recall, precision = handover_scores(tracks, person, people.person)
    cells = f"{len(errors)} of {len(busy)}", len(invented), f"{np.median(errors):.1f} / {max(errors):.1f}"
    print(f"| {path.stem} | {' | '.join(map(str, cells))} | {recall:.0f} / {precision:.0f} |")


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="holds nlpr/set1.csv, set3.csv and set4.csv")
files = sorted((parser.parse_args().data / "nlpr").glob("*.csv"))
print("| set | busy routes found | false routes | transit error, s (median / worst) | link recall / precision |")
print("|---" * 5 + "|")
for file in files:
    compare(file)
