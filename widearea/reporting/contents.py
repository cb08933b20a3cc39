"""Everything that the page shows of a run, as plain data."""

import base64
import json
from datetime import UTC
from typing import Any

import polars as pl
import polars.selectors as cs

from widearea.exporting.analysis import flows
from widearea.files import digest
from widearea.linking.candidates import CLOCK_SLACK
from widearea.reporting.colours import PALETTE
from widearea.reporting.similar import similar_tracks
from widearea.reporting.visits import describe_tracks
from widearea.run_times import stretches
from widearea.store import CORRECTIONS, Run

MOST_TRACKS = 50_000  # past this, only the first people are listed
CONFIDENT = 0.95  # a link below this confidence waits in the review queue
Rows = list[dict[str, Any]]


def contents(run: Run) -> dict[str, Any]:
    manifest, listed = run.manifest, _listed(run.appearances)
    shown = listed["track"].implode()
    links = run.links.filter(pl.col("from_track").is_in(shown), pl.col("to_track").is_in(shown))
    queue = links.filter(~pl.col("linked") | (pl.col("confidence") < CONFIDENT))
    queue = queue.sort((pl.col("confidence") - 0.5).abs(), maintain_order=True)
    doubtful = pl.Series(queue.select("from_track", "to_track").to_numpy().ravel(), dtype=pl.Int64)
    seen = dict(run.appearances.group_by("camera").agg(pl.col("person").n_unique()).rows())
    corrections = run.folder / CORRECTIONS
    return {
        "name": run.folder.resolve().name,
        "key": digest(str(run.folder.resolve()), [about["fingerprint"] for about in manifest["cameras"].values()]),
        "version": manifest["widearea"],
        "models": {role: model["name"] for role, model in manifest["models"].items()},
        "totals": manifest["linked"],
        "tmax": run.settings.link.tmax,
        "confident": CONFIDENT,
        "clockSlack": CLOCK_SLACK,
        "clock": _clock(run),
        "palette": PALETTE,
        "cameras": [_camera(run, name) | {"people": seen.get(name, 0)} for name in run.cameras],
        "tracks": _rows(describe_tracks(run, listed, doubtful)),
        "links": _rows(links.drop("appearance_cost", "timing_cost")),
        "corrections": json.loads(corrections.read_bytes())["corrections"] if corrections.exists() else [],
        "similar": _rows(similar_tracks(listed, manifest["linked"]["emax"])),
        "flows": _rows(flows(run)) if len(run.cameras) > 1 else [],
    }


def _listed(appearances: pl.DataFrame) -> pl.DataFrame:
    """The tracks of as many whole people as a browser can hold."""
    if appearances.height <= MOST_TRACKS:
        return appearances
    return appearances.filter(pl.col("person") < appearances["person"].sort()[MOST_TRACKS])


def _camera(run: Run, name: str) -> dict[str, Any]:
    about, still = run.camera(name), run.still(name)
    facts = {key: about[key] for key in ("size", "fps", "seconds", "frames_read", "frames_lost", "frames_damaged")}
    picture = still and base64.b64encode(still.read_bytes()).decode()
    return facts | {"name": name, "stretches": stretches(run, name), "still": picture}


def _clock(run: Run) -> dict[str, Any]:
    """`origin` is second 0 in Unix time. Wall clocks are `offset` seconds ahead of that, or follow a named `zone`."""
    origin, stated = run.origin, run.manifest["clock"]
    if origin is None:
        return {"source": stated["source"], "origin": None}
    origin = origin if origin.tzinfo else origin.replace(tzinfo=UTC)
    offset, zone = origin.utcoffset(), stated["zone"] or ""
    return {
        "source": stated["source"],
        "origin": origin.timestamp(),
        "offset": offset.total_seconds() if offset else 0,
        "zone": zone if zone[:1].isalpha() else None,
    }


def _rows(table: pl.DataFrame) -> Rows:
    return table.with_columns(cs.float().cast(pl.Float64).round(3).fill_nan(None)).to_dicts()
