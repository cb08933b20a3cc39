"""Ground truth and other trackers' results, found on disk and read into one kind of table."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from widearea.boxes import BOX
from widearea.datasets.duke import read_trainval
from widearea.datasets.mot import read_mot_table, sequence_folder
from widearea.datasets.networks import NETWORK_FORMATS, read_network_table
from widearea.datasets.text_tables import NumberTable
from widearea.errors import InputError

FORMATS = ("mot", *NETWORK_FORMATS)
CLASS_NAMES_FILE = "labels.txt"  # CVAT writes it beside gt.txt
PEDESTRIAN = 1
DISTRACTOR_CLASSES = (2, 7, 8, 12)
NO_BOXES = pl.DataFrame(schema={"frame": pl.Int64, "id": pl.Int64} | dict.fromkeys(BOX, pl.Float64))


def text_files(path: Path) -> list[Path]:
    """The file itself, or the tables in a folder."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder; check the path")
    if path.is_file():
        return [path]
    tables = (file for file in path.iterdir() if file.suffix.lower() in (".txt", ".csv", ".tsv", ".dat"))
    return sorted(file for file in tables if not file.name.startswith(".") and file.name != CLASS_NAMES_FILE)


def sequence_truths(root: Path) -> list[Path]:
    """The gt.txt of each sequence in a MOTChallenge folder, or in its train folder or the like."""
    return sorted(root.glob("*/gt/gt.txt")) or sorted(root.glob("*/*/gt/gt.txt"))


def mot_files(path: Path) -> dict[str, Path]:
    """The MOTChallenge files at a path. Each is named by its stem, and gt.txt by its sequence."""
    tables = path / "gt" if (path / "gt").is_dir() else path
    if tables.absolute().name == "gt" and (tables / "gt.txt").is_file():
        tables /= "gt.txt"  # files beside it, such as gt_val_half.txt, are not further cameras
    files = sequence_truths(path) or text_files(tables)
    named: dict[str, Path] = {}
    for file in files:
        name = sequence_folder(file).name if file.stem.lower() == "gt" else file.stem
        if named.setdefault(name, file) != file:
            raise InputError(f"{named[name]} and {file} are both for {name!r}; move one away")
    return named


def read_camera(file: Path, frames_from: int | None = None) -> pl.DataFrame:
    """One MOTChallenge file, with frames from 1."""
    return _checked(read_mot_table(file), 1 if frames_from is None else frames_from)


def read_result(file: Path, frames_from: int | None) -> pl.DataFrame:
    """One MOTChallenge result. Ground truth given as a result claims only the boxes that it marks for scoring."""
    rows = read_camera(file, frames_from)
    is_truth = file.absolute().parent.name == "gt" or ("class" in rows.columns and (rows["class"] > PEDESTRIAN).any())
    return (marked(rows).filter("scored") if is_truth else rows).select(NO_BOXES.columns)


def read_network(path: Path, format: str, frames_from: int | None = None) -> dict[str, pl.DataFrame]:
    """The boxes of each camera, by its number, from one file or a folder of them."""
    if path.suffix.lower() == ".mat":
        return by_camera(read_trainval(path))
    first_frame = NETWORK_FORMATS[format].first_frame if frames_from is None else frames_from
    cameras: dict[str, pl.DataFrame] = {}
    for file in text_files(path):
        own = by_camera(_checked(read_network_table(file, format), first_frame))
        if twice := own.keys() & cameras.keys():
            raise InputError(f"{file}: camera {min(twice)} is in another file of that folder too; give just one file")
        cameras |= own
    return cameras


def marked(rows: pl.DataFrame, distractor_classes: Sequence[int] = DISTRACTOR_CLASSES) -> pl.DataFrame:
    """True boxes with MOTChallenge's two marks: `scored` and `distractor`."""
    kind = pl.col("class") if "class" in rows.columns else pl.lit(PEDESTRIAN)
    counts = pl.col("score") != 0 if "score" in rows.columns else pl.lit(True)
    marked = rows.with_columns(scored=counts & (kind == PEDESTRIAN), distractor=kind.is_in(distractor_classes))
    return marked.select(*NO_BOXES.columns, "scored", "distractor")


def by_camera(rows: pl.DataFrame) -> dict[str, pl.DataFrame]:
    parts = rows.partition_by("camera", as_dict=True, include_key=False)
    return {str(key[0]): parts[key] for key in sorted(parts)}


def first_repeat(rows: pl.DataFrame) -> int | None:
    """The first row that gives an id a second box in one frame."""
    keys = [column for column in ("camera", "frame", "id") if column in rows.columns]
    ordered = rows.select(keys).with_row_index("row").sort(keys, maintain_order=True)
    return ordered.select(pl.col("row").filter(pl.all_horizontal(pl.col(keys).diff() == 0)).min()).item()


def _checked(table: NumberTable, first_frame: int) -> pl.DataFrame:
    table.refuse(
        pl.col("frame") < first_frame,
        f"has frame {{frame}}, but frames count from {first_frame} here; if they count from 0, pass --frames-from 0",
    )
    if (row := first_repeat(table.rows)) is not None:
        table.refuse(
            pl.int_range(pl.len()) == row,
            "id {id} has a second box in frame {frame}; remove one, or name the file's layout with --format",
        )
    return table.rows.drop("line").with_columns(pl.col("frame") + 1 - first_frame)
