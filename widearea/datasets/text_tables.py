"""The one reader for text tables of numbers, however they were saved."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

import polars as pl

from widearea.errors import InputError

WHOLE_COLUMNS = {"camera", "frame", "id"}
LARGEST_NUMBER = 2**53  # whole numbers above it are not exact as floats
BLOCK_CHARACTERS = 1 << 22
MOST_LINES_ABOVE = 50
LONGEST_FIRST_LINE = 10_000
PADDING = " \t\n\"'\u00a0\ufeff"
NO_CONTENT = r"""^(#|[\s,;"']*$)"""  # a comment, or an empty row as a spreadsheet saves it
NUMBER = re.compile(r"[-+]?[\d.,]*\d[\d.,]*(e[-+]?\d+)?", re.IGNORECASE)
SPELLINGS = {
    "camera": "camera cam cameraid camid",
    "frame": "frame frameid framenumber frameno frameindex",
    "id": "id trackid objectid objid personid targetid identity",
    "left": "left bbleft bboxleft xmin x1",
    "top": "top bbtop bboxtop ymin y1",
    "width": "width bbwidth bboxwidth w",
    "height": "height bbheight bboxheight h",
    "score": "score conf confidence",
    "class": "class classid",
    "corner": "right bottom xmax ymax x2 y2",
}
COLUMN_BY_SPELLING = {spelling: column for column, spellings in SPELLINGS.items() for spelling in spellings.split()}


@dataclass(frozen=True)
class NumberTable:
    path: Path
    rows: pl.DataFrame  # the columns asked for that the file has, and `line`
    field_count: int

    def refuse(self, condition: pl.Expr, problem: str) -> None:
        """Stop at the first row that meets the condition. `problem` may name its values, as in "{frame}"."""
        wrong = self.rows.filter(condition)
        if len(wrong):
            row = wrong.row(0, named=True)
            raise InputError(f"{self.path}, line {row['line']}: {problem.format(**row)}")


def read_numbers(path: Path, columns: Sequence[str], optional: Sequence[str] = ()) -> NumberTable:
    """Read the leading columns of a table, by position, or by name where a header row names them all.

    Commas, semicolons, tabs or spaces may separate them. Titles, comments and empty rows are passed over.
    """
    if not path.is_file():
        raise InputError(f"{path}: no such file; check the path")
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        header, first_row, line = _read_to_first_row(path, file, columns)
        separator = _separator(first_row)
        field_count = len(_fields(first_row)) if first_row else len(columns)
        if field_count < len(columns):
            raise InputError(f"{path}, line {line}: has {field_count} values; each row needs {', '.join(columns)}")
        positions = _positions(path, header, field_count, columns, optional)
        blocks = [_parse(path, block, separator, field_count, positions) for block in _blocks(file, first_row, line)]
    table = NumberTable(path, pl.concat(blocks), field_count)
    if table.rows["decimal_comma"].any():
        table.refuse(pl.col("point"), "has a point where other numbers have a decimal comma; use one decimal mark")
    return NumberTable(path, table.rows.drop("decimal_comma", "point"), field_count)


def _separator(line: str) -> str:
    return next((separator for separator in ";\t," if separator in line.strip()), " ")


def _fields(line: str) -> list[str]:
    separator = _separator(line)
    line = line.strip(PADDING).rstrip(PADDING + separator)
    return [field.strip(PADDING) for field in line.split(None if separator.isspace() else separator)]


def _read_to_first_row(path: Path, file: TextIO, columns: Sequence[str]) -> tuple[list[str], str, int]:
    """The fields of the last line above the numbers, their first row ("" if there is none) and its line number."""
    header: list[str] = []
    lines_above = 0
    for number, line in enumerate(iter(lambda: file.readline(LONGEST_FIRST_LINE), ""), start=1):
        if "\0" in line or len(line) == LONGEST_FIRST_LINE:
            raise InputError(f"{path}, line {number}: is not a row of text; save the table as UTF-8 text")
        if re.match(NO_CONTENT, line):
            continue
        fields = _fields(line)
        if 2 * sum(bool(NUMBER.fullmatch(field)) for field in fields) >= len(fields):
            return header, line, number
        header = _column_names(fields)
        lines_above += 1
        if lines_above > MOST_LINES_ABOVE:
            break
    if lines_above > MOST_LINES_ABOVE or (header and "frame" not in header):
        raise InputError(f"{path}: has no rows of numbers; each row needs {', '.join(columns)}")
    return header, "", 1


def _column_names(header: list[str]) -> list[str]:
    words = [re.sub(r"[\W_]", "", field.lower()) for field in header]
    names = [COLUMN_BY_SPELLING.get(word, word) for word in words]
    if "left" in names:  # x and y are then MOTChallenge's world coordinates
        return names
    return [{"x": "left", "y": "top"}.get(name, name) for name in names]


def _positions(
    path: Path, header: list[str], field_count: int, columns: Sequence[str], optional: Sequence[str]
) -> dict[str, int]:
    wanted = [*columns, *optional]
    if len(header) != field_count:
        header = []
    if set(columns) <= set(header):
        return {column: header.index(column) for column in wanted if column in header}
    for name, column in zip(header, columns, strict=False):
        if name != column and name in SPELLINGS:
            raise InputError(f"{path}: the header has {name} in place of {column}; expected {', '.join(columns)}")
    return {column: position for position, column in enumerate(wanted[:field_count])}


def _blocks(file: TextIO, first_row: str, line: int) -> Iterator[pl.DataFrame]:
    """Numbered lines, a few megabytes at a time, so that the text is never in memory whole."""
    for lines in itertools.chain([[first_row]], iter(lambda: file.readlines(BLOCK_CHARACTERS), [])):
        yield pl.DataFrame({"text": lines}).with_row_index("line", offset=line)
        line += len(lines)


def _parse(path: Path, block: pl.DataFrame, separator: str, count: int, positions: dict[str, int]) -> pl.DataFrame:
    text = pl.col("text").str.strip_chars(PADDING).str.strip_chars_end(PADDING + separator)
    if separator.isspace():
        text, separator = text.str.replace_all(r"\s{2,}|\t", " "), " "
    block = block.filter(~pl.col("text").str.contains(NO_CONTENT)).with_columns(fields=text.str.split(separator))
    block = block.with_columns(count=pl.col("fields").list.len())
    NumberTable(path, block, count).refuse(
        pl.col("count") != count, f"has {{count}} values where the first row has {count}; repair or remove that line"
    )
    block = block.select(
        "line",
        **{name: pl.col("fields").list.get(at).str.strip_chars(PADDING) for name, at in positions.items()},
        decimal_comma=pl.col("text").str.contains(",", literal=True) & (separator == ";"),
        point=pl.col("text").str.contains(".", literal=True),
    )
    for name in positions:
        number = pl.col(name).str.replace(",", ".", literal=True) if separator == ";" else pl.col(name)
        block = block.with_columns(number=number.cast(pl.Float64, strict=False))
        valid = pl.col("number").abs() < LARGEST_NUMBER
        if name in WHOLE_COLUMNS:
            valid &= pl.col("number") == pl.col("number").floor()
        example = "a whole number, such as 12" if name in WHOLE_COLUMNS else "a number, such as 12.5"
        NumberTable(path, block, count).refuse(~valid.fill_null(False), f"{name} is {{{name}!r:.40}}; write {example}")
        block = block.with_columns(pl.col("number").cast(pl.Int64 if name in WHOLE_COLUMNS else pl.Float64).alias(name))
    return block.drop("number")
