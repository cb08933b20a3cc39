"""Follow people across a network of cameras: ``widearea.run(cameras=["cam2.mp4", "cam5.mp4"]).tracks``."""

import importlib
import os
from typing import Any

__version__ = "0.1.0"

# These libraries report usage, install packages or unpickle code unless told otherwise before their first import.
os.environ.update(
    OPENVINO_TELEMETRY_OPTOUT="1",
    YOLO_OFFLINE="1",
    YOLO_AUTOINSTALL="false",
    ULTRALYTICS_SAFE_LOAD="1",
    RAY_USAGE_STATS_ENABLED="0",
)

# Public name -> its module. Each is imported on first use, which keeps `widearea --help` instant.
_PUBLIC = {
    "InputError": "errors",
    "batch": "batching.experiments",
    "batch_dukemtmc": "batching.experiments",
    "batch_mot": "batching.experiments",
    "export": "exporting.formats",
    "eval_reid": "retrieval.benchmark",
    "evaluate": "evaluation.results",
    "Run": "store",
    "search": "searching.finder",
    "link": "pipeline.relink",
    "render": "rendering.film",
    "report": "reporting.page",
    "models": "weights.catalogue",
    "forget": "pipeline.forgetting",
    "init": "scaffold",
    "demo": "demonstration",
    "run": "pipeline.whole",
    "train": "training.job",
}
__all__ = list(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'widearea' has no attribute {name!r}")
    return getattr(importlib.import_module(f"widearea.{_PUBLIC[name]}"), name)


def __dir__() -> list[str]:
    return __all__
