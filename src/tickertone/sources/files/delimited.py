"""CSV and its relatives, as a grid of text cells."""

import csv
import io
import re
from itertools import islice
from pathlib import Path

import pandas as pd

from tickertone.errors import InputError
from tickertone.sources.files.headers import find_header, known_headers

TOP_ROWS = 40  # the header must be among these
_SEPARATORS = ",;\t|"
_ONE_COLUMN = "\x1f"  # a separator that no file has
_DATE = r"(?:\d{1,4}[-/.]\d\d?[-/.]\d{2,4}|\d{10})"


def read_grid(text: str, path: Path) -> tuple[pd.DataFrame, int, str]:
    """Every row from the top of the file, the header's place among them, and the separator."""
    separator, rows = _choose_separator(text[:120_000])
    if not any(cell.strip() for row in rows for cell in row):
        raise InputError(f"{path} has no header in its first {TOP_ROWS} rows. Delete the rows above the header.")
    header = find_header(rows)
    width = max(len(row) for row in rows)
    try:
        grid = pd.read_csv(
            io.BytesIO(text.encode("utf-8", "replace")),
            sep=separator,
            names=range(width),
            dtype="str",
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        ).fillna("")
    except pd.errors.ParserError as error:
        if line := re.search(r"in line (\d+)", str(error)):
            raise _too_many_cells(path, int(line[1]), separator, "") from error
        start = re.search(r"at row (\d+)", str(error))
        raise _open_quote(path, int(start[1]) + 1 if start else 1) from error
    named = len(rows[header])
    overflow = grid.iloc[header:, named:].ne("").any(axis=1)
    if overflow.any():
        row = overflow.idxmax()
        raise _too_many_cells(path, row + 1, separator, separator.join(grid.loc[row]))
    _refuse_swallowed_rows(grid.iloc[header:, :named], separator, path)
    return grid.iloc[:, :named], header, separator


def are_rows(grid: pd.DataFrame, text: str) -> pd.Series:
    """False for the grid's empty lines. In a file of one column they are empty cells, except at its end."""
    heights = 1 + sum(cells.str.count("\n") for _, cells in grid.items())
    lines = pd.Series(text.split("\n")).reindex(pd.Series(heights).cumsum() - heights, fill_value="")
    written = lines.str.strip(" ").ne("").set_axis(grid.index)
    return written[::-1].cummax()[::-1] if grid.shape[1] == 1 else written


def _choose_separator(top: str) -> tuple[str, list[list[str]]]:
    """The separator that yields the most known column names or, failing that, the most rows as wide as the header."""
    parsed = {
        separator: list(islice(csv.reader(io.StringIO(top), delimiter=separator, skipinitialspace=True), TOP_ROWS))
        for separator in (*_SEPARATORS, _ONE_COLUMN)
    }

    def merit(separator: str) -> tuple[int, int, int]:
        rows = parsed[separator]
        if not any(cell.strip() for row in rows for cell in row):
            return 0, 0, 0
        header = rows[find_header(rows)]
        several = len(header) > 1
        return known_headers(header), several * sum(len(row) == len(header) for row in rows), separator == _ONE_COLUMN

    best = max(parsed, key=merit)
    return best, parsed[best]


def _too_many_cells(path: Path, row: int, separator: str, line: str) -> InputError:
    if separator == "," and re.search(r"\d,\d+,[\d.]+,\d", line) and not re.search("[a-z]{3}", line):
        return InputError(
            f"{path} row {row} has more cells than the header: the comma seems to be both the separator and the "
            "decimal or thousands mark, so the numbers cannot be told apart. Export the file with semicolons "
            "between the cells, or with the numbers in quotes."
        )
    return InputError(
        f"{path} row {row} has more cells than the header. Put quotes around a cell that holds the separator "
        f"{separator!r}, or give every column a name."
    )


def _open_quote(path: Path, row: int) -> InputError:
    return InputError(
        f'{path} row {row}: a quote opens a cell and is not closed. Close it, and write a quote inside a cell as "". '
        "If this is the last row, the file may be cut short."
    )


def _refuse_swallowed_rows(grid: pd.DataFrame, separator: str, path: Path) -> None:
    """A stray quote makes the rows after it part of one cell, which would give their text an earlier time."""
    mark = re.escape(separator) if separator != "\t" else r"\t"
    another_row = rf"\n(?:[^\n]*{mark})?{_DATE}(?:[T ][\d:.+\-Z UTC]*)?(?:{mark}\S|$)"
    for _, cells in grid.items():
        long = cells[cells.str.contains("\n", regex=False)]
        swallowed = long.str.contains(another_row) & (long.str.count(mark) >= max(grid.shape[1] - 1, 1))
        if swallowed.any():
            raise _open_quote(path, swallowed.idxmax() + 1)
