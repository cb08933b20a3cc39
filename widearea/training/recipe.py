"""How a network is trained, and the presets."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from widearea.errors import InputError, suggestion
from widearea.reid.recurrent.architecture import Architecture
from widearea.yamlfiles import validate


class Recipe(BaseModel):
    """The defaults are the batched recipe. An epoch shows each person once."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    epochs: int = Field(600, ge=0)
    seed: int = Field(0, ge=0, lt=2**32)
    batching: Literal["people", "pairs"] = "people"  # all pairs among several people's clips, or one pair a step
    people_per_batch: int = Field(9, ge=2)
    clips_per_person: int = Field(3, ge=2)
    shortest_clip: int = Field(1, ge=1)  # each training clip's length is drawn from this range
    longest_clip: int = Field(6, ge=1)
    optimiser: Literal["adamw", "sgd"] = "adamw"  # AdamW warms up and decays; SGD has momentum and a fixed rate
    learning_rate: float = Field(1e-3, gt=0)
    dropout: float = Field(0.3, ge=0, lt=1)
    margin: float = Field(2.0, gt=0)
    by_angle: bool = True  # whether the losses see only an embedding's direction, as the linker does
    invent_people: bool = True  # from two people's halves and by exchanging colours; also varies the framing


PRESETS: dict[str, dict[str, Any]] = {
    "batched": {},
    "paper": {
        "epochs": 500,
        "batching": "pairs",
        "shortest_clip": 16,
        "longest_clip": 16,
        "optimiser": "sgd",
        "dropout": 0.6,
        "by_angle": False,
        "invent_people": False,
        "clip_length": 16,
        "test_windows": 8,
    },
}
# A frozen backbone is good already: the head takes small steps from it, on embeddings that were computed once.
ON_A_BACKBONE = {"flow": False, "epochs": 100, "learning_rate": 2e-5, "dropout": 0.1, "invent_people": False}


def resolve(preset: str, options: Mapping[str, Any]) -> tuple[Architecture, Recipe]:
    """A preset with options laid over it. An option is a field of `Architecture` or of `Recipe`."""
    if preset not in PRESETS:
        raise InputError(f"preset is {preset!r}: {suggestion(preset, PRESETS)}")
    known = [*Architecture.model_fields, *Recipe.model_fields]
    for key in options.keys() - known:
        raise InputError(f"unknown option {key!r}: {suggestion(key, known)}")
    values = PRESETS[preset] | (ON_A_BACKBONE if options.get("backbone") else {}) | dict(options)
    architecture = validate(Architecture, {key: values[key] for key in values.keys() & Architecture.model_fields})
    recipe = validate(Recipe, {key: values[key] for key in values.keys() & Recipe.model_fields})
    if recipe.shortest_clip > recipe.longest_clip:
        raise InputError(f"shortest_clip is {recipe.shortest_clip}: give at most longest_clip, {recipe.longest_clip}")
    if recipe.invent_people and (architecture.backbone or recipe.batching == "pairs"):
        raise InputError("invent_people needs batches of people and no backbone: turn it off")
    return architecture, recipe
