"""`python -m widearea.weights.convert KIND CHECKPOINT GRAPH`: one torch checkpoint becomes an OpenVINO graph."""

import sys
import tempfile
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

import cv2
import numpy as np
import openvino as ov
import torch

from widearea.errors import InputError

CALIBRATION_SHAPE = 384, 512
CALIBRATION_PICTURES = 48


def calibration_pictures() -> Iterator[np.ndarray]:
    """Mosaics of the two photographs that Ultralytics ships, so that every install calibrates alike."""
    random = np.random.default_rng(0)
    photographs = [
        cv2.imdecode(np.frombuffer((files("ultralytics") / "assets" / name).read_bytes(), np.uint8), cv2.IMREAD_COLOR)
        for name in ("bus.jpg", "zidane.jpg")
    ]
    height, width = CALIBRATION_SHAPE
    for index in range(CALIBRATION_PICTURES):
        scale = np.exp(random.uniform(np.log(0.08), np.log(0.6)))
        photograph = photographs[index % 3 // 2]
        assert photograph is not None
        tile = cv2.resize(photograph, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        tile = tile[:, :: random.choice([-1, 1])][..., random.permutation(3) if index % 4 == 0 else slice(None)]
        mosaic = np.pad(tile, [(0, height), (0, width), (0, 0)], mode="wrap")[:height, :width]
        lit = mosaic * random.uniform(0.5, 1.3) + random.normal(0, random.uniform(0, 4), mosaic.shape)
        yield np.clip(lit, 0, 255).transpose(2, 0, 1)[None].astype(np.float32)


def quantised(model: ov.Model) -> ov.Model:
    """int8 for the convolutions. Decoding boxes and scores stays in floating point."""
    import nncf

    tail = [model.get_results()[0]]
    decoding = set()
    while tail:  # everything downstream of the head's last convolutions
        node = tail.pop()
        if node.get_friendly_name() not in decoding and (
            node.get_type_name() != "Convolution" or "dfl" in node.get_friendly_name()
        ):
            decoding.add(node.get_friendly_name())
            tail += [value.get_node() for value in node.input_values()]
    return nncf.quantize(
        model,
        nncf.Dataset(list(calibration_pictures())),
        preset=nncf.QuantizationPreset.MIXED,
        subset_size=CALIBRATION_PICTURES,
        ignored_scope=nncf.IgnoredScope(names=sorted(decoding), validate=False),
    )


def convert(kind: str, checkpoint: Path) -> ov.Model:
    if kind == "osnet":
        from widearea.reid.osnet import load_osnet

        return ov.convert_model(load_osnet(checkpoint), example_input=torch.zeros(1, 3, 256, 128))
    from widearea.detection.checkpoint import PersonNetwork

    network = PersonNetwork(checkpoint)
    model = ov.convert_model(network, example_input=torch.zeros(1, 3, 320, 352), input=[[1, 3, -1, -1]])
    return quantised(model) if kind == "yolo-int8" and network.convolutional else model


def main(kind: str, checkpoint: Path, graph: Path) -> None:
    model = convert(kind, checkpoint)
    with tempfile.TemporaryDirectory(dir=graph.parent.parent) as scratch:
        ov.save_model(model, Path(scratch, "whole", graph.name), compress_to_fp16=False)
        Path(scratch, "whole").rename(graph.parent)


if __name__ == "__main__":
    try:
        main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
