"""The camera graph that the confident links show, in the form that a site file takes."""

from typing import Any

import polars as pl

from widearea.linking.candidates import CLOCK_SLACK
from widearea.linking.people import People

CONFIDENT = 0.7
MIN_HANDOVERS = 3  # for a transit time; fewer only show that the cameras are connected


def learned_routes(people: People) -> list[dict[str, Any]]:
    """One route per pair of zones in different cameras, the busiest first."""
    links = people.links.filter("linked", pl.col("confidence") >= CONFIDENT)
    tails, heads = links["from_track"].to_numpy(), links["to_track"].to_numpy()
    tracks, zones = people.tracks, people.zones
    ends = {"origin": tracks.camera[tails], "to": tracks.camera[heads], "exit": zones.exit[tails]}
    table = pl.DataFrame(ends | {"entry": zones.entry[heads], "gap": links["gap"]}).filter(
        pl.col("origin") != pl.col("to")
    )
    routes: list[dict[str, Any]] = []
    for (origin, to), pair in table.sort("origin", "to").group_by("origin", "to", maintain_order=True):
        cameras = {"from": tracks.cameras[origin], "to": tracks.cameras[to], "both_ways": False}
        transits = pair.filter(pl.col("gap") >= -CLOCK_SLACK)
        own = []
        for (exit, entry), rows in transits.group_by("exit", "entry", maintain_order=True):
            if rows.height >= MIN_HANDOVERS:
                low, typical, high = (max(rows["gap"].quantile(q, "linear") or 0, 0) for q in (0.05, 0.5, 0.95))
                times = {"seconds": [round(low / 2, 1), round(2 * high + 5, 1)], "typical": round(typical, 1)}
                places = {key: zones.point[zone].round().tolist() for key, zone in (("exit", exit), ("entry", entry))}
                own.append(cameras | times | places | {"handovers": rows.height})
        if transits.height < pair.height:
            own.append(cameras | {"overlap": True, "handovers": pair.height - transits.height})
        routes += own or [cameras | {"handovers": pair.height}]
    return sorted(routes, key=lambda route: -route["handovers"])
