"""`widearea.report`: a run's data, styles and scripts in one HTML file."""

import base64
import hashlib
import json
from pathlib import Path
from string import Template
from typing import Any

from widearea.errors import InputError
from widearea.files import write_atomically
from widearea.reporting.contents import contents
from widearea.store import Run, locked

REPORT = "report.html"
STATIC = Path(__file__).with_name("static")
SCRIPTS = "elements clock model filters timeline graph overview corrections journey people review scores main"


def report(run: Run | str | Path, truth: str | Path | None = None, **scoring: Any) -> Path:
    """Rebuild RUN/report.html, and return its path.

    With `truth` the page also shows scores. `format`, `cameras`, `split` and `frames_from` are those of `evaluate`.
    """
    if truth is None and (given := [name for name, value in scoring.items() if value is not None]):
        raise InputError(f"--{given[0].replace('_', '-')} only says how to score: add --truth")
    folder = Run(run).folder
    with locked(folder):
        return write_report(Run(folder), truth, **scoring)


def write_report(run: Run, truth: str | Path | None = None, **scoring: Any) -> Path:
    """The caller holds the folder's lock."""
    data = contents(run)
    if truth is not None:
        from widearea.reporting.scores import scored  # the evaluator is slow to import

        data["scores"] = scored(run, truth, **scoring)
    script = '"use strict";\n' + "\n".join(_static(f"{name}.js") for name in SCRIPTS.split())
    page = Template(_static("page.html")).substitute(
        style=_static("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=json.dumps(data, separators=(",", ":")).replace("<", r"\u003c"),  # so that no name can end the element
    )
    write_atomically(run.folder / REPORT, page)
    return run.folder / REPORT


def _static(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")
