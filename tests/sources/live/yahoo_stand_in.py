"""Yahoo Finance on loopback, as far as yfinance needs it for daily bars and earnings dates."""

import zlib
from contextlib import contextmanager

import numpy as np
import pandas as pd

from tests.sources.live.server import Answer, StandIn, stay_on_loopback
from tickertone.sources.yahoo import PORT_VARIABLE, finished_closes


@contextmanager
def serve_yahoo(monkeypatch):
    """A `Yahoo` that this process and its children use. On leaving, checks that no other host was asked."""
    with StandIn() as proxy, Yahoo() as yahoo:
        stay_on_loopback(monkeypatch, proxy)
        monkeypatch.setenv(PORT_VARIABLE, str(yahoo.port))
        yield yahoo
        assert proxy.calls == []


def random_bars(ticker, start, end, exchange="XNYS"):
    """A random walk in the columns of `tables.PRICES`, the same for the same arguments."""
    days = finished_closes(exchange, pd.Timestamp(start).date(), pd.Timestamp(end).date()).index
    close = 100 * np.exp(np.random.default_rng(zlib.crc32(ticker.encode())).normal(0, 0.01, len(days)).cumsum())
    levels = {"open": close * 0.999, "high": close * 1.01, "low": close * 0.99, "close": close}
    return pd.DataFrame({"date": days, "ticker": ticker, **levels, "adj_close": close * 0.98, "volume": 1e6})


class Yahoo(StandIn):
    def __init__(self):
        super().__init__()
        self.bars = {}  # symbol: a table like `random_bars`
        self.zones = {}  # symbol: its time zone, if not New York's
        self.earnings = {}  # symbol: [(New York time, reported EPS or None)], or an `Answer`
        self.interfere = lambda call: None  # may give an `Answer` that replaces the right one

    def add(self, prices):
        self.bars.update(dict(list(prices.groupby("ticker"))))

    def answer(self, call):
        if interference := self.interfere(call):
            return interference
        if call.path.startswith("/v8/finance/chart/"):
            return self._chart(call.path.rsplit("/", 1)[1], call.query)
        if call.path == "/calendar/earnings":
            return self._earnings(call.query["symbol"])
        return Answer(200, "crumb") if call.path == "/v1/test/getcrumb" else Answer(404)

    def _chart(self, symbol, query):
        if symbol not in self.bars:
            error = {"code": "Not Found", "description": "No data found, symbol may be delisted"}
            return Answer(404, {"chart": {"result": None, "error": error}})
        zone, bars = self.zones.get(symbol, "America/New_York"), self.bars[symbol]
        opens = (bars["date"] + pd.Timedelta("9h30min")).dt.tz_localize(zone).dt.as_unit("s").astype("int64")
        if "period1" in query:
            opens = opens[opens.between(int(query["period1"]), int(query["period2"]), "left")]
        else:
            opens = opens[-1:]
        bars = bars.loc[opens.index].astype(object).where(bars.notna(), None)
        quote = {name: bars[name].tolist() for name in ("open", "high", "low", "close", "volume")}
        meta = {"currency": "USD", "instrumentType": "EQUITY", "exchangeTimezoneName": zone, "validRanges": ["1d"]}
        result = {"meta": meta, "indicators": {"quote": [{}], "adjclose": [{}]}}
        if len(bars):
            indicators = {"quote": [quote], "adjclose": [{"adjclose": bars["adj_close"].tolist()}]}
            result |= {"timestamp": opens.tolist(), "indicators": indicators}
        return Answer(200, {"chart": {"result": [result], "error": None}})

    def _earnings(self, symbol):
        reports = self.earnings.get(symbol, Answer(200, "<html><body>No results</body></html>"))
        if isinstance(reports, Answer):
            return reports
        rows = [
            (symbol, "A company", f"{pd.Timestamp(time, tz='America/New_York'):%B %d, %Y at %I %p %Z}", 1.0, eps, 0.0)
            for time, eps in reversed(reports)
        ]
        columns = ["Symbol", "Company", "Earnings Date", "EPS Estimate", "Reported EPS", "Surprise (%)"]
        return Answer(200, pd.DataFrame(rows, columns=columns).to_html(index=False, na_rep="-"))
