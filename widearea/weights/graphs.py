"""The OpenVINO graphs that run: converted once, in a process of their own, and then cached."""

import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock

from widearea.errors import InputError
from widearea.files import cache_folder, digest
from widearea.weights.catalogue import ModelFile

RECIPE = 4  # raise it when convert.py would write another graph


def converted(model: ModelFile, kind: str) -> Path:
    """The graph's .xml file. `kind` is one of convert.py's: yolo-float, yolo-int8, retail-int8 or osnet."""
    folder = cache_folder() / "converted"
    graph = folder / digest(model.sha256, kind, RECIPE, version("openvino")) / "model.xml"
    if not graph.exists():
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(graph.parent.with_suffix(".lock")):
            if not graph.exists():
                _convert(model, kind, graph)
    return graph


def _convert(model: ModelFile, kind: str, graph: Path) -> None:
    if sys.stderr.isatty():
        print(f"Converting {model.name} for this processor, once", file=sys.stderr)
    command = [sys.executable, "-P", "-m", "widearea.weights.convert", kind, str(model.path), str(graph)]
    result = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL, check=False)
    if result.returncode == 2:
        raise InputError(result.stderr.strip().splitlines()[-1])
    if result.returncode:
        raise RuntimeError(f"converting {model.path} failed:\n{result.stderr[-3000:]}")
