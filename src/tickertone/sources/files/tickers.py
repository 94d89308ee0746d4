"""Tickers, from cells and from file names."""

import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from tickertone.sources.companies import KNOWN_NAMES
from tickertone.sources.files.sheets import as_text

TICKER = r"\^?[A-Z0-9][A-Z0-9.&=_-]{0,19}"
_BY_NAME = {name.upper(): ticker for ticker, names in reversed(KNOWN_NAMES.items()) for name in names}
_IN_FILE_NAME = r"\^?[A-Z]{1,5}(?:[.-][A-Z]{1,2})?|[A-Z0-9&-]{1,12}\.[A-Z]{1,2}"
_ENDINGS = r"(?i)(\.(csv|tsv|tab|txt|json|jsonl|ndjson|parquet|pq|xlsx|xlsm|xls|ods|gz|bz2|xz|zst|zip))+$"
_NOT_TICKERS = {
    *("ALL", "BARS", "CLEAN", "CLOSE", "COPY", "CSV", "DAILY", "DATA", "EOD", "EPS", "FEED", "FILE", "FINAL", "FULL"),
    *("INPUT", "LONG", "NEW", "NEWS", "OHLC", "OHLCV", "OLD", "POSTS", "PRICE", "QUOTE", "RAW", "STOCK", "TABLE"),
    *("TEST", "TEXT", "TEXTS", "TWEET", "US", "USD", "UTC", "WIDE", "YAHOO"),
}
_PUBLISHERS = {"AFP", "AP", "API", "BBC", "CNBC", "CNN", "FT", "NYT", "RSS", "SEC", "WSJ", "X"}


def to_ticker(spelling: str) -> str:
    """`$nvda`, `NASDAQ:NVDA`, `NVDA.US` and `Nvidia` are all NVDA. NA, ON and TRUE are tickers like any other."""
    ticker = unicodedata.normalize("NFKC", spelling).upper().strip(" \t\n$'\"[]").rstrip(".")
    ticker = re.sub(r"^[A-Z]+: ?|\.US$| US( EQUITY)?$", "", ticker)
    if ticker in ("N/A", "#N/A", "NULL", "NONE", "NAN", "-"):
        return ""
    could_be_ticker = ticker in KNOWN_NAMES or (len(ticker) <= 4 and spelling.isupper())
    named = _BY_NAME.get(ticker) or _BY_NAME.get(re.sub(r",? (INC|CORP|CORPORATION|LTD|PLC|CO)$", "", ticker))
    return named if named and not could_be_ticker else re.sub("[ /]", "-", ticker)


def read_tickers(cells: pd.Series) -> pd.Series:
    text = as_text(cells)
    return text.map({spelling: to_ticker(spelling) for spelling in text.unique()}).astype("str")


def read_tags(cells: pd.Series) -> pd.Series:
    """One entry for each ticker in each cell, on the cells' index; NaN for a cell without any."""
    codes, spellings = pd.factorize(as_text(cells))
    tags = pd.Series([_tags_in(spelling) for spelling in spellings], dtype=object).explode().astype("str")
    return pd.DataFrame({"code": codes}, index=cells.index).join(tags.rename("ticker"), on="code")["ticker"]


def _tags_in(cell: str) -> list[str]:
    spaced = re.fullmatch(r"\$?[A-Z.]{2,6}( +\$?[A-Z.]{2,6})+", cell) and not cell.endswith(" US")
    parts = cell.split() if spaced and cell not in _BY_NAME else re.split("[,;|]", cell)
    return [ticker for ticker in dict.fromkeys(map(to_ticker, parts)) if ticker]


def renamed(tickers: pd.Series, aliases: Mapping[str, str]) -> pd.Series:
    return tickers.replace(dict(aliases)) if aliases else tickers


def ticker_in_path(path: Path, texts: bool = False) -> str | None:
    """The ticker that a file or its folder is named for: `NVDA.csv`, `nasdaq_AAPL.csv`, `AAPL/2024.csv`.

    Also `zed.csv` and Stooq's `zed_us_d.csv`, except for `texts`, which are too often named by a word or a publisher.
    """
    others = _NOT_TICKERS | _PUBLISHERS if texts else _NOT_TICKERS
    stem = re.sub(_ENDINGS, "", path.name)
    if re.fullmatch(_IN_FILE_NAME, stem) and (stem == "ALL" or stem not in others):
        return to_ticker(stem)
    words = [word for word in re.split(r"[_ ()]+|-(?=\d|[a-z]|[A-Z][a-z])|(?<=[a-z\d])-", stem) if word]
    capitals = {word for word in words if re.fullmatch(_IN_FILE_NAME, word)} - others
    known = {to_ticker(word) for word in words if len(word) > 2 and word.upper() != "META"} & KNOWN_NAMES.keys()
    if len(found := {to_ticker(word) for word in capitals} or known) == 1:
        return found.pop()
    if re.fullmatch(_IN_FILE_NAME, path.parent.name) and path.parent.name not in others:
        return path.parent.name
    bare = re.sub(r"[._]US(_D)?$|_D$", "", stem.upper())
    return bare if not texts and re.fullmatch(_IN_FILE_NAME, bare) and bare not in others else None
