"""Image re-id networks: Intel's retail models and OSNet, on either runtime."""

from collections.abc import Sequence

import numpy as np

from widearea.errors import InputError
from widearea.weights.catalogue import ModelFile
from widearea.weights.runtime import Canvas, Runtime

CANVAS = Canvas((128, 256), (128, 256))
RETAIL_EMAX = 1.0
OSNET_EMAX = 0.75


class PretrainedEncoder:
    clip_length = 1

    def __init__(self, model: ModelFile, device: str, precision: str) -> None:
        self.name, self.fingerprint, self._path = model.name, model.sha256, model.path
        is_graph = model.path.suffix.lower() == ".xml"
        self.emax = RETAIL_EMAX if is_graph else OSNET_EMAX
        self._runtime: Runtime
        if device == "cpu":
            from widearea.weights.graphs import converted
            from widearea.weights.openvino_runtime import OpenVinoRuntime

            if is_graph and precision == "float":
                self._runtime = OpenVinoRuntime(model.path, model.sha256)
            else:
                graph = converted(model, "retail-int8" if is_graph else "osnet")
                self._runtime = OpenVinoRuntime(graph, graph.parent.name, exact=is_graph)
        else:
            from widearea.reid.osnet import load_osnet
            from widearea.weights.torch_runtime import TorchRuntime
            from widearea.weights.translate import translate

            self._runtime = TorchRuntime(translate(model.path) if is_graph else load_osnet(model.path), device)

    def embed(self, clips: Sequence[Sequence[np.ndarray]]) -> np.ndarray:
        crops = [crop for clip in clips for crop in clip]
        rows = self._runtime(crops, CANVAS).reshape(len(crops), -1)
        if not np.isfinite(rows).all():
            raise InputError(f"{self._path} gives no numbers, so it is damaged: copy or fetch the model again")
        lengths = np.array([len(clip) for clip in clips])
        return (np.add.reduceat(rows, np.cumsum(lengths) - lengths) / lengths[:, None]).astype(np.float32)
