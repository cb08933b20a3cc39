"""`train`: from labelled people to a weights file."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from widearea.errors import InputError
from widearea.files import digest
from widearea.plots import save_line_plot
from widearea.reid.encoder import Encoder, distance
from widearea.reid.recurrent.encoder import RecurrentEncoder, load_backbone
from widearea.reid.recurrent.weights_file import WeightsSettings, save_weights
from widearea.retrieval.track_scores import embed_tracks, pooled
from widearea.sitefile import PathLike
from widearea.training.batches import Batches
from widearea.training.people import Person, gather_people, read_people
from widearea.training.recipe import resolve
from widearea.training.trainer import Trainer
from widearea.weights.devices import resolve_device

LOOKALIKE_PERCENTILE = 5
GATE_SHARE = 0.25  # of the way from a typical match to a lookalike
GATE_PEOPLE, GATE_FRAMES = 200, 16  # the sample on which the gate is chosen


@dataclass(frozen=True)
class Trained:
    weights: Path
    loss_plot: Path
    people: int
    emax: float
    frames_per_second: float
    losses: np.ndarray  # the Siamese and the identity loss of each epoch


def train(
    data: PathLike | Sequence[PathLike],
    out: str | Path,
    *,
    split: int | None = None,
    split_files: str | Path | None = None,
    preset: str = "batched",
    device: str = "auto",
    overwrite: bool = False,
    **options: Any,
) -> Trained:
    """Train the recurrent network on data sets or runs, and write it to `out`, a .safetensors file.

    With `split`, only that split's training half of each data set is used. `options` are fields of `Architecture`
    and `Recipe`, such as `cell="gru-r"` or `epochs=100`. After an interruption, the same call resumes.
    """
    weights = _writable(Path(out), overwrite)
    if options.get("backbone") and Path(options["backbone"]).is_file():
        options["backbone"] = os.fspath(Path(options["backbone"]).resolve())
    architecture, recipe = resolve(preset, options)
    device = resolve_device(device)
    folders = [Path(data)] if isinstance(data, str | os.PathLike) else [Path(folder) for folder in data]
    people = gather_people(folders, split, Path(split_files) if split_files else None, recipe.longest_clip)
    backbone = load_backbone(architecture.backbone, device) if architecture.backbone else None
    views = read_people(people, backbone)
    if backbone:
        architecture = architecture.model_copy(update={"width": next(iter(views[0].values()))[0].shape[1]})
    settings = WeightsSettings(
        architecture=architecture,
        emax=0,
        backbone_fingerprint=backbone.fingerprint if backbone else None,
        recipe=recipe.model_dump(),
        trained_on=[track.fingerprint() for person in people for track in person],
    )

    weights.parent.mkdir(parents=True, exist_ok=True)
    checkpoint, loss_plot = weights.with_suffix(".checkpoint"), weights.with_suffix(".loss.png")
    trainer = Trainer(Batches(views, architecture, recipe), architecture, recipe, device)
    trainer.fit(checkpoint, digest(settings.model_dump(), [[len(t.frames) for t in person] for person in people]))

    settings.emax = default_gate(RecurrentEncoder(trainer.network, settings, backbone), people)
    save_weights(weights, trainer.network, settings)
    checkpoint.unlink(missing_ok=True)
    losses = trainer.epoch_losses()
    curves = [("Siamese", losses[:, 0].tolist()), ("identity", losses[:, 1].tolist())]
    save_line_plot(loss_plot, curves, weights.name, "epoch", "loss")
    return Trained(weights, loss_plot, len(people), settings.emax, trainer.frames_per_second, losses)


def default_gate(encoder: Encoder, people: Sequence[Person]) -> float:
    """A distance between that of one person's two views and that of two people who look alike.

    It lies nearer the first, because a track meets many strangers and at most one match.
    """
    sample = [track for person in people[:: -(-len(people) // GATE_PEOPLE)] for track in _two_views(person)]
    vectors = pooled(embed_tracks(encoder, sample), sample)
    distances = distance(vectors[::2] @ vectors[1::2].T)
    strangers = distances[~np.eye(len(distances), dtype=bool)]
    match, lookalike = np.median(distances.diagonal()), np.percentile(strangers, LOOKALIKE_PERCENTILE)
    return round(float(match + GATE_SHARE * (lookalike - match)), 3)


def _two_views(person: Person) -> Person:
    """The start of the person's first track and the end of their last, which may be the same track."""
    first, last = person[0], person[-1]
    return [replace(first, frames=first.frames[:GATE_FRAMES]), replace(last, frames=last.frames[-GATE_FRAMES:])]


def _writable(weights: Path, overwrite: bool) -> Path:
    if weights.suffix.lower() != ".safetensors" or weights.is_dir():
        raise InputError(f"{weights}: --out names a file that ends in .safetensors")
    if weights.exists() and not overwrite:
        raise InputError(f"{weights} exists: choose another --out, or add --overwrite")
    nearest = next(folder for folder in weights.absolute().parents if folder.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(f"{weights} cannot be written, since {nearest} is not a writable folder: choose another --out")
    return weights
