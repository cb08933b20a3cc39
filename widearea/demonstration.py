"""`widearea.demo`: the real pipeline on a drawn scene, scored against its exact ground truth."""

from dataclasses import dataclass
from pathlib import Path

from widearea.errors import InputError
from widearea.evaluation.results import evaluate
from widearea.evaluation.scoring import Scores
from widearea.pipeline.whole import run
from widearea.reporting.page import report
from widearea.store import Run
from widearea.synthetic import Scene

PRESET = "no-models"
MARKER = ".widearea-demo"


@dataclass(frozen=True)
class Demo:
    footage: Path  # the videos, with their ground truth in gt/
    run: Run
    scores: Scores


def demo(out: str | Path = "runs/demo") -> Demo:
    """Draw a scene into `out`/scene, run the pipeline on it without models into `out`/run, and score the result."""
    folder = Path(out).expanduser()
    if folder.is_file() or (any(folder.glob("*")) and not (folder / MARKER).exists()):
        raise InputError(f"{folder} holds something other than a demo: give a new folder as --out")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / MARKER).touch()
    footage = folder / "scene"
    result = run(Scene().save(footage), folder / "run", preset=PRESET, device="cpu")
    report(result, footage)
    return Demo(footage, result, evaluate(result, footage))
