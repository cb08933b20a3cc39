"""`python -m widearea.weights.convert KIND CHECKPOINT GRAPH`: a model becomes the OpenVINO graph that runs."""

import sys
import tempfile
from pathlib import Path

import openvino as ov

from widearea.errors import InputError
from widearea.weights.ir import read_graph
from widearea.weights.quantise import quantised_detector, quantised_encoder


def convert(kind: str, checkpoint: Path) -> ov.Model:
    if kind == "retail-int8":
        return quantised_encoder(read_graph(checkpoint))
    import torch

    if kind == "osnet":
        from widearea.reid.osnet import load_osnet

        return ov.convert_model(load_osnet(checkpoint), example_input=torch.zeros(1, 3, 256, 128))
    from widearea.detection.checkpoint import PersonNetwork

    network = PersonNetwork(checkpoint)
    model = ov.convert_model(network, example_input=torch.zeros(1, 3, 320, 352), input=[[1, 3, -1, -1]])
    return quantised_detector(model) if kind == "yolo-int8" and network.convolutional else model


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
