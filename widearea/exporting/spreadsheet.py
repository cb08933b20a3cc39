"""CSV files that are safe to open in a spreadsheet."""

from pathlib import Path

import polars as pl

from widearea.files import atomic

FORMULA_START = r"^(\s*[=+\-@＝＋－＠]|[\t\r\n])"  # noqa: RUF001 (spreadsheets accept the full-width signs too)


def write_csv(table: pl.DataFrame, path: Path) -> None:
    """Text that would be taken for a formula gets a leading apostrophe, which keeps it text."""
    names = _as_text(pl.Series(table.columns, dtype=pl.String))
    columns = (_as_text(column) if column.dtype == pl.String else column for column in table)
    safe = pl.DataFrame([column.alias(name) for column, name in zip(columns, names, strict=True)])
    with atomic(path) as partial, partial.open("wb") as file:
        # Quoting all text keeps a cell whole where the spreadsheet splits at semicolons instead.
        safe.write_csv(file, float_precision=3, quote_style="non_numeric")


def _as_text(values: pl.Series) -> pl.Series:
    return values.str.replace(FORMULA_START, "'$1")
