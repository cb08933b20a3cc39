"""Linking a run folder: from what was observed to the tables that users read."""

import time
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl
import yaml

from widearea.boxes import BOX
from widearea.errors import InputError
from widearea.files import write_atomically
from widearea.linking.candidates import CLOCK_SLACK
from widearea.linking.learned_routes import learned_routes
from widearea.linking.network import NetworkTracks
from widearea.linking.people import People, link_people
from widearea.pipeline.camera_tracks import camera_tracks
from widearea.settings import Settings
from widearea.sitefile import PathLike, merge, resolve
from widearea.store import Run, locked, write_manifest, write_table

ROUTES_HEADING = "# Learned from this run's confident links. Paste it into a site file, which then allows only these.\n"


def link(
    run: Run | PathLike,
    *,
    tmax: float | str | None = None,
    emax: float | str | None = None,
    config: PathLike | None = None,
    preset: str | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Run:
    """Link a run again, without its video. Settings that are not given stay as they were last; `emax="auto"` resets."""
    folder = Run(run, unfinished=True).folder
    with locked(folder):
        stored = Run(folder, unfinished=True)
        if stored.manifest["status"] == "observing":
            raise InputError(f"{folder} is not fully observed: repeat `widearea run`, and it resumes")
        flags = {"preset": preset, "link": {"tmax": tmax, "emax": emax}}
        resolved = resolve(config, merge(settings or {}, flags), base=stored.manifest["settings"])
        before, after = stored.settings.model_dump(), resolved.model_dump()
        for key in ("cameras", "clock", "from", "to", "detect", "sort", "reid"):
            if before[key] != after[key]:
                raise InputError(f"{key!r} differs from the run's, and linking cannot apply that: use `widearea run`")
        return link_folder(stored, resolved)


def link_folder(run: Run, settings: Settings) -> Run:
    """The caller holds the folder's lock. Nothing is replaced until every table is ready."""
    began = time.perf_counter()
    default_emax = run.manifest["models"].get("encoder", {}).get("emax", 1.0)
    cameras = {name: camera_tracks(run, name, settings, default_emax) for name in run.cameras}
    summary = _gathered({name: own.summary for name, own in cameras.items()}).sort("start", maintain_order=True)
    people = link_people(_network(summary, run.cameras), settings.link, settings.routes, default_emax)
    ids = summary.select("camera", local="track", track=pl.int_range(pl.len()) + 1, person=people.person + 1)

    def identified(tables: dict[str, pl.DataFrame]) -> pl.DataFrame:
        return _gathered(tables).rename({"track": "local"}).join(ids, on=["camera", "local"], maintain_order="left")

    leading = "camera", "frame", "time", "person", "track", *BOX, "score"
    boxes = identified({name: own.boxes.sort("frame", "track") for name, own in cameras.items()})
    spans = summary.select("start", "end", "first_frame", "last_frame", embedding=pl.Series(people.tracks.vectors))
    tables = {
        "tracks": boxes.select(*leading, "detected"),
        "crops": identified({name: own.crops for name, own in cameras.items()}).select(
            *leading, "visible", "chunk", "tube"
        ),
        "appearances": ids.select("track", "person", "camera").hstack(spans),
        "links": people.links.with_columns(pl.col("from_track", "to_track") + 1),
    }
    routes = yaml.safe_dump(
        {"routes": learned_routes(people)}, sort_keys=False, default_flow_style=None, allow_unicode=True
    )
    manifest = run.manifest | {"settings": settings.model_dump(mode="json"), "linked": _counts(people)}
    write_manifest(run.folder, manifest | {"status": "linking"})
    for name, table in tables.items():
        write_table(run.folder / f"{name}.parquet", table)
    write_atomically(run.folder / "routes.yaml", ROUTES_HEADING + routes)
    timings = manifest["timings"] | {"link": round(time.perf_counter() - began, 2)}
    write_manifest(run.folder, manifest | {"status": "complete", "timings": timings})
    return Run(run.folder)


def _gathered(tables: dict[str, pl.DataFrame]) -> pl.DataFrame:
    """The cameras' tables as one. A camera without crops gets embeddings of zeros, as wide as the others'."""
    named = [table.with_columns(camera=pl.lit(name)) for name, table in tables.items()]
    if "embedding" in named[0].columns:
        width = max(table["embedding"].to_numpy().shape[1] for table in named)
        padded = [
            np.pad(rows := table["embedding"].to_numpy(), [(0, 0), (0, width - rows.shape[1])]) for table in named
        ]
        named = [table.with_columns(embedding=pl.Series(rows)) for table, rows in zip(named, padded, strict=True)]
    return pl.concat(named, how="vertical_relaxed")


def _network(summary: pl.DataFrame, cameras: list[str]) -> NetworkTracks:
    return NetworkTracks(
        cameras=cameras,
        camera=summary["camera"].cast(pl.Enum(cameras)).to_physical().to_numpy().astype(int),
        vectors=summary["embedding"].to_numpy(),
        weights=summary["weight"].to_numpy(),
        **{name: summary[name].to_numpy() for name in ("start", "end", "entry", "exit")},
    )


def _counts(people: People) -> dict[str, Any]:
    made, camera = people.links.filter("linked"), people.tracks.camera
    crossing = camera[made["from_track"].to_numpy()] != camera[made["to_track"].to_numpy()]
    together = made["gap"].to_numpy() < -CLOCK_SLACK
    return {
        "people": len(np.unique(people.person)),
        "tracks": len(people.person),
        "handovers": int((crossing & ~together).sum()),
        "overlaps": int((crossing & together).sum()),
        "returns": int((~crossing).sum()),
        "emax": people.emax,
        "emax_source": people.emax_source,
    }
