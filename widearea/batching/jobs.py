"""Running a batch's jobs in turn, so that one failure stops no other, and writing its report.

A batch keeps no record of its own of what is done: each job is a run folder, which resumes and notices changed input.
"""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from widearea.errors import InputError
from widearea.evaluation.sweep import plot_sweep
from widearea.evaluation.tables import Table, write_report
from widearea.pipeline.executors import job_runner
from widearea.pipeline.whole import run
from widearea.sitefile import merge, resolve
from widearea.store import LOCK, Run, locked

JOBS = "jobs"
PLOT = "precision-recall.png"
DEFAULT_ENCODER = "default"  # stands for whichever encoder the settings name
Row = dict[str, Any]


@dataclass
class Batch:
    """A batch's results. `tables` are by name, and `failures` has the message of each job that failed."""

    folder: Path
    tables: dict[str, Table] = field(default_factory=dict)
    scores: dict[str, Any] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def add_table(self, name: str, title: str, rows: list[Row]) -> None:
        if rows:
            self.tables[name] = Table(name, title, rows)

    def as_json(self) -> dict[str, Any]:
        tables = {name: table.rows for name, table in self.tables.items()}
        return {"tables": tables, "scores": self.scores, "failures": self.failures, "notes": self.notes}

    def __str__(self) -> str:
        tables = "\n\n".join(table.text() for name, table in self.tables.items() if name != "emax")
        return "\n".join([tables, "", *self.notes, f"Results are in {self.folder}"])


@dataclass(frozen=True)
class Runner:
    """What all jobs of a batch share."""

    batch: Batch
    options: Mapping[str, Any]  # for `widearea.run`; they win over a job's own
    announce: Callable[[str], None]
    _started: set[str] = field(default_factory=set)

    @contextmanager
    def attempt(self, label: str) -> Iterator[None]:
        self.announce(label)
        try:
            yield
        except (InputError, OSError) as error:
            self.batch.failures[label] = str(error)
        except Exception as error:
            self.batch.failures[label] = f"{type(error).__name__}: {error}"

    def run(self, job: str, encoder: str, **own: Any) -> Run:
        """Every encoder of a job uses one run folder, and so one set of detections."""
        chosen: Row = {} if encoder == DEFAULT_ENCODER else {"encoder": encoder}
        if job in self._started:
            chosen |= {"overwrite": False}
        finished = run(out=self.batch.folder / JOBS / job, **merge(merge(own, self.options), chosen))
        self._started.add(job)
        for camera, about in finished.manifest["cameras"].items():
            note = f"{job}: camera {camera} lost {about['frames_lost']} frames."
            if about["frames_lost"] and note not in self.batch.notes:
                self.batch.notes.append(note)
        return finished


@contextmanager
def running(folder: Path, options: Mapping[str, Any], announce: Callable[[str], None]) -> Iterator[Runner]:
    """Hold the batch's folder, and write the report once the jobs have run. What would fail them all fails at once."""
    resolve(options.get("config"), {key: options.get(key) for key in ("preset", "device")})
    job_runner(options.get("executor", "local"), options.get("address"))
    is_new = not folder.exists() or (folder.is_dir() and all(path.name == LOCK for path in folder.iterdir()))
    if not is_new and not (folder / JOBS).is_dir():
        raise InputError(f"{folder} holds files and is not a batch's folder: choose another --out")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    (folder / JOBS).mkdir(mode=0o700, exist_ok=True)
    batch = Batch(folder)
    with locked(folder):
        earlier_tables = _reported_tables(folder)
        yield Runner(batch, options, announce)
        batch.add_table(
            "failures", "Failed jobs", [{"job": job, "error": text} for job, text in batch.failures.items()]
        )
        curve = batch.tables.get("emax")
        if curve:
            plot_sweep(curve.rows, folder / PLOT)
        else:
            (folder / PLOT).unlink(missing_ok=True)
        for name in earlier_tables - batch.tables.keys():
            (folder / f"{Path(name).name}.csv").unlink(missing_ok=True)
        write_report(folder, list(batch.tables.values()), batch.as_json(), folder / PLOT if curve else None)


def _reported_tables(folder: Path) -> set[str]:
    """Those of an earlier attempt, whose files must not pass for this one's."""
    try:
        return set(json.loads((folder / "results.json").read_bytes())["tables"])
    except (FileNotFoundError, ValueError, KeyError):
        return set()


def first_last(encoders: Sequence[str]) -> list[str]:
    """The order to run encoders in, so that a job's run folder ends up linked by the first."""
    return list(dict.fromkeys(encoders))[::-1]
