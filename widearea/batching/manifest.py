"""A user's own sites or days, listed in one YAML file."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import Field

from widearea.batching.jobs import DEFAULT_ENCODER, Row, Runner, first_last
from widearea.errors import InputError
from widearea.evaluation.results import truth_for_run
from widearea.evaluation.scoring import score_tracks
from widearea.evaluation.sweep import sweep_emax
from widearea.evaluation.tables import HANDOVER_COLUMNS, picked
from widearea.evaluation.truth import load_truth
from widearea.settings import Section, Settings
from widearea.sitefile import merge, site_values
from widearea.yamlfiles import Document, read_yaml, validate, with_known_keys

JOB_NAME = re.compile(r"\w[\w .+@=-]{0,99}")


class JobEntry(Settings):
    """A site file's keys, and two more."""

    cameras: Any = None  # in any of a site file's forms; the job itself checks them
    config: Path | None = Field(None, description="A site file, which the job's own keys win over.")
    truth: Path | None = Field(None, description="Ground truth, in any form that `widearea eval` takes.")


class Manifest(Section):
    encoders: list[str] = Field([DEFAULT_ENCODER], min_length=1, description="Each job is run with each of these.")
    defaults: JobEntry = Field(JobEntry(), description="What every job starts from.")
    jobs: dict[str, JobEntry] = Field(description="The jobs, by name.")


@dataclass(frozen=True)
class Job:
    name: str
    settings: dict[str, Any]
    config: Path | None
    truth: Path | None


def read_manifest_file(path: Path) -> tuple[list[Job], list[str]]:
    """The jobs and the encoders. Paths are taken from the manifest's own folder."""
    document = read_yaml(path)
    values = with_known_keys(Manifest, document.values)
    if not values.get("jobs"):
        raise InputError(f"{path} lists no jobs: write `jobs:`, and under it each job's name and its cameras")
    manifest = validate(Manifest, values, document)

    def anchored(file: str | None) -> Path | None:
        return (path.parent / Path(file).expanduser()).absolute() if file else None

    jobs = []
    for name in manifest.jobs:
        if not JOB_NAME.fullmatch(name):
            raise InputError(f"{document.place(('jobs', name))}{name!r} cannot name a folder: use letters and digits")
        own = merge(values.get("defaults", {}), values["jobs"][name])
        config, truth = (anchored(own.pop(key, None)) for key in ("config", "truth"))
        jobs.append(Job(name, site_values(Document(path, own)), config, truth))
    return jobs, [str(anchored(name)) if (path.parent / name).is_file() else name for name in manifest.encoders]


def run_manifest(runner: Runner, jobs: Sequence[Job], encoders: Sequence[str]) -> None:
    rows: list[Row] = []
    curves: list[Row] = []
    for job in jobs:
        first_row = len(rows)
        for encoder in first_last(encoders):
            with runner.attempt(f"{job.name} with {encoder}" if len(encoders) > 1 else job.name):
                truth = load_truth(job.truth) if job.truth else None
                settings = dict(job.settings)
                cameras = settings.pop("cameras", None)
                run = runner.run(job.name, encoder, cameras=cameras, config=job.config, settings=settings)
                label = {"job": job.name, "encoder": encoder}
                row = label | {"cameras": len(run.cameras), "people": run.tracks["person"].n_unique()}
                row |= {"tracks": run.tracks["track"].n_unique()}
                if truth:
                    truth = truth_for_run(truth, run)
                    scores = runner.batch.scores.setdefault(job.name, {})[encoder] = score_tracks(run.tracks, truth)
                    row |= picked(scores, ["HOTA", "MOTA", "IDF1", *HANDOVER_COLUMNS])
                    curves += [label | point for point in sweep_emax(run, truth)]
                rows.insert(first_row, row)
    runner.batch.add_table("jobs", "Jobs", rows)
    runner.batch.add_table("emax", "Links as Emax varies", curves)
