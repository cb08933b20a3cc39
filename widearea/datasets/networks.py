"""Box files that hold a whole camera network: DukeMTMC submissions, AI City and NLPR_MCT."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from widearea.boxes import BOX
from widearea.datasets.text_tables import NumberTable, read_numbers
from widearea.errors import InputError


@dataclass(frozen=True)
class NetworkFormat:
    columns: tuple[str, ...]
    first_frame: int
    first_pixel: int


NETWORK_FORMATS = {
    "duke": NetworkFormat(("camera", "id", "frame", *BOX), first_frame=1, first_pixel=1),
    "aicity": NetworkFormat(("camera", "id", "frame", *BOX), first_frame=1, first_pixel=0),
    "nlpr": NetworkFormat(("camera", "frame", "id", *BOX), first_frame=0, first_pixel=0),
}


def read_network_table(path: Path, format: str) -> NumberTable:
    """Every row with its line number. Pixels count from 0; frames are as the file counts them."""
    layout = NETWORK_FORMATS[format]
    table = read_numbers(path, layout.columns)
    return NumberTable(path, table.rows.with_columns(pl.col("left", "top") - layout.first_pixel), table.field_count)


def camera_numbers(names: Iterable[str]) -> dict[str, int]:
    """These formats know a camera by the number in its name: c041 is 41."""
    numbers: dict[str, int] = {}
    for name in names:
        found = re.findall(r"[0-9]+", name)
        if not found or int(found[-1]) in numbers.values():
            raise InputError(f"camera {name!r} has no number of its own; end each camera's name in one, as in cam2")
        numbers[name] = int(found[-1])
    return numbers
