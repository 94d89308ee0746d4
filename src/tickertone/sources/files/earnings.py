"""Files of reported earnings per share."""

from collections import Counter
from pathlib import Path

import pandas as pd

from tickertone import tables
from tickertone.errors import InputError
from tickertone.sources.files.headers import EARNINGS_FIELDS
from tickertone.sources.files.numbers import read_numbers
from tickertone.sources.files.options import Market, Reading
from tickertone.sources.files.prices import row_tickers
from tickertone.sources.files.sheets import open_sheet
from tickertone.sources.files.stamps import is_dated, read_dates
from tickertone.sources.files.tickers import renamed

SPLIT_SIZED = 0.1  # the least change of basis that is taken for a split
_KEY = ["ticker", "date"]


def read_earnings(path: Path, reading: Reading, exchange_zone: str, counts: Counter[str]) -> pd.DataFrame:
    """EPS on the day it was announced, with `place` for messages."""
    sheet = open_sheet(path, reading.sheet)
    sheet.check_chosen(EARNINGS_FIELDS, reading.columns)
    columns = sheet.columns(EARNINGS_FIELDS, reading.columns)
    if absent := [name for name in ("date", "eps") if name not in columns]:
        raise sheet.missing(*absent)
    dated = is_dated(sheet, columns["date"])
    sheet = sheet.keep(dated)
    columns = sheet.columns(EARNINGS_FIELDS, reading.columns)
    earnings = pd.DataFrame(read_numbers(sheet, {"eps": columns["eps"]}, reading.decimal)).assign(
        date=read_dates(sheet, columns["date"], reading.date_order, exchange_zone),
        ticker=row_tickers(sheet, columns.get("ticker"), reading),
        place=[f"{path} row {row}" for row in sheet.rows],
        keep_last=reading.keep_last,
        basis=reading.eps_basis,
    )
    earnings = earnings.dropna(subset="eps")
    if earnings.empty:
        raise InputError(f"{path} has no rows with a date and an EPS. Export it again.")
    if len(earnings) >= 4 and earnings["date"].dt.is_month_end.mean() > 0.75:
        raise InputError(
            f"{path}: the dates in column {columns['date'].name} are the ends of fiscal periods, weeks before the "
            "figures became known. Give the announcement dates, with --column date=HEADER if the file has them."
        )
    counts["earnings rows without a date or an EPS"] += len(dated) - len(earnings)
    return earnings


def merge_earnings(
    files: list[pd.DataFrame], market: Market, factors: pd.DataFrame, counts: Counter[str]
) -> pd.DataFrame:
    """All files' EPS, on the split basis of the prices. `factors` is from `split_factors`."""
    if not files:
        return tables.empty_table(tables.EARNINGS)
    rows = pd.concat(files, ignore_index=True)
    rows["ticker"] = renamed(rows["ticker"], market.aliases)
    rows["eps"] = _on_todays_shares(rows, factors)
    last = rows.groupby(_KEY)[["eps", "place", "keep_last"]].transform("last")
    clash = ((rows["eps"] - last["eps"]).abs() > 1e-6) & ~last["keep_last"]
    if clash.any():
        row, later = rows.loc[clash.idxmax()], last.loc[clash.idxmax()]
        raise InputError(
            f"The EPS of {row['ticker']} on {row['date']:%Y-%m-%d} is {row['eps']:g} in {row['place']} but "
            f"{later['eps']:g} in {later['place']}. Delete the wrong row, or pass --keep-last to take the later one."
        )
    distinct = rows.drop_duplicates(_KEY, keep="last").sort_values(_KEY)
    counts["repeats of an earnings row"] += len(rows) - len(distinct)
    return tables.conform(distinct, tables.EARNINGS)


def _on_todays_shares(rows: pd.DataFrame, factors: pd.DataFrame) -> pd.Series:
    """EPS as first reported, over a price restated for a later split, would foretell that split."""
    dated = rows[_KEY].astype({"date": tables.DAY, "ticker": "str"}).sort_values("date")
    factors = factors.astype({"date": tables.DAY, "ticker": "str"}).sort_values("date")
    factor = pd.merge_asof(dated, factors, on="date", by="ticker", direction="nearest")["factor"]
    factor = factor.set_axis(dated.index).sort_index().fillna(1.0)
    unsettled = rows["basis"].isna() & ((factor - 1).abs() > SPLIT_SIZED)
    if unsettled.any():
        row = rows.loc[unsettled.idxmax()]
        raise InputError(
            f"{row['place']}: the prices of {row['ticker']} show a split after {row['date']:%Y-%m-%d}. Add that file "
            "with --eps-basis reported if its EPS is as first announced, or adjusted if it allows for later splits."
        )
    return rows["eps"] / factor.where(rows["basis"] == "reported", 1.0)
