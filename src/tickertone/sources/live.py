"""Prices and earnings from Yahoo, and news from RapidAPI, for any tickers of one exchange.

The raw folder holds `prices/<ticker>.parquet`, `earnings/<ticker>.parquet`, the archive of replies under `news/`, and
a manifest of the days for which each ticker's prices were asked. Those days also keep the end of a dataset
with `end: null` where it was first resolved.
"""

import datetime
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import NonNegativeInt

from tickertone import tables
from tickertone.calendar import check_exchange
from tickertone.errors import InputError
from tickertone.params import Dataset, Section
from tickertone.progress import progress_bar, say
from tickertone.sources import yahoo
from tickertone.sources.base import MarketData, Source
from tickertone.sources.rapidapi import open_provider
from tickertone.sources.rapidapi.news import News, NewsSettings
from tickertone.sources.rapidapi.spans import Span
from tickertone.sources.rapidapi.store import write_whole

WARM_UP = datetime.timedelta(days=135)  # about 90 trading days of earlier prices, for the indicators
NOISE = 1e-4  # identical requests give prices that differ by about 1e-5
_RESOLVED = "end resolved at refresh"  # a key of the manifest
_SYMBOL = re.compile(r"[A-Z0-9^][A-Z0-9.=&-]{0,23}")


class LiveSettings(Section):
    news: NewsSettings
    refresh: NonNegativeInt = 0  # raise it to fetch prices and earnings again, and to move a null `end`


class Live(Source):
    Settings = LiveSettings

    def __init__(self, name: str, dataset: Dataset) -> None:
        super().__init__(name, dataset)
        self._where = f"datasets.{name}"
        if dataset.tickers is None or dataset.start is None:
            raise InputError(
                f"{self._where} is collected live, so it needs `tickers` and `start`. Neither may be null."
            )
        self._tickers, self._start = dataset.tickers, dataset.start

    def check(self) -> None:
        check_exchange(self.dataset.exchange)
        if odd := [ticker for ticker in self._tickers if not _SYMBOL.fullmatch(ticker)]:
            raise InputError(f"{self._where}.tickers: write {odd} in capitals as Yahoo does, like NVDA or 0700.HK.")
        if repeated := sorted({ticker for ticker in self._tickers if self._tickers.count(ticker) > 1}):
            raise InputError(f"{self._where}.tickers names {', '.join(repeated)} twice. Remove the repeats.")
        self._news()
        self._wanted()

    def collect(self) -> None:
        self.check()
        self._collect_prices()  # first, so that a wrong symbol costs no quota
        self._news().collect(self._wanted())

    def catch_up(self, news_until: datetime.datetime | None) -> None:
        """Collect, and ask again for a last bar that Yahoo lacked. `news_until`, a past moment, adds overnight text."""
        self.check()
        self._collect_prices(insist=True)
        wanted = self._wanted()
        self._news().collect(Span(wanted.start, news_until or wanted.end))

    def read(self) -> MarketData:
        tables.read_manifest(self.paths.raw)
        bars = pd.concat([tables.read_table(self._file("prices", ticker)) for ticker in self._tickers])
        prices, counts = yahoo.clean_bars(tables.conform(bars, tables.PRICES))
        earnings = pd.concat([tables.read_table(self._file("earnings", ticker)) for ticker in self._tickers])
        zone = yahoo.calendar_around(self.dataset.exchange, self._start, self._end()).zone
        texts, coverage, notes = self._news().read(zone)
        notes |= {"tickers without earnings": sorted(set(self._tickers) - set(earnings["ticker"])), **counts}
        earnings = tables.conform(earnings, tables.EARNINGS)
        return MarketData(prices, texts, earnings, coverage, self.dataset.names, notes)

    def _news(self) -> News:
        settings: NewsSettings = self.settings.news
        defaults = {ticker: ticker for ticker in self._tickers}
        if open_provider(settings.provider).by_keyword:  # a bare ticker finds unrelated stories
            defaults = {ticker: names[0] for ticker, names in self.dataset.names.items() if names}
        queries = defaults | settings.queries
        if nameless := [ticker for ticker in self._tickers if ticker not in queries]:
            raise InputError(
                f"{settings.provider} searches by company name, and {', '.join(nameless)} has none. "
                f"Add it to {self._where}.names or {self._where}.news.queries."
            )
        chosen = {ticker: queries[ticker] for ticker in self._tickers}
        return News(settings, chosen, self.paths.raw / "news", f"{self._where}.news")

    def _manifest(self) -> dict[str, Any]:
        return tables.read_manifest(self.paths.raw) if (self.paths.raw / "manifest.json").exists() else {"prices": {}}

    def _end(self) -> datetime.date | None:
        """A null `end` is today (None) once for each `refresh`, and from then on the last day that was asked for."""
        manifest = self._manifest()
        if self.dataset.end or manifest.get(_RESOLVED, -1) < self.settings.refresh:
            return self.dataset.end
        last = datetime.date.fromisoformat(max(asked["last"] for asked in manifest["prices"].values()))
        return last if last >= self._start else None

    def _wanted(self) -> Span:
        """The text of the dataset's finished days: from the close before the first to the close of the last."""
        closes = yahoo.finished_closes(self.dataset.exchange, self._start, self._end())
        around = yahoo.calendar_around(self.dataset.exchange, self._start, self._end()).closes
        before = around[around < closes.iloc[0]].iloc[-1]
        return Span(before.to_pydatetime(), closes.iloc[-1].to_pydatetime())

    def _collect_prices(self, insist: bool = False) -> None:
        days = yahoo.finished_closes(self.dataset.exchange, self._start - WARM_UP, self._end()).index
        needed = {"first": f"{days[0]:%Y-%m-%d}", "last": f"{days[-1]:%Y-%m-%d}", "refresh": self.settings.refresh}
        manifest = self._manifest()
        asked = manifest["prices"]
        if self._end() is None:
            manifest[_RESOLVED] = self.settings.refresh
        for ticker in progress_bar("Prices", self._tickers, unit="ticker"):
            stored = all(self._file(kind, ticker).exists() for kind in ("prices", "earnings"))
            before = asked.get(ticker) if stored else None
            widest = _widest(before or needed, needed)
            if widest != before or (insist and not self._has_close(ticker, days[-1])):
                self._refresh(ticker, *(datetime.date.fromisoformat(widest[edge]) for edge in ("first", "last")))
                asked[ticker] = widest
            if manifest != self._manifest():
                self._write_manifest(manifest)

    def _has_close(self, ticker: str, day: pd.Timestamp) -> bool:
        bars = self._stored("prices", ticker, tables.PRICES)
        return bool(bars.loc[bars["date"] == day, "close"].notna().any())

    def _refresh(self, ticker: str, first: datetime.date, last: datetime.date) -> None:
        """Replace the whole history: each split or dividend changes all earlier prices."""
        old = self._stored("prices", ticker, tables.PRICES)
        try:
            bars = yahoo.fetch_bars(ticker, first, last, self.dataset.exchange)
        except yahoo.NoPricesError:
            if old.empty:
                raise
            say(f"Yahoo no longer has {ticker}. Keeping its prices up to {old['date'].max():%Y-%m-%d}.")
            bars = old
        yahoo.clean_bars(bars)  # a faulty download must not replace a sound one
        earnings = yahoo.fetch_earnings(ticker, last, self.dataset.exchange)
        if earnings.empty and _same_split_basis(old, bars):
            earnings = self._stored("earnings", ticker, tables.EARNINGS)
        if earnings.empty:
            say(f"Yahoo gave no earnings for {ticker}; going on without. Raise {self._where}.refresh to ask again.")
        self._replace("earnings", ticker, earnings, tables.EARNINGS)
        self._replace("prices", ticker, bars, tables.PRICES)

    def _file(self, kind: str, ticker: str) -> Path:
        return self.paths.raw / kind / f"{ticker}.parquet"

    def _stored(self, kind: str, ticker: str, schema: tables.Schema) -> pd.DataFrame:
        path = self._file(kind, ticker)
        return tables.conform(tables.read_table(path), schema) if path.exists() else tables.empty_table(schema)

    def _replace(self, kind: str, ticker: str, table: pd.DataFrame, schema: tables.Schema) -> None:
        """Keep a file that agrees within Yahoo's noise, so that nothing downstream reruns."""
        path = self._file(kind, ticker)
        if not (path.exists() and _agree(self._stored(kind, ticker, schema), table)):
            tables.write_table(table, path, data=self.dataset.origin)

    def _write_manifest(self, manifest: dict[str, Any]) -> None:
        asked = dict(sorted(manifest["prices"].items()))
        manifest = {"format": tables.FORMAT, "data": self.dataset.origin} | manifest | {"prices": asked}
        write_whole(self.paths.raw / "manifest.json", tables.to_json(manifest).encode())


def _widest(one: dict[str, Any], other: dict[str, Any]) -> dict[str, Any]:
    return {key: pick(one[key], other[key]) for key, pick in (("first", min), ("last", max), ("refresh", max))}


def _agree(old: pd.DataFrame, new: pd.DataFrame) -> bool:
    numbers = old.select_dtypes("number").columns
    return old["date"].equals(new["date"]) and np.allclose(old[numbers], new[numbers], rtol=NOISE, equal_nan=True)


def _same_split_basis(old: pd.DataFrame, new: pd.DataFrame) -> bool:
    """Whether EPS that was stored with the old prices still fits the new ones."""
    ratios = old.merge(new, on="date").eval("close_x / close_y").dropna()
    return not ratios.empty and abs(ratios.median() - 1) < NOISE


SOURCE = Live
