"""The forward pass on a CPU, through OpenVINO."""

import io
import threading
from collections.abc import Sequence
from pathlib import Path
from queue import Empty, SimpleQueue

import cv2
import numpy as np
import openvino as ov
from openvino.preprocess import PrePostProcessor

from widearea.errors import InputError
from widearea.files import cache_folder, digest, write_atomically
from widearea.weights.ir import read_graph
from widearea.weights.runtime import PADDING_GREY, Canvas

# OpenVINO builds its tables of numpy types on first use, and deadlocks if two threads get there at once.
_ = ov.Tensor(np.zeros(1, np.float32)).data


class OpenVinoRuntime:
    """Runs one picture at a time in the calling thread, so a result depends neither on batching nor on the cores.

    The graph is compiled once per input size and cached on disk. Each concurrent caller loads a copy of its own.
    """

    def __init__(self, graph: Path, fingerprint: str, exact: bool = False) -> None:
        self._graph, self._fingerprint = graph, fingerprint
        self._core = ov.Core()
        self._options = {"NUM_STREAMS": 1, "INFERENCE_NUM_THREADS": 1, "ENABLE_CPU_PINNING": False}
        if exact:  # otherwise bfloat16, on processors that have it
            self._options["INFERENCE_PRECISION_HINT"] = ov.Type.f32
        self._compiling = threading.Lock()
        self._idle: dict[tuple[int, int], SimpleQueue[ov.InferRequest]] = {}

    def __call__(self, pictures: Sequence[np.ndarray], canvas: Canvas) -> np.ndarray:
        idle = self._idle.setdefault(canvas.padded, SimpleQueue())
        try:
            request = idle.get_nowait()
        except Empty:
            with self._compiling:
                blob = self._compiled(*canvas.padded)
            stored = ov.Tensor(np.fromfile(blob, np.uint8))
            request = self._core.import_model(stored, "CPU", self._options).create_infer_request()
        (width, height), outputs = canvas.size, []
        target = request.get_input_tensor().data[0]
        target[height:] = target[:, width:] = PADDING_GREY
        for picture in pictures:
            target[:height, :width] = _resized(picture, width, height)
            outputs.append(request.infer()[0][0])
        idle.put(request)
        return np.stack(outputs)

    def _compiled(self, width: int, height: int) -> Path:
        processor = [self._core.get_property("CPU", key) for key in ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")]
        name = digest(self._fingerprint, width, height, str(self._options), processor, ov.__version__)
        path = cache_folder() / "compiled" / f"{name}.blob"
        if not path.exists():
            model = read_graph(self._graph)
            try:
                model.reshape([1, 3, height, width])
            except RuntimeError as error:
                raise InputError(
                    f"{self._graph} does not take {width}x{height} pictures: give another model"
                ) from error
            steps = PrePostProcessor(model)
            steps.input().tensor().set_element_type(ov.Type.u8).set_layout(ov.Layout("NHWC"))
            steps.input().model().set_layout(ov.Layout("NCHW"))
            blob = io.BytesIO()
            self._core.compile_model(steps.build(), "CPU", self._options).export_model(blob)
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, blob.getbuffer())
        return path


def _resized(picture: np.ndarray, width: int, height: int) -> np.ndarray:
    while picture.shape[0] >= 2 * height and picture.shape[1] >= 2 * width:  # halving first avoids aliasing
        picture = cv2.resize(picture, (picture.shape[1] // 2, picture.shape[0] // 2))
    return cv2.resize(picture, (width, height))
