"""The choices that define a recurrent network. A weights file carries them."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

Cell = Literal["rnn", "none", "lstm", "gru", "lstm-r", "gru-r"]


class Architecture(BaseModel):
    """`rnn` is the paper's residual layer, and `-r` marks a gated cell with a residual path around it."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    cell: Cell = "rnn"
    pooling: Literal["mean", "max"] = "mean"
    flow: bool = True
    backbone: str | None = None  # an image encoder that stands, frozen, in place of the CNN
    width: int = Field(128, ge=1, le=4096)  # of the embedding; with a backbone, the backbone's
    clip_length: int = Field(8, ge=1, le=512)  # consecutive frames that the pipeline collects
    test_windows: int = Field(1, ge=1, le=9)  # each is embedded as it is and mirrored

    @model_validator(mode="after")
    def _backbone_starts_from_plain_pooling(self) -> Self:
        if self.backbone and self.cell in ("lstm", "gru"):
            raise ValueError(f"cell {self.cell} cannot start from a backbone's plain pooling; use {self.cell}-r")
        if self.backbone and self.flow:
            raise ValueError("a pretrained backbone takes colour only; leave flow off")
        return self
