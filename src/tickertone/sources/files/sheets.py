"""Any supported file as a table with its own headers."""

import io
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import ftfy
import numpy as np
import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError

from tickertone.errors import InputError
from tickertone.progress import say
from tickertone.sources.files.delimited import TOP_ROWS, are_rows, read_grid
from tickertone.sources.files.headers import find_header, header_key, known_headers
from tickertone.sources.files.records import read_records, to_table
from tickertone.sources.files.unpacking import unpack

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
BLANKS = ["", "-", "--", "—", "\u2013", "n/a", "na", "#n/a", "nan", "nat", "null", "none"]


@dataclass(frozen=True)
class Sheet:
    """`table` has the file's headers, which may repeat. `rows` holds each row's number as a spreadsheet shows it."""

    path: Path
    table: pd.DataFrame
    rows: np.ndarray
    above: list[str] = field(default_factory=list)  # the row above the header
    separator: str | None = None

    @property
    def headers(self) -> list[str]:
        return list(self.table.columns)

    @property
    def listed(self) -> str:
        return ", ".join(repr(header[:40]) for header in self.headers[:30])

    def keep(self, rows: pd.Series) -> Self:
        if rows.all():
            return self
        return replace(self, table=self.table[rows].reset_index(drop=True), rows=self.rows[rows.to_numpy()])

    def refuse(self, found: pd.Series, cells: pd.Series, problem: str) -> None:
        """Raise for the first row that `found` marks, if there is one."""
        if found.any():
            first = found.idxmax()
            others = f" ({found.sum():,} rows are like this.)" if found.sum() > 1 else ""
            raise InputError(f"{self.path} row {self.rows[first]}: {str(cells[first])[:80]!r} {problem}{others}")

    def columns(self, fields: Mapping[str, list[str]], chosen: Mapping[str, str]) -> dict[str, pd.Series]:
        """The column of each field that the file has. `chosen` names headers outright, where the file has them."""
        keys = [header_key(header) for header in self.headers]
        picked = {name: header_key(header) for name, header in chosen.items() if name in fields}
        picked = {name: key for name, key in picked.items() if key in keys}
        for name, spellings in fields.items():
            free = [key for key in spellings if key in keys and key not in picked.values()]
            if free and name not in picked and chosen.get(name) != "":
                picked[name] = free[0]
        found, doubled = {}, []
        for name, key in picked.items():
            places = [place for place, other in enumerate(keys) if other == key]
            exact = [place for place in places if self.headers[place] == chosen.get(name)]
            first, *others = (self.table.iloc[:, place] for place in exact or places)
            found[name] = first
            if not all(first.equals(other) for other in others):
                doubled.append(str(first.name))
        if doubled:
            raise InputError(
                f"{self.path} has more than one column named {', '.join(doubled)}, with different values. "
                "They may belong to different stocks: delete or rename the ones that are not wanted."
            )
        return found

    def check_chosen(self, fields: Mapping[str, list[str]], chosen: Mapping[str, str]) -> None:
        """Refuse a `--column` that names no header. One for the date or ticker may be meant for other files."""
        for name, header in chosen.items():
            if name in fields and header and header_key(header) not in map(header_key, self.headers):
                if name not in ("date", "ticker"):
                    raise InputError(f"{self.path} has no column {header!r}. Its columns are {self.listed}.")
                say(f"{self.path} has no column {header!r}, so --column {name} does not apply to it.")

    def missing(self, *fields: str) -> InputError:
        options = " ".join(f"--column {name}=HEADER" for name in fields)
        return InputError(
            f"{self.path} has no column that is known to hold the {' or the '.join(fields)}. "
            f"Its columns are {self.listed}. Pass {options}."
        )


def read_sheet(path: Path) -> pd.DataFrame:
    """The file's rows in order, empty ones included. Cells of CSV files stay text."""
    return open_sheet(path, keep_empty=True).table


def open_sheet(path: Path, name: str | None = None, keep_empty: bool = False) -> Sheet:
    """`name` picks a workbook's sheet. A folder stands for its files of JSON Lines, one a day, as StockNet has them."""
    try:
        sheet = _open_days(path) if path.is_dir() else _open_file(path, name, keep_empty)
    except MemoryError as error:
        raise InputError(f"{path} does not fit in this machine's memory. Split it by year or ticker.") from error
    except (RecursionError, UnicodeError) as error:
        raise InputError(f"{path} cannot be read: {error}. Export it again, as UTF-8.") from error
    if not sheet.headers:
        raise _empty(path)
    return sheet


def as_text(cells: pd.Series) -> pd.Series:
    """Cells as stripped strings, "" where empty. A list becomes its items with commas between."""
    if cells.dtype == object:
        cells = cells.map(_cell_text)
    return cells.astype("str").fillna("").str.strip()


def _cell_text(cell: Any) -> str:
    if isinstance(cell, list | np.ndarray):
        return ",".join(map(str, cell))
    if isinstance(cell, str):
        return cell.encode("utf-8", "replace").decode()  # half an emoji, where a tweet was cut short
    return "" if pd.isna(cell) else str(cell)


def _empty(path: Path) -> InputError:
    return InputError(f"{path} is empty. Export it again.")


def _decode(content: bytes) -> str:
    text: str = ftfy.guess_bytes(content)[0]
    return text.removeprefix("\ufeff").replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")


def _open_file(path: Path, name: str | None, keep_empty: bool) -> Sheet:
    content = unpack(path)
    if content.startswith(b"PAR1"):
        return _open_parquet(content, path)
    if content.startswith(_WORKBOOK):
        return _open_workbook(content, path, name, keep_empty)
    text = _decode(content)
    del content
    if text.startswith("```"):
        text = re.sub(r"(?m)^```\w*$", "", text)
    if not re.search(r'[^\s,;|"]', text[:100_000]):
        raise _empty(path)
    if re.match(r"(?i)\s*<(!doctype|html|\?xml)|%PDF|.{0,200}[\x01-\x08]", text):
        raise InputError(f"{path} is not a table. Save it as CSV, xlsx, JSON, JSON Lines or Parquet.")
    if re.match(r'\s*((//|#).*\n\s*){0,20}(\{|\[\s*[\[\]{"\d])', text):
        return _from_records(read_records(text, path), path)
    grid, header, separator = read_grid(text, path)
    spared = keep_empty and are_rows(grid, text)
    return replace(_from_grid(grid, header, path, spared), separator=separator)


def _open_days(folder: Path) -> Sheet:
    records: dict[str, dict[str, Any]] = {}
    for day in sorted(folder.glob("[!.]*")):
        if (text := _decode(unpack(day))).strip():
            records |= {f"{line} of {day.name}": record for line, record in read_records(text, day).items()}
    return _from_records(records, folder)


def _from_records(records: dict[Any, dict[str, Any]], path: Path) -> Sheet:
    table = to_table(records).rename(columns=str)
    return Sheet(path, table.reset_index(drop=True), table.index.to_numpy())


def _open_parquet(content: bytes, path: Path) -> Sheet:
    try:
        table = pd.read_parquet(io.BytesIO(content))
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(f"{path} is not a whole Parquet file ({error}). Export it again.") from error
    table.attrs = {}
    labelled = any(table.index.names) or isinstance(table.index, pd.DatetimeIndex)
    above = []
    if table.columns.nlevels == 2:  # yfinance: fields and tickers, in either order
        tickers, names = sorted((list(table.columns.get_level_values(level)) for level in (0, 1)), key=known_headers)
        table.columns = names
        above = [""] * (table.index.nlevels * labelled) + [str(ticker) for ticker in tickers]
    table = table.rename_axis([name or "" for name in table.index.names])
    table = table.reset_index(drop=not labelled, allow_duplicates=True).rename(columns=str)
    return Sheet(path, table, np.arange(1, len(table) + 1), above)


def _open_workbook(content: bytes, path: Path, name: str | None, keep_empty: bool) -> Sheet:
    try:
        grids = pd.read_excel(io.BytesIO(content), None, header=None, dtype=object, na_filter=False, engine="calamine")
    except (CalamineError, ValueError) as error:
        raise InputError(f"{path} cannot be read as a workbook ({error}). Save it again, as xlsx or CSV.") from error
    if name is not None and name not in grids:
        raise InputError(f"{path} has no sheet {name!r}. Pass --sheet with one of {', '.join(grids)}.")
    sheets = {}
    for title, cells in grids.items():
        grid = pd.DataFrame({place: as_text(column) for place, column in cells.items()})
        if name in (None, title) and any(any(row) for row in grid.head(TOP_ROWS).to_numpy()):
            sheets[title] = _from_grid(grid, find_header(grid.head(TOP_ROWS).to_numpy().tolist()), path, keep_empty)
    tables = [title for title, sheet in sheets.items() if known_headers(sheet.headers) >= 2] or list(sheets)
    if not tables:
        raise _empty(path)
    if len(tables) > 1:
        raise InputError(f"{path} has several sheets with tables: {', '.join(tables)}. Pass --sheet NAME.")
    return sheets[tables[0]]


def _from_grid(grid: pd.DataFrame, header: int, path: Path, spared: pd.Series | bool) -> Sheet:
    """Name the columns, and drop blank rows that are not `spared`, unnamed blank columns and repeats of the header."""
    names = grid.iloc[header].str.strip()
    body = grid.iloc[header + 1 :]
    blank = pd.DataFrame({place: cells.eq("") | cells.str.isspace() for place, cells in body.items()})
    used = names.ne("") | ~blank.all()
    repeat = body.eq(grid.iloc[header]).all(axis=1) & (used.sum() > 1)
    kept = ~blank.all(axis=1) | pd.Series(spared, index=body.index)
    body = body.loc[kept & ~repeat, used]
    above = grid.iloc[header - 1][used].str.strip().tolist() if header else []
    table = body.set_axis(names[used].tolist(), axis=1).reset_index(drop=True)
    return Sheet(path, table, body.index.to_numpy() + 1, above)
