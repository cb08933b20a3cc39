"""Linking a run folder: from what was observed to the tables that users read."""

import time
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import polars as pl
import yaml

from widearea.errors import InputError
from widearea.files import write_atomically
from widearea.linking.candidates import CLOCK_SLACK
from widearea.linking.corrections import Correction, Corrections, combined, read_corrections
from widearea.linking.learned_routes import learned_routes
from widearea.pipeline.run_tables import linked
from widearea.reporting.page import write_report
from widearea.settings import Settings
from widearea.sitefile import PathLike, merge, resolve
from widearea.store import CORRECTIONS, Run, locked, read_manifest, write_manifest, write_table

ROUTES_HEADING = "# Learned from this run's confident links. Paste it into a site file, which then allows only these.\n"


def link(
    run: Run | PathLike,
    *,
    tmax: float | str | None = None,
    emax: float | str | None = None,
    corrections: PathLike | None = None,
    config: PathLike | None = None,
    preset: str | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Run:
    """Link a run again, without its video. Settings that are not given stay as they were last; `emax="auto"` resets."""
    folder = Run(run, unfinished=True).folder
    with locked(folder):
        stored = Run(folder, unfinished=read_manifest(folder)["status"] == "linking")
        flags = {"preset": preset, "link": {"tmax": tmax, "emax": emax}}
        resolved = resolve(config, merge(settings or {}, flags), base=stored.manifest["settings"])
        before, after = stored.settings.model_dump(), resolved.model_dump()
        for key in ("cameras", "clock", "from", "to", "detect", "sort", "reid"):
            if before[key] != after[key]:
                raise InputError(f"{key!r} differs from the run's, and linking cannot apply that: use `widearea run`")
        return link_folder(stored, resolved, None if corrections is None else Path(corrections).expanduser())


def linked_tracks(run: Run, link_settings: Mapping[str, Any]) -> pl.DataFrame:
    """The table that other link settings would give. The run folder stays as it is."""
    settings = resolve(overrides={"link": link_settings}, base=run.manifest["settings"])
    return linked(run, settings, stored_corrections(run)).tables["tracks"]


def stored_corrections(run: Run) -> list[Correction]:
    return read_corrections(run.folder / CORRECTIONS) if (run.folder / CORRECTIONS).exists() else []


def store_corrections(run: Run, corrections: list[Correction]) -> None:
    write_atomically(run.folder / CORRECTIONS, Corrections(corrections=corrections).model_dump_json(indent=1))


def link_folder(run: Run, settings: Settings, corrections_file: Path | None = None) -> Run:
    """The caller holds the folder's lock. Nothing is replaced until every table is ready."""
    began = time.perf_counter()
    added = read_corrections(corrections_file) if corrections_file else []
    corrections = combined(stored_corrections(run), added)
    result = linked(run, settings, corrections)
    for correction in (own for own in result.unplaced if own in added):
        raise InputError(f"{corrections_file}: {correction} points where this run has no track; remove it")
    routes = {"routes": learned_routes(result.people)}
    routes_text = yaml.safe_dump(routes, sort_keys=False, default_flow_style=None, allow_unicode=True)
    counted = counts(result.tables["appearances"], result.tables["links"])
    counted |= {"emax": result.people.emax, "emax_source": result.people.emax_source}
    fitted = {"across": result.people.calibration.across, "within": result.people.calibration.within}
    counted["likeness"] = {
        kind: {"same": asdict(own.same), "strangers": asdict(own.strangers)} for kind, own in fitted.items()
    }
    manifest = run.manifest | {"settings": settings.model_dump(mode="json"), "linked": counted}
    write_manifest(run.folder, manifest | {"status": "linking"})
    if added:
        store_corrections(run, corrections)
    for name, table in result.tables.items():
        write_table(run.folder / f"{name}.parquet", table)
    write_atomically(run.folder / "routes.yaml", ROUTES_HEADING + routes_text)
    timings = manifest["timings"] | {"link": round(time.perf_counter() - began, 2)}
    write_manifest(run.folder, manifest | {"status": "complete", "timings": timings})
    finished = Run(run.folder)
    write_report(finished)
    return finished


def counts(appearances: pl.DataFrame, links: pl.DataFrame) -> dict[str, Any]:
    origin, to = (
        pl.col(end).replace_strict(appearances["track"], appearances["camera"], return_dtype=pl.String)
        for end in ("from_track", "to_track")
    )
    made, together = links.filter("linked"), pl.col("gap") < -CLOCK_SLACK
    return {
        "people": appearances["person"].n_unique(),
        "tracks": appearances.height,
        "handovers": made.filter(origin != to, ~together).height,
        "overlaps": made.filter(origin != to, together).height,
        "returns": made.filter(origin == to).height,
    }
