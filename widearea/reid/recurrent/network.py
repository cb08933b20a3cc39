"""The network: a CNN on each frame, a recurrent layer, and pooling over time."""

from collections.abc import Sequence
from contextlib import nullcontext

import numpy as np
import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from widearea.reid.recurrent.architecture import Architecture, Cell

CNN_FILTERS = (16, 32, 32)
CNN_OUTPUTS = 32 * 10 * 8
FRAMES_PER_PASS = 32  # keeps activations in the CPU's cache


def fast_precision(device: str) -> torch.dtype:
    """What the CNN, which is nearly all of the work, computes in. Weights and the other layers stay in float32."""
    if device == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32


class FrameCNN(nn.Module):
    """Three blocks of padding, 5x5 convolution, 2x2 max pooling and tanh: a 56 x 40 window becomes 2,560 values."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        for inputs, filters in zip((channels, *CNN_FILTERS), CNN_FILTERS, strict=False):
            # Padding apart from the convolution more than doubles the speed of bfloat16 training on a CPU.
            layers += [nn.ZeroPad2d(4), nn.Conv2d(inputs, filters, 5), nn.MaxPool2d(2), nn.Tanh()]
        self.blocks = nn.Sequential(*layers, nn.Flatten())

    def forward(self, frames: torch.Tensor) -> torch.Tensor:
        """Frames are N x height x width x channels."""
        pictures = frames.permute(0, 3, 1, 2)
        passes = [pictures] if frames.is_cuda else pictures.split(FRAMES_PER_PASS)
        precision = fast_precision(frames.device.type)
        with torch.autocast(frames.device.type, precision) if precision != torch.float32 else nullcontext():
            return torch.cat([self.blocks(part) for part in passes]).float()


class RecurrentLayer(nn.Module):
    """Adds memory to projected features. With `feedback` at zero, the residual cells pass them on unchanged."""

    def __init__(self, cell: Cell, width: int) -> None:
        super().__init__()
        self.cell = cell
        if cell.startswith(("lstm", "gru")):
            self.gated = (nn.LSTM if cell.startswith("lstm") else nn.GRU)(width, width, batch_first=True)
        if cell in ("rnn", "lstm-r", "gru-r"):
            self.feedback = nn.Linear(width, width, bias=False)
            nn.init.zeros_(self.feedback.weight)

    def forward(self, projected: torch.Tensor) -> torch.Tensor:
        """Clips x time x width in and out. An output depends on no later step, so trailing padding is harmless."""
        if self.cell == "none":
            return projected
        if self.cell == "rnn":
            outputs = [projected[:, 0]]
            for step in projected.unbind(1)[1:]:
                outputs.append(step + self.feedback(outputs[-1].tanh()))  # o(t) = Wi f(t) + Ws tanh(o(t - 1))
            return torch.stack(outputs, 1)
        remembered = self.gated(projected)[0]
        return projected + self.feedback(remembered) if self.cell.endswith("-r") else remembered


class RecurrentNetwork(nn.Module):
    """Embeds clips of any lengths in one batch. On a backbone's features it starts as their plain pooling."""

    def __init__(self, architecture: Architecture, dropout: float = 0.0) -> None:
        super().__init__()
        self.architecture = architecture
        width = architecture.width
        self.cnn = nn.Identity() if architecture.backbone else FrameCNN(5 if architecture.flow else 3)
        self.dropout = nn.Dropout(dropout)
        self.projection = nn.Linear(width if architecture.backbone else CNN_OUTPUTS, width)
        self.recurrence = RecurrentLayer(architecture.cell, width)
        if architecture.backbone:
            nn.init.eye_(self.projection.weight)
            nn.init.zeros_(self.projection.bias)

    def forward(self, clips: Sequence[np.ndarray]) -> torch.Tensor:
        """One embedding per clip. A clip is an array with one window, or one row of backbone features, per frame."""
        device = self.projection.weight.device
        lengths = [len(clip) for clip in clips]
        frames = torch.from_numpy(np.concatenate(clips)).to(device)
        projected = self.projection(self.dropout(self.cnn(frames)))
        outputs = self.recurrence(pad_sequence(list(projected.split(lengths)), batch_first=True))
        counts = torch.tensor(lengths, device=device)[:, None]
        padding = (torch.arange(outputs.shape[1], device=device) >= counts)[..., None]
        if self.architecture.pooling == "max":
            return outputs.masked_fill(padding, -torch.inf).amax(1)
        return outputs.masked_fill(padding, 0).sum(1) / counts
