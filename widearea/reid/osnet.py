"""OSNet (Zhou et al., "Omni-Scale Feature Learning for Person Re-Identification", 2019), for inference.

Layers bear the names under which the author's checkpoints store their weights.
"""

import pickle
from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import nn

from widearea.errors import InputError

IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_DEVIATION = (0.229, 0.224, 0.225)


def _convolution(inputs: int, outputs: int, size: int = 1, stride: int = 1, relu: bool = True) -> nn.Sequential:
    return nn.Sequential(
        OrderedDict(
            conv=nn.Conv2d(inputs, outputs, size, stride, padding=size // 2, bias=False),
            bn=nn.BatchNorm2d(outputs),
            relu=nn.ReLU() if relu else nn.Identity(),
        )
    )


def _lite_3x3(width: int) -> nn.Sequential:
    """The paper's cheap 3x3 convolution: pointwise, then depthwise."""
    return nn.Sequential(
        OrderedDict(
            conv1=nn.Conv2d(width, width, 1, bias=False),
            conv2=nn.Conv2d(width, width, 3, padding=1, groups=width, bias=False),
            bn=nn.BatchNorm2d(width),
            relu=nn.ReLU(),
        )
    )


class OmniScaleBlock(nn.Module):
    """A bottleneck with four streams, one to four layers deep, mixed channel by channel by one shared gate."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        width = outputs // 4
        self.conv1 = _convolution(inputs, width)
        self.conv2a = _lite_3x3(width)
        self.conv2b, self.conv2c, self.conv2d = (
            nn.Sequential(*(_lite_3x3(width) for _ in range(depth))) for depth in (2, 3, 4)
        )
        self.gate = nn.Sequential(
            OrderedDict(
                pool=nn.AdaptiveAvgPool2d(1),
                fc1=nn.Conv2d(width, width // 16, 1),
                relu=nn.ReLU(),
                fc2=nn.Conv2d(width // 16, width, 1),
                sigmoid=nn.Sigmoid(),
            )
        )
        self.conv3 = _convolution(width, outputs, relu=False)
        self.downsample = _convolution(inputs, outputs, relu=False) if inputs != outputs else nn.Identity()

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        narrow = self.conv1(features)
        scales = (stream(narrow) for stream in (self.conv2a, self.conv2b, self.conv2c, self.conv2d))
        mixed = sum(scale * self.gate(scale) for scale in scales)
        return torch.relu(self.conv3(mixed) + self.downsample(features))


def _stage(inputs: int, outputs: int, halve: bool) -> nn.Sequential:
    stage = nn.Sequential(OmniScaleBlock(inputs, outputs), OmniScaleBlock(outputs, outputs))
    return stage.append(nn.Sequential(_convolution(outputs, outputs), nn.AvgPool2d(2))) if halve else stage


class OSNet(nn.Module):
    """N x 3 x 256 x 128 pictures, BGR from 0 to 255, become N embeddings."""

    mean: torch.Tensor
    deviation: torch.Tensor

    def __init__(self, widths: Sequence[int], embedding_size: int = 512) -> None:
        super().__init__()
        for name, values in [("mean", IMAGENET_MEAN), ("deviation", IMAGENET_DEVIATION)]:
            self.register_buffer(name, 255 * torch.tensor(values).view(1, 3, 1, 1), persistent=False)
        self.conv1 = _convolution(3, widths[0], size=7, stride=2)
        self.pool = nn.MaxPool2d(3, stride=2, padding=1)
        self.conv2 = _stage(widths[0], widths[1], halve=True)
        self.conv3 = _stage(widths[1], widths[2], halve=True)
        self.conv4 = _stage(widths[2], widths[3], halve=False)
        self.conv5 = _convolution(widths[3], widths[3])
        self.fc = nn.Sequential(nn.Linear(widths[3], embedding_size), nn.BatchNorm1d(embedding_size), nn.ReLU())

    def forward(self, pictures: torch.Tensor) -> torch.Tensor:
        features = (pictures[:, [2, 1, 0]] - self.mean) / self.deviation
        for layer in (self.conv1, self.pool, self.conv2, self.conv3, self.conv4, self.conv5):
            features = layer(features)
        return self.fc(features.mean((2, 3)))


def load_osnet(path: str | Path) -> nn.Module:
    """Load plain OSNet of any width, from a state dict or a training checkpoint, without running code from it."""
    stored = _read(Path(path))
    try:
        named = {key.removeprefix("module."): value for key, value in stored.get("state_dict", stored).items()}
        weights = {key: value for key, value in named.items() if not key.startswith("classifier.")}
        stage_ends = ["conv1", "conv2.0.conv3", "conv3.0.conv3", "conv4.0.conv3"]
        network = OSNet([len(weights[f"{end}.conv.weight"]) for end in stage_ends], len(weights["fc.0.weight"]))
        network.load_state_dict(weights)
    except (AttributeError, KeyError, RuntimeError, TypeError) as error:
        raise InputError(
            f"{path} does not hold plain OSNet (its AIN and IBN variants differ): use a name such as osnet_x1_0"
        ) from error
    return network.eval().requires_grad_(False)


def _read(path: Path) -> Any:
    # Training checkpoints keep their best rank-1 as a NumPy number, under the module's name in NumPy 1 or 2.
    scalar: Any = np.float32(0).__reduce__()[0]
    numbers = [scalar, (scalar, "numpy.core.multiarray.scalar"), np.dtype, *(type(np.dtype(code)) for code in "fd")]
    try:
        if path.suffix.lower() == ".safetensors":
            return load_file(path)
        with torch.serialization.safe_globals(numbers):
            return torch.load(path, map_location="cpu", weights_only=True)
    except (pickle.UnpicklingError, SafetensorError, RuntimeError, OSError, EOFError, LookupError, ValueError) as error:
        raise InputError(
            f"{path} is damaged, or holds more than weights: copy it again, or give an encoder such as osnet_x1_0"
        ) from error
