"""Files of daily bars."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pandas as pd

from tickertone.errors import InputError
from tickertone.sources.bars import OHLC, VALUES, check_bars
from tickertone.sources.files.headers import PRICE_FIELDS, header_key, known_headers
from tickertone.sources.files.numbers import read_numbers
from tickertone.sources.files.options import Market, Reading
from tickertone.sources.files.sheets import Sheet, as_text, open_sheet
from tickertone.sources.files.stamps import is_dated, read_dates
from tickertone.sources.files.tickers import TICKER, read_tickers, renamed, to_ticker

_KEY = ["ticker", "date"]
_UNITS = {"USD", "EUR", "GBP", "JPY", "CHF", "CAD", "AUD", "HKD", "INR", "SEK", "PLN", "SHARES"}


def read_bars(path: Path, reading: Reading, exchange_zone: str, counts: Counter[str]) -> pd.DataFrame:
    """A file's bars in its own order, not yet checked, with `split`, `file` and `row` beside them."""
    sheets = _by_ticker(open_sheet(path, reading.sheet), reading)
    bars = pd.concat([_read(sheet, reading, exchange_zone, counts) for sheet in sheets], ignore_index=True)
    if bars["close"].isna().all():
        raise InputError(f"{path} has no rows with a date and a close. Export it again.")
    if reading.ticker:
        if not (wanted := bars["ticker"] == reading.ticker).any():
            held = ", ".join(bars["ticker"].unique()[:10])
            raise InputError(f"{path} holds {held}, not {reading.ticker}. Leave --ticker out, or rename with --alias.")
        counts["bars of tickers other than --ticker"] += int((~wanted).sum())
        bars = bars[wanted]
    if reading.adjusted:
        bars["split"] = bars["split"].fillna(1)
    return bars.assign(keep_last=reading.keep_last)


def merge_bars(files: list[pd.DataFrame], market: Market, counts: Counter[str]) -> pd.DataFrame:
    """The checked bars of all files, which come in the order that they were added."""
    bars = pd.concat([bars.assign(order=order) for order, bars in enumerate(files)], ignore_index=True)
    bars["ticker"] = renamed(bars["ticker"], market.aliases)
    if bars["keep_last"].any():
        bars = _keep_last(bars, counts)
    # A file cannot vouch for the step from another file's last bar to its own first.
    by_date = bars.sort_values(_KEY, kind="stable")
    seam = (by_date["order"] != by_date["order"].shift()) & by_date["split"].isin([0, 1])
    bars["split"] = bars["split"].mask(seam)
    for split in market.splits:
        ticker = market.aliases.get(split.ticker, split.ticker)
        day = (bars["ticker"] == ticker) & (bars["date"] == pd.Timestamp(split.date))
        if not day.any():
            raise InputError(
                f"--split names {ticker} on {split.date}, which has no bar. Give the first day on the new basis."
            )
        bars.loc[day, "split"] = split.ratio
    checked, repairs = check_bars(bars, "prices")
    counts.update(repairs)
    return checked


def split_factors(files: list[pd.DataFrame], checked: pd.DataFrame, market: Market) -> pd.DataFrame:
    """`factor`, by ticker and date: how many of today's shares the files' share of that day has become."""
    written = pd.concat(files).dropna(subset="close")
    written = written.assign(ticker=renamed(written["ticker"], market.aliases)).drop_duplicates(_KEY, keep="last")
    closes = checked[[*_KEY, "close"]].merge(written[[*_KEY, "close"]], on=_KEY, suffixes=("", "_written"))
    return closes[_KEY].assign(factor=closes["close_written"] / closes["close"])


def _keep_last(bars: pd.DataFrame, counts: Counter[str]) -> pd.DataFrame:
    """Let later rows replace earlier ones, and put a replaced file's other rows on the later file's basis."""
    bars = bars[bars["close"].notna() | ~bars.duplicated(_KEY, keep=False)].copy()
    for order in bars.loc[bars["keep_last"], "order"].unique():
        earlier = bars["order"] < order
        old, new = (
            bars[rows].drop_duplicates(_KEY, keep="last").set_index(_KEY)[["close", "adj_close"]]
            for rows in (earlier, bars["order"] == order)
        )
        overlap = (new / old).dropna(subset="close").groupby("ticker")
        # One or two shared days may be corrections; more show a split or a dividend between the downloads.
        ratio = overlap.median()[overlap.size() >= 3].reindex(bars["ticker"]).set_axis(bars.index)[earlier]
        price_ratio = ratio["close"].fillna(1)
        bars.loc[earlier, OHLC] = bars.loc[earlier, OHLC].mul(price_ratio, axis=0)
        bars.loc[earlier, "volume"] /= price_ratio
        bars.loc[earlier, "adj_close"] *= ratio["adj_close"].fillna(price_ratio)
        replaced = bars[bars["order"] <= order].duplicated(_KEY, keep="last")
        replaced &= pd.MultiIndex.from_frame(bars.loc[replaced.index, _KEY]).isin(new.index)
        counts["bars replaced by later ones"] += int(replaced.sum())
        bars = bars.drop(replaced.index[replaced])
    return bars


def _by_ticker(sheet: Sheet, reading: Reading) -> list[Sheet]:
    """One sheet for each ticker where tickers head the columns, as in yfinance's layouts; else the sheet itself."""
    headers = sheet.headers
    if len(sheet.table) == 0 or len(headers) < 2:
        return [sheet]
    first = [str(cell).strip() for cell in sheet.table.iloc[0]]
    below = header_key(first[0]) in ("ticker", "symbols", "") and _are_tickers(first[1:])
    above = bool(sheet.above) and header_key(sheet.above[0]) in ("ticker", "date", "") and _are_tickers(sheet.above[1:])
    only_closes = "close" not in reading.columns and not known_headers(headers[1:]) and _are_tickers(headers[1:])
    if below or above:
        labels = pd.Series(first if below else sheet.above)
        # A workbook merges the cells of the upper header row.
        tickers, names = (row.mask(row == "").ffill().tolist() for row in (labels, pd.Series(headers)))
    elif only_closes and all(header.isupper() for header in headers[1:]):
        tickers, names = headers, ["close"] * len(headers)
    else:
        return [sheet]
    labelled = as_text(sheet.table.iloc[:, 0]).str.lower().isin(["date", "datetime"])
    sheet = sheet.keep(~labelled & ((sheet.table.index > 0) | (not below)))
    sheets = []
    for ticker in dict.fromkeys(tickers[1:]):
        places = [place for place in range(1, len(tickers)) if tickers[place] == ticker]
        table = sheet.table.iloc[:, [0, *places]].set_axis(["date", *(names[place] for place in places)], axis=1)
        sheets.append(replace(sheet, table=table.assign(ticker=ticker)))
    return sheets


def _are_tickers(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell]
    plausible = (re.fullmatch(TICKER, cell) and re.search("[A-Z]", cell) and cell not in _UNITS for cell in filled)
    return bool(cells[0]) and all(plausible)


def _read(sheet: Sheet, reading: Reading, exchange_zone: str, counts: Counter[str]) -> pd.DataFrame:
    sheet.check_chosen(PRICE_FIELDS, reading.columns)
    columns = sheet.columns(PRICE_FIELDS, reading.columns)
    if "date" not in columns and header_key(sheet.headers[0]) in ("", "unnamed0", "index"):
        columns["date"] = sheet.table.iloc[:, 0]
    if "close" not in columns and "adj_close" in columns:
        columns["close"] = columns["adj_close"]
    if absent := [name for name in ("date", "close") if name not in columns]:
        raise sheet.missing(*absent)

    dated = is_dated(sheet, columns["date"])
    counts["price rows without a date"] += int((~dated).sum())
    sheet = sheet.keep(dated)
    columns = {name: cells[dated].reset_index(drop=True) for name, cells in columns.items()}
    spelled = {name: columns[name] for name in VALUES if name in columns}
    bars = pd.DataFrame(read_numbers(sheet, spelled, reading.decimal)).reindex(columns=[*VALUES, "split"])
    if "split" in columns:
        bars["split"] = _read_splits(sheet, columns["split"])
    return bars.assign(
        date=read_dates(sheet, columns["date"], reading.date_order, exchange_zone),
        ticker=row_tickers(sheet, columns.get("ticker"), reading),
        file=str(sheet.path),
        row=sheet.rows,
    )


def _read_splits(sheet: Sheet, cells: pd.Series) -> pd.Series:
    """New shares per old share, from `10`, `10:1` or `1/8`."""
    parts = as_text(cells).str.replace(",", ".").str.replace(r"(?i)/|[ -]?for[ -]?", ":", regex=True).str.partition(":")
    if parts.empty:
        return pd.Series(dtype="float64")
    shares = read_numbers(sheet, {"new": parts[0].rename(cells.name), "old": parts[2].rename(cells.name)}, "point")
    return shares["new"] / shares["old"].where(shares["old"] > 0, 1)


def row_tickers(sheet: Sheet, cells: pd.Series | None, reading: Reading) -> pd.Series | str:
    """Each row's ticker: from its column, else from `--ticker`, else from the file's name."""
    if cells is None or _holds_no_ticker(cells, reading):
        if (ticker := reading.ticker or reading.named_for) is None:
            raise InputError(
                f"{sheet.path} has no ticker column, and its name holds no ticker. "
                "Pass --ticker, or --column ticker=HEADER, or name the file like NVDA.csv."
            )
        return to_ticker(ticker)
    tickers = read_tickers(cells)
    problem = f"in column {cells.name} is not a ticker. Correct it, or pass --column ticker= to ignore the column."
    sheet.refuse(~tickers.str.fullmatch(TICKER), cells, problem)
    return tickers


def _holds_no_ticker(cells: pd.Series, reading: Reading) -> bool:
    """The column is empty, or spells out the name of the one company whose ticker is known otherwise."""
    values = as_text(cells).unique().tolist()
    spelled_out = header_key(cells.name) in ("name", "company", "stockname") and len(values) == 1
    return values == [""] or bool(spelled_out and not values[0].isupper() and (reading.ticker or reading.named_for))
