"""YOLO's input and output, around either runtime."""

import cv2
import numpy as np

from widearea.boxes import area, intersection, iou
from widearea.detection.detector import Detecting
from widearea.errors import InputError
from widearea.settings import Detect
from widearea.weights.catalogue import locate
from widearea.weights.runtime import Canvas, Runtime

STRIDE = 32
CONTAINED = 0.9  # a weak box that lies this far inside a stronger one, or around it, shows the same person
WEAK = 0.4
MOST_CANDIDATES = 3000  # about ten for each person
AGREEING = 0.7  # IoU


class YoloDetector:
    run_in = 0.0
    adaptive = True

    def __init__(self, settings: Detect, device: str) -> None:
        model = locate(settings.model)
        if model.path.suffix.lower() != ".pt":
            raise InputError(f"{settings.model} is not a detector: give an Ultralytics checkpoint, such as yolo11n")
        self.name, self.fingerprint, self._settings = model.name, model.sha256, settings
        self.takes_patches = device == "cpu"  # on a GPU a call costs the same whatever its size
        self._runtime: Runtime
        if device == "cpu":
            from widearea.weights.graphs import converted
            from widearea.weights.openvino_runtime import OpenVinoRuntime

            graph = converted(model, f"yolo-{settings.precision}")
            self._runtime = OpenVinoRuntime(graph, graph.parent.name, exact=settings.precision == "int8")
        else:
            from widearea.detection.checkpoint import PersonNetwork
            from widearea.weights.torch_runtime import TorchRuntime

            self._runtime = TorchRuntime(PersonNetwork(model.path), device)

    def start(self) -> Detecting:
        return lambda picture, time: detect(self._runtime, picture, self._settings)


def detect(runtime: Runtime, picture: np.ndarray, settings: Detect) -> np.ndarray:
    """The people in a picture, which is taken at the size it has."""
    height, width = picture.shape[:2]
    canvas = Canvas((width, height), (-(-width // STRIDE) * STRIDE, -(-height // STRIDE) * STRIDE))
    output = runtime([picture], canvas)[0]
    candidates = output[:, output[4] >= settings.min_score].T.astype(float)
    candidates = candidates[np.argsort(-candidates[:, 4], kind="stable")[:MOST_CANDIDATES]]
    candidates[:, 2:4] *= 1 + settings.widening, 1 + settings.widening / 5
    low = np.maximum(candidates[:, :2] - candidates[:, 2:4] / 2, 0)
    high = np.minimum(candidates[:, :2] + candidates[:, 2:4] / 2, (width, height))
    rows = np.c_[low, high - low, candidates[:, 4]][(high - low >= 2).all(axis=1)]
    kept = cv2.dnn.NMSBoxes(rows[:, :4].tolist(), rows[:, 4].tolist(), 0.0, settings.max_overlap)
    rows = _voted(rows[np.array(kept, int)], rows)  # strongest first
    nested = intersection(rows[:, None], rows) > CONTAINED * np.minimum(area(rows)[:, None], area(rows))
    return rows[~(np.tril(nested, -1).any(axis=1) & (rows[:, 4] < WEAK))]


def _voted(kept: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """Several anchors find each person, and the mean of their boxes jitters less than the strongest one."""
    overlap = iou(kept[:, None], candidates)
    nearest = overlap >= overlap.max(axis=0, initial=AGREEING)  # each votes for one box at most
    weights = nearest * candidates[:, 4]
    return np.c_[weights @ candidates[:, :4] / weights.sum(axis=1, keepdims=True), kept[:, 4]]
