"""`widearea.batch`, `widearea.batch_mot` and `widearea.batch_dukemtmc`.

Their other keywords (`config`, `preset`, `device`, `detector`, `executor`, `address`, `overwrite`) go to `widearea.run`
for every job. `announce` is told each job's name as it starts. A job's failure is not raised, but listed in the result.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from widearea.batching import dukemtmc
from widearea.batching.jobs import DEFAULT_ENCODER, Batch, running
from widearea.batching.manifest import read_manifest_file, run_manifest
from widearea.batching.motchallenge import find_sequences, run_motchallenge
from widearea.errors import InputError

COMPARED_ENCODERS = (DEFAULT_ENCODER, "histogram")
TABLE_IV_GAPS = (1, 2, 5)
Encoders = Sequence[str | Path] | None
Announce = Callable[[str], None]


def _silently(job: str) -> None:
    pass


def batch(
    manifest: str | Path,
    out: str | Path | None = None,
    *,
    encoders: Encoders = None,
    announce: Announce = _silently,
    **options: Any,
) -> Batch:
    """Run the jobs that a YAML manifest lists, and score those that have ground truth."""
    jobs, listed = read_manifest_file(Path(manifest))
    with running(Path(out or f"runs/{Path(manifest).stem}"), options, announce) as runner:
        run_manifest(runner, jobs, _names(encoders or listed))
    return runner.batch


def batch_mot(
    root: str | Path,
    out: str | Path | None = None,
    *,
    sequences: Sequence[str] | None = None,
    pictures: Mapping[str, str | Path] | None = None,
    detections: str | None = None,
    encoders: Encoders = None,
    gaps: Sequence[float] = TABLE_IV_GAPS,
    announce: Announce = _silently,
    **options: Any,
) -> Batch:
    """Track MOTChallenge sequences: from their pictures, or from det/det.txt where they have none.

    `pictures` gives videos or image folders by sequence. `detections` names a file in det/ to use for all sequences.
    The result files come from the first encoder. Table IV compares every encoder at each of the `gaps`.
    """
    found = find_sequences(Path(root), sequences, pictures or {}, detections)
    if not all(0 <= gap < math.inf for gap in gaps):
        raise InputError("--gaps takes seconds: give numbers from 0 up")
    with running(Path(out or f"runs/mot-{Path(root).resolve().name}"), options, announce) as runner:
        run_motchallenge(runner, found, _names(encoders or COMPARED_ENCODERS), gaps)
    return runner.batch


def batch_dukemtmc(
    root: str | Path,
    out: str | Path | None = None,
    *,
    split: str = "trainval_mini",
    cameras: Sequence[int | str] | None = None,
    encoders: Encoders = None,
    announce: Announce = _silently,
    **options: Any,
) -> Batch:
    """Track a split of a copy of DukeMTMC, or global frames given as "FIRST-LAST", with each encoder."""
    planned = dukemtmc.plan(Path(root), split, cameras)
    numbers = "".join(name.removeprefix("camera") for name in planned["cameras"])
    with running(Path(out or f"runs/dukemtmc-{split}-{numbers}"), options, announce) as runner:
        dukemtmc.run_dukemtmc(runner, Path(root), split, planned, _names(encoders or COMPARED_ENCODERS))
    return runner.batch


def _names(encoders: Sequence[str | Path]) -> list[str]:
    return [encoders] if isinstance(encoders, str) else [str(encoder) for encoder in encoders]
