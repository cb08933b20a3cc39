"""Tables of results, for the terminal and as CSV, Markdown and JSON files."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl
from rich.cells import cell_len

from widearea.evaluation.scoring import Scores
from widearea.exporting.spreadsheet import write_csv
from widearea.files import write_atomically

TRACKING_COLUMNS = ["HOTA", "MOTA", "MOTP", "IDF1", "switches", "ids", "true_ids"]
SETTING_COLUMNS = ("emax", "gap")  # shown as given, not rounded like scores
HANDOVER_COLUMNS = ["matches", "mismatches", "attempts", "handovers", "link_recall", "link_precision"]


@dataclass(frozen=True)
class Table:
    name: str  # of its CSV file
    title: str
    rows: list[dict[str, Any]]

    def frame(self) -> pl.DataFrame:
        return pl.DataFrame(self.rows, infer_schema_length=None)

    def text(self) -> str:
        return "\n".join([self.title, *("  ".join(row).rstrip() for row in self._aligned(self._cells()))])

    def markdown(self) -> str:
        escaped = [[re.sub(r"([\\`*<>\[\]|&~$]|\b_|_\b)", r"\\\1", cell) for cell in row] for row in self._cells()]
        header, *body = ("| " + " | ".join(row) + " |" for row in self._aligned(escaped))
        rule = "|" + "|".join("---:" if kind.is_numeric() else "---" for kind in self.frame().dtypes) + "|"
        return "\n".join([f"## {self.title}", "", header, rule, *body])

    def _cells(self) -> list[list[str]]:
        frame = self.frame()
        return [list(map(_cell, row, frame.columns)) for row in [tuple(frame.columns), *frame.rows()]]

    def _aligned(self, cells: list[list[str]]) -> Iterable[list[str]]:
        widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
        to_right = [kind.is_numeric() for kind in self.frame().dtypes]
        for row in cells:
            paddings = (" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
            yield [
                pad + cell if right else cell + pad for cell, pad, right in zip(row, paddings, to_right, strict=True)
            ]


def picked(scores: Mapping[str, Any], columns: Sequence[str]) -> dict[str, Any]:
    return {column: scores[column] for column in columns if column in scores}


def score_tables(scores: Scores) -> list[Table]:
    """What `evaluate` returned, as tables."""
    named = list(scores["cameras"].items())
    if "single_camera" in scores:
        named += [("single-camera", scores["single_camera"]), ("network", scores)]
    elif len(named) > 1:
        named.append(("combined", scores))
    rows = [{"camera": name} | picked(own, [*TRACKING_COLUMNS, "MCTA"]) for name, own in named]
    tables = [Table("tracking", "Tracking", rows)]
    if "handovers" in scores:
        tables.append(Table("handovers", "Handovers between cameras", [picked(scores, HANDOVER_COLUMNS)]))
    return tables


def write_report(folder: Path, tables: Sequence[Table], data: Mapping[str, Any], plot: Path | None = None) -> None:
    """A CSV file per table, all tables in results.md, and `data` in results.json."""
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    for table in tables:
        write_csv(table.frame(), folder / f"{table.name}.csv")
    sections = [table.markdown() for table in tables]
    if plot:
        sections.append(f"![Link precision against recall as Emax varies]({plot.name})")
    write_atomically(folder / "results.md", "\n\n".join(sections) + "\n")
    write_atomically(folder / "results.json", json.dumps(data, indent=2) + "\n")


def _cell(value: object, column: str) -> str:
    if isinstance(value, float):
        return f"{value:g}" if column in SETTING_COLUMNS else f"{value:.1f}"
    return "" if value is None else " ".join(str(value).split())
