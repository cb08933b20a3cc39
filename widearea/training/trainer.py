"""The optimisation loop, and the checkpoint from which it resumes."""

import math
import pickle
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.utils.data import DataLoader

from widearea.errors import InputError
from widearea.files import atomic
from widearea.reid.recurrent.architecture import Architecture
from widearea.reid.recurrent.network import RecurrentNetwork, fast_precision
from widearea.terminal import progress
from widearea.training.batches import Batch, Batches
from widearea.training.losses import JointLoss
from widearea.training.recipe import Recipe
from widearea.weights.devices import default_workers

CHECKPOINT_SECONDS = 15.0
GRADIENT_LIMIT = 5.0
WARM_UP = 0.05  # share of the steps


class Trainer:
    def __init__(self, batches: Batches, architecture: Architecture, recipe: Recipe, device: str) -> None:
        self._batches, self._recipe, self._device = batches, recipe, device
        torch.manual_seed(recipe.seed)
        self.network = RecurrentNetwork(architecture, recipe.dropout).to(device)
        self._loss = JointLoss(architecture.width, len(batches.people), recipe).to(device)
        self._parameters = [*self.network.parameters(), *self._loss.parameters()]
        self._optimiser = (
            torch.optim.SGD(self._parameters, recipe.learning_rate, momentum=0.9)
            if recipe.optimiser == "sgd"
            else torch.optim.AdamW(self._parameters, recipe.learning_rate, weight_decay=0.05, fused=True)
        )
        self._scaler = torch.amp.GradScaler(device, enabled=fast_precision(device) == torch.float16)
        self.losses: list[list[float]] = []  # the Siamese and the identity loss of each step so far
        self.frames_per_second = 0.0

    def fit(self, checkpoint: Path, job: str) -> None:
        """Take the remaining steps. `job` names the data and settings, to which a checkpoint is tied."""
        if checkpoint.exists():
            self._resume(checkpoint, job)
        remaining = range(len(self.losses), len(self._batches))
        loader: DataLoader = DataLoader(
            self._batches,  # type: ignore[arg-type]
            batch_size=None,
            sampler=remaining,
            num_workers=default_workers() if self._device == "cuda" else 0,  # on a CPU, torch has all cores already
        )
        frames, started = 0, time.monotonic()
        saved = started
        with progress("Training", len(self._batches)) as advance:
            advance(len(self.losses))
            for batch in loader:
                self._step(batch)
                frames += sum(map(len, batch.clips))
                self.frames_per_second = frames / max(time.monotonic() - started, 1e-9)
                advance(1)
                if time.monotonic() - saved >= CHECKPOINT_SECONDS:
                    self._save(checkpoint, job)
                    saved = time.monotonic()

    def epoch_losses(self) -> np.ndarray:
        return np.reshape(self.losses, (-1, self._batches.per_epoch, 2)).mean(axis=1)

    def _step(self, batch: Batch) -> None:
        step = len(self.losses)
        torch.manual_seed(self._recipe.seed * len(self._batches) + step)  # so that dropout resumes exactly too
        self._optimiser.param_groups[0]["lr"] = self._learning_rate(step / len(self._batches))
        losses = self._loss(self.network(batch.clips), batch)
        if not losses.isfinite().all():
            raise InputError(f"training diverged with learning_rate {self._recipe.learning_rate}: give a lower one")
        self._optimiser.zero_grad()
        self._scaler.scale(losses.sum()).backward()
        self._scaler.unscale_(self._optimiser)
        torch.nn.utils.clip_grad_value_(self._parameters, GRADIENT_LIMIT)
        self._scaler.step(self._optimiser)
        self._scaler.update()
        self.losses.append(losses.tolist())

    def _learning_rate(self, share_done: float) -> float:
        if self._recipe.optimiser == "sgd":
            return self._recipe.learning_rate
        warmth = min((share_done + 1 / len(self._batches)) / WARM_UP, 1)
        return self._recipe.learning_rate * warmth * (1 + math.cos(math.pi * share_done)) / 2

    def _parts(self) -> dict[str, Any]:
        return {"network": self.network, "loss": self._loss, "optimiser": self._optimiser, "scaler": self._scaler}

    def _save(self, checkpoint: Path, job: str) -> None:
        states = {name: part.state_dict() for name, part in self._parts().items()}
        with atomic(checkpoint) as partial, partial.open("wb") as file:
            torch.save({"job": job, "losses": torch.tensor(self.losses), **states}, file)

    def _resume(self, checkpoint: Path, job: str) -> None:
        try:
            state = torch.load(checkpoint, self._device, weights_only=True)
        except (RuntimeError, EOFError, OSError, pickle.UnpicklingError) as error:
            raise InputError(f"{checkpoint} is damaged: delete it to start again") from error
        if state.get("job") != job:
            raise InputError(
                f"{checkpoint} is from other data or settings: repeat that command to resume, or delete the file"
            )
        for name, part in self._parts().items():
            if state[name]:  # only float16 training has a scaler's state
                part.load_state_dict(state[name])
        self.losses = state["losses"].tolist()
