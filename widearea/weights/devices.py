"""Choosing where models run."""

import ctypes.util
import os
from pathlib import Path

from widearea.errors import InputError

MAX_WORKERS = 16


def default_workers() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, MAX_WORKERS)


def resolve_device(device: str) -> str:
    """ "cpu" or "cuda". Without an NVIDIA driver the answer needs no torch, which takes seconds to import."""
    if device not in ("auto", "cpu", "cuda"):
        raise InputError(f"device is {device!r}: choose auto, cpu or cuda")
    if device == "cpu" or (device == "auto" and not _has_driver()):
        return "cpu"
    import torch

    if torch.cuda.is_available():
        return "cuda"
    if device == "cuda":
        raise InputError("device is cuda, but torch finds no GPU: install a CUDA build of torch, or use --device cpu")
    return "cpu"


def _has_driver() -> bool:
    if os.name == "nt":
        return ctypes.util.find_library("nvcuda") is not None
    return Path("/dev/nvidiactl").exists() or Path("/dev/dxg").exists()  # the second is WSL's
