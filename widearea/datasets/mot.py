"""MOTChallenge's box files and sequence folders."""

import configparser
import math
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from widearea.boxes import BOX
from widearea.datasets.text_tables import NumberTable, read_numbers
from widearea.errors import InputError

SEQUENCE_PARTS = ("img1", "det", "gt")


@dataclass(frozen=True)
class SequenceInfo:
    name: str
    fps: float
    length: int
    width: int
    height: int


def read_mot(path: str | Path) -> pl.DataFrame:
    """Boxes to track or link: frame (from 1), id, left, top, width, height (pixels from 0), score, perhaps class.

    A box without area shows nothing and is left out.
    """
    table = read_mot_table(Path(path))
    table.refuse(pl.col("frame") < 1, "has frame {frame}, but frames count from 1, not from 0; add 1 to every frame")
    return table.rows.drop("line").filter(pl.col("width") > 0, pl.col("height") > 0)


def read_mot_table(path: Path) -> NumberTable:
    """Every row of a MOTChallenge file, with its line number."""
    table = read_numbers(path, ["frame", "id", *BOX], optional=["score", "class"])
    rows = table.rows.with_columns(pl.col("left", "top") - 1)
    if "score" not in rows.columns:
        rows = rows.with_columns(score=pl.lit(1.0))
    # MOT15's ten columns end in world coordinates, and trackers fill unused columns with -1.
    if "class" in rows.columns and table.field_count < 10 and (rows["class"] >= 1).any():
        rows = rows.with_columns(pl.col("class").cast(pl.Int64))
    else:
        rows = rows.drop("class", strict=False)
    return NumberTable(path, rows, table.field_count)


def sequence_folder(path: Path) -> Path:
    """The folder of the sequence that `path` is, or is the img1, det or gt part of."""
    folder = path.absolute().parent if path.is_file() else path.absolute()
    return folder.parent if folder.name in SEQUENCE_PARTS else folder


def read_seqinfo(path: str | Path) -> SequenceInfo | None:
    """The seqinfo.ini that belongs to a sequence folder, its img1 folder, or its det/det.txt or gt/gt.txt."""
    file = sequence_folder(Path(path)) / "seqinfo.ini"
    if not file.is_file():
        return None
    parser = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=("#", ";"))
    try:
        parser.read_string(file.read_text(encoding="utf-8-sig", errors="replace"))
    except configparser.Error as error:
        raise InputError(f"{file}: {error.message.splitlines()[0]} Write [Sequence], then key=value lines") from error
    values = {key: value for section in parser.values() for key, value in section.items()}

    def number(key: str) -> float:
        try:
            value = float(values.get(key.lower(), ""))
        except ValueError:
            value = math.nan
        if not 0 < value < math.inf:
            raise InputError(f"{file}: {key} is {values.get(key.lower(), 'missing')}; set it to a positive number")
        return value

    sizes = (int(number(key)) for key in ("seqLength", "imWidth", "imHeight"))
    return SequenceInfo(values.get("name", file.parent.name), number("frameRate"), *sizes)
