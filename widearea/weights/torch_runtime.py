"""The forward pass through torch, which is how a GPU is used."""

import threading
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field

import numpy as np
import torch
from torch.nn import functional

from widearea.weights.runtime import PADDING_GREY, Canvas

BATCH_PIXELS = 2**21  # 64 crops of 128x256, or 8 frames of 640x384


@dataclass
class Request:
    """Prepared pictures, at most one batch of them, that wait for the network."""

    inputs: torch.Tensor
    outputs: Future[np.ndarray] = field(default_factory=Future)


class TorchRuntime:
    """Takes over `module` and runs it on `device`, by default in half precision on CUDA and in single elsewhere.

    Calls that arrive while the network is busy share its next batch, so nobody waits for a batch to fill.
    """

    def __init__(self, module: torch.nn.Module, device: str | torch.device, half: bool | None = None) -> None:
        self._device = torch.device(device)
        self._half = self._device.type == "cuda" if half is None else half
        self._precision = torch.float16 if self._half else torch.float32
        self._module = module.eval().to(self._device, self._precision)
        _decode_boxes_in_single_precision(self._module)
        self._waiting: list[Request] = []
        self._waiting_lock, self._network_lock = threading.Lock(), threading.Lock()

    @torch.inference_mode()
    def __call__(self, pictures: Sequence[np.ndarray], canvas: Canvas) -> np.ndarray:
        batch_size = max(1, BATCH_PIXELS // (canvas.padded[0] * canvas.padded[1]))
        outputs = []
        for first in range(0, len(pictures), batch_size):
            request = Request(self._prepare(pictures[first : first + batch_size], canvas))
            with self._waiting_lock:
                self._waiting.append(request)
            with self._network_lock:
                if not request.outputs.done():  # else another thread took it along
                    self._run(self._gather(request, batch_size), batch_size)
            outputs.append(request.outputs.result())
        return np.concatenate(outputs)

    def _prepare(self, pictures: Sequence[np.ndarray], canvas: Canvas) -> torch.Tensor:
        (width, height), shape = canvas.size, (len(pictures), 3, canvas.padded[1], canvas.padded[0])
        inputs = torch.full(shape, PADDING_GREY, dtype=self._precision, device=self._device)
        for target, picture in zip(inputs, pictures, strict=True):
            uploaded = torch.tensor(np.ascontiguousarray(picture), device=self._device)
            target[:, :height, :width] = _resized(uploaded.permute(2, 0, 1)[None].float(), width, height)[0]
        return inputs

    def _gather(self, own: Request, batch_size: int) -> list[Request]:
        """The caller's request, and those waiting ones of the same picture size that fit beside it."""
        batch, room, left = [own], batch_size - len(own.inputs), []
        with self._waiting_lock:
            for request in self._waiting:
                if request is own:
                    continue
                if request.inputs.shape[1:] == own.inputs.shape[1:] and len(request.inputs) <= room:
                    batch.append(request)
                    room -= len(request.inputs)
                else:
                    left.append(request)
            self._waiting = left
        return batch

    def _run(self, batch: list[Request], batch_size: int) -> None:
        counts = [len(request.inputs) for request in batch]
        try:
            inputs = torch.cat([request.inputs for request in batch])
            if self._half:
                # cuDNN chooses its kernels by batch size, and they round differently. With one size, a result does
                # not depend on how many threads happened to call at once.
                inputs = functional.pad(inputs, (0, 0, 0, 0, 0, 0, 0, batch_size - len(inputs)))
            outputs = self._module(inputs)[: sum(counts)].float().cpu()
            for request, rows in zip(batch, outputs.split(counts), strict=True):
                request.outputs.set_result(rows.numpy())
        except BaseException as error:  # every caller in the batch raises it, and none waits for ever
            for request in batch:
                if not request.outputs.done():
                    request.outputs.set_exception(error)


def _resized(picture: torch.Tensor, width: int, height: int) -> torch.Tensor:
    """The same filter as on the CPU: bilinear, by halves while the picture is twice too large."""
    while picture.shape[2] >= 2 * height and picture.shape[3] >= 2 * width:
        picture = functional.interpolate(picture, (picture.shape[2] // 2, picture.shape[3] // 2), mode="bilinear")
    return functional.interpolate(picture, (height, width), mode="bilinear")


def _decode_boxes_in_single_precision(module: torch.nn.Module) -> None:
    """Half precision has only whole numbers beyond 1024, which is too coarse for a box.

    Every Ultralytics head passes its distances through a layer named `dfl` before it adds them to the grid. With that
    layer in single precision, type promotion keeps the rest of the decoding there too.
    """
    for name, layer in module.named_modules():
        if name.rpartition(".")[2] == "dfl":
            layer.float().register_forward_pre_hook(lambda _, inputs: (inputs[0].float(),))
