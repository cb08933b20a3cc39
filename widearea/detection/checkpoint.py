"""An Ultralytics checkpoint as a torch module that reports people only."""

import os
from pathlib import Path
from typing import Any

import torch

from widearea.errors import InputError
from widearea.files import cache_folder

PERSON_CLASSES = ("person", "pedestrian", "people", "human")


class PersonNetwork(torch.nn.Module):
    """From N x 3 x H x W, BGR from 0 to 255, to N x 5 x candidates: centre x, centre y, width, height, score."""

    def __init__(self, checkpoint: Path) -> None:
        super().__init__()
        self.network = _load(checkpoint)
        names = {index: name.lower() for index, name in self.network.names.items()}
        people = [index for index, name in names.items() if name in PERSON_CLASSES or len(names) == 1]
        if not people or self.network.task not in ("detect", "segment", "pose"):
            raise InputError(f"{checkpoint} does not detect people: give a detection checkpoint with a `person` class")
        self.person = people[0]
        head = self.network.model[-1]
        self.convolutional = hasattr(head, "cv2")  # RT-DETR is not
        if self.convolutional and head.cv2 is not None:
            head.end2end = False  # every model then goes through the same suppression
        self.ranked = not self.convolutional or head.end2end  # rows of box, score and class
        self.network.fuse(verbose=False)
        if not self.ranked and type(head).__name__ == "Detect":
            _keep_one_class(head, self.person)
            self.person = 0
        stem = self.network.model[0]
        self.takes_bgr = type(stem).__name__ == "Conv"
        if self.takes_bgr:  # swapping its filters' channels once is cheaper than swapping those of every picture
            stem.conv.weight = torch.nn.Parameter(stem.conv.weight.flip(1))
        head.export = head.dynamic = True
        head.format, head.xyxy = "openvino", False
        self.eval().requires_grad_(False)

    def forward(self, pictures: torch.Tensor) -> torch.Tensor:
        output = self.network((pictures if self.takes_bgr else pictures.flip(1)) / 255)
        output = output[0] if isinstance(output, tuple | list) else output
        if not self.ranked:
            return torch.cat([output[:, :4], output[:, 4 + self.person, None]], 1)
        x0, y0, x1, y1, score, kind = output[..., :6].float().unbind(-1)
        height, width = pictures.shape[2:]
        if self.convolutional:
            box = [(x0 + x1) / 2, (y0 + y1) / 2, x1 - x0, y1 - y0]
        else:  # RT-DETR gives centre and size, as shares of the picture
            box = [x0 * width, y0 * height, x1 * width, y1 * height]
        return torch.stack([*box, score * (kind == self.person)], 1)


def _keep_one_class(head: Any, index: int) -> None:
    """Scoring the 79 other classes at every anchor is wasted work."""
    for branch in head.cv3:
        last = branch[-1]
        last.weight, last.bias = (
            torch.nn.Parameter(values[index, None].clone()) for values in (last.weight, last.bias)
        )
        last.out_channels = 1
    head.nc = 1


def _load(checkpoint: Path) -> Any:
    private = cache_folder() / "ultralytics"
    private.mkdir(parents=True, exist_ok=True)
    os.environ["YOLO_CONFIG_DIR"] = str(private)
    from ultralytics.nn.tasks import guess_model_task, torch_safe_load

    try:
        stored, _ = torch_safe_load(checkpoint.absolute(), safe_only=True)
        network = (stored.get("ema") or stored["model"]).float().eval()
        network.task = guess_model_task(network)
    except Exception as error:  # a damaged or foreign file fails in as many ways as there are formats
        raise InputError(
            f"{checkpoint} is damaged, or not an Ultralytics checkpoint that loads without running its code: "
            "copy it again, or fetch a model with `widearea models`"
        ) from error
    return network
