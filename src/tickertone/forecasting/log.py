"""The append-only log of forecasts: JSON Lines, each with its format version and the moment it was written."""

import json
from pathlib import Path

import filelock
import pandas as pd

from tickertone import tables
from tickertone.errors import InputError
from tickertone.forecasting import clock
from tickertone.forecasting.growth import Collected
from tickertone.forecasting.outlook import RETURNS, SETUP, Outlook
from tickertone.sources.rapidapi.store import write_whole

FORMAT = 1
KEY = ["model", *SETUP, "ticker", "date", "horizon"]
SCHEMA: tables.Schema = {
    "written_at": tables.INSTANT,
    **dict.fromkeys(["data", "model", "trained_to", "variant", "decision", "target"], "str"),
    "excess": "bool",
    "ticker": "str",
    "date": tables.DAY,
    "horizon": "int64",
    "for_date": tables.DAY,
    **dict.fromkeys(["last_close", "price", "p_up", *RETURNS], "float64"),
}


def final_rows(outlook: Outlook, collected: Collected) -> pd.DataFrame:
    """The forecasts that more of their own inputs can no longer change."""
    rows, calendar = outlook.rows, outlook.calendar
    closed = rows["date"].map(calendar.closes) <= collected.prices
    decided = rows["date"].map(calendar.decision_times(outlook.params.decision)) <= collected.texts
    return rows[closed & decided]


def append(path: Path, rows: pd.DataFrame) -> pd.DataFrame:
    """Add the forecasts that the log lacks, and return them. The first of each stands, even after retraining.

    The file is replaced by its own bytes and the new lines, so a kill leaves all of them or none.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(path.with_name("lock")):
        logged = pd.MultiIndex.from_frame(read_log(path)[KEY])
        new = rows[~pd.MultiIndex.from_frame(rows[KEY]).isin(logged)]
        new = tables.conform(new.assign(written_at=clock.now().ceil("s")), SCHEMA)
        if len(new):
            earlier = path.read_bytes() if path.exists() else b""
            write_whole(path, earlier + (b"\n" if earlier[-1:].strip(b"\n") else b"") + _lines(new))
    return new


def read_log(path: Path) -> pd.DataFrame:
    if not path.exists():
        return tables.empty_table(SCHEMA)
    try:
        entries = [_entry(line, number, path) for number, line in enumerate(path.read_bytes().splitlines(), 1)]
        return tables.conform(pd.DataFrame(entries, columns=list(SCHEMA)), SCHEMA)
    except (TypeError, ValueError) as error:
        raise _damaged(path, str(error)) from error


def _entry(line: bytes, number: int, path: Path) -> list[object]:
    try:
        entry = json.loads(line)
        if entry["format"] > FORMAT:
            raise InputError(
                f"{path} has format {entry['format']}, and this release reads {FORMAT}. Upgrade tickertone."
            )
        return [entry[column] for column in SCHEMA]
    except (KeyError, TypeError, ValueError) as error:
        raise _damaged(path, f"line {number} is not a forecast") from error


def _damaged(path: Path, fault: str) -> InputError:
    return InputError(f"{path} is damaged: {fault}. Restore it from a backup, or move it away to start a new record.")


def _lines(rows: pd.DataFrame) -> bytes:
    days = {column: rows[column].dt.strftime("%Y-%m-%d") for column in ("date", "for_date")}
    as_text = rows.assign(written_at=rows["written_at"].dt.strftime("%Y-%m-%dT%H:%M:%SZ"), **days)
    as_text.insert(0, "format", FORMAT)
    return as_text.to_json(orient="records", lines=True).encode()
