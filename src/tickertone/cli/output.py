"""Tables printed for users."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_FORMULA = r"^(?:\s*[=+\-@]|[\t\r])"
_NUMBER = r"\s*[+-]?(?:\d[\d.,]*|\.\d+)(?:[eE][+-]?\d+)?%?"


def print_csv(table: pd.DataFrame) -> None:
    """Print UTF-8 CSV. Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    import pandas as pd

    printed = pd.DataFrame({place: _printable(table.iloc[:, place]) for place in range(table.shape[1])})
    headers = _inert(pd.Series(table.columns, dtype="str")).tolist()
    sys.stdout.flush()
    printed.to_csv(sys.stdout.buffer, header=headers, index=False, encoding="utf-8", lineterminator="\n", mode="wb")
    sys.stdout.buffer.flush()


def _printable(column: pd.Series) -> pd.Series:
    column = column.reset_index(drop=True)
    if column.dtype.kind == "M" and column.dt.tz is not None:
        utc = column.dt.tz_convert(None).dt.ceil("s").to_numpy("datetime64[s]")
        return column.notna().map({True: "Z"}).astype("str").radd(utc.astype(str))
    return column if column.dtype.kind in "biufmM" else _inert(column.astype("str"))


def _inert(text: pd.Series) -> pd.Series:
    # A bare carriage return is not quoted, so it would start a new row in a spreadsheet.
    text = text.str.replace(r"\r\n?", "\n", regex=True)
    return text.mask(text.str.contains(_FORMULA) & ~text.str.fullmatch(_NUMBER), "'" + text)
