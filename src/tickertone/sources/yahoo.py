"""Daily bars and dated earnings from Yahoo Finance, through yfinance."""

import datetime
import os
import re
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar
from urllib.parse import urlsplit

import pandas as pd
import requests
import tenacity

from tickertone import tables
from tickertone.calendar import TradingCalendar
from tickertone.errors import InputError
from tickertone.paths import cache_folder
from tickertone.progress import progress_bar, say
from tickertone.sources.bars import check_bars

PORT_VARIABLE = "TICKERTONE_YAHOO_PORT"  # sends every request to a stand-in on this port of 127.0.0.1
SETTLING = pd.Timedelta(hours=1)  # closing auctions and delayed feeds still move a bar after the close
_ATTEMPTS = 4
_CHART = "https://query2.finance.yahoo.com/v8/finance/chart/"
_built_once = cache(TradingCalendar)  # building one takes longer than a ticker's request

T = TypeVar("T")


class UnavailableError(InputError):
    """Yahoo is throttling or down, so a later attempt may work."""


class NoPricesError(InputError):
    """Yahoo answered, and does not know the symbol or has no bars in the period."""


def calendar_around(exchange: str, start: datetime.date, end: datetime.date | None) -> TradingCalendar:
    last = pd.Timestamp(end or pd.Timestamp.now("UTC").date())
    return _built_once(exchange, pd.Timestamp(start), max(pd.Timestamp(start), last))


def finished_closes(exchange: str, start: datetime.date, end: datetime.date | None) -> pd.Series:
    """The close, in UTC, of each trading day from `start` through `end` whose bar can no longer change."""
    closes = calendar_around(exchange, start, end).closes.loc[pd.Timestamp(start) : pd.Timestamp(end) if end else None]
    finished = closes[closes + SETTLING <= pd.Timestamp.now("UTC")]
    if finished.empty:
        raise InputError(f"{exchange} has no finished trading day from {start} to {end or 'today'}. Check the dates.")
    return finished


def fetch_prices(tickers: list[str], start: datetime.date, end: datetime.date | None, exchange: str) -> pd.DataFrame:
    """The finished days from `start` through `end`, as a `tables.PRICES` table."""
    bars = [fetch_bars(ticker, start, end, exchange) for ticker in progress_bar("Prices", tickers, unit="ticker")]
    prices, counts = clean_bars(pd.concat(bars, ignore_index=True))
    for what, count in counts.items():
        say(f"Yahoo's prices: {what}: {count}")
    return prices


def clean_bars(bars: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, int]]:
    """`check_bars` for Yahoo's prices, which come adjusted for splits."""
    try:
        return check_bars(bars, "Yahoo's prices", adjusted=True)
    except InputError as error:
        raise InputError(
            f"{error.message}\nThe fault is in Yahoo's own data: choose dates or tickers that avoid it, "
            "or give a corrected file to `tickertone add --prices`."
        ) from error


def fetch_bars(ticker: str, start: datetime.date, end: datetime.date | None, exchange: str) -> pd.DataFrame:
    """One ticker's finished days as Yahoo gives them, before `clean_bars`."""
    first, last = pd.Timestamp(start), finished_closes(exchange, start, end).index[-1]
    zone = calendar_around(exchange, start, end).zone
    history = _patiently(lambda: _history(_symbol(ticker, zone), first, last))
    if not history.index.tz_convert(zone).tz_localize(None).equals(history.index.tz_localize(None)):
        raise InputError(
            f"{ticker} trades on the clock of {history.index.tz}, and {exchange} on that of {zone}. "
            "Set `exchange` to the ticker's own, or use its listing on this exchange."
        )
    bars = history.rename(columns=lambda name: name.lower().replace(" ", "_"))
    bars = bars.assign(date=history.index.tz_localize(None).normalize(), ticker=ticker)
    bars = bars[bars["date"].between(first, last)]
    if bars.empty:
        raise _no_bars(ticker, first, last)
    return tables.conform(bars, tables.PRICES)


def fetch_earnings(ticker: str, end: datetime.date, exchange: str) -> pd.DataFrame:
    """Reported quarterly EPS through `end`, dated by its announcement at the exchange. Empty if Yahoo gives none."""
    last = pd.Timestamp(end)
    zone = calendar_around(exchange, end, end).zone
    try:
        page = _ticker(_symbol(ticker, zone)).get_earnings_dates(limit=100)
        announced = pd.to_datetime(page.index, utc=True).tz_convert(zone).tz_localize(None).normalize()
        earnings = pd.DataFrame({"date": announced, "ticker": ticker, "eps": page["Reported EPS"].to_numpy(float)})
    except Exception:  # a scraped page that often changes, and a study can do without it
        return tables.empty_table(tables.EARNINGS)
    earnings = earnings[earnings["date"] <= last].dropna().drop_duplicates("date")
    return tables.conform(earnings.sort_values("date"), tables.EARNINGS)


def _symbol(ticker: str, zone: str) -> str:
    """Yahoo writes an American share class with a dash: BRK.B is BRK-B."""
    return re.sub(r"\.([ABC])$", r"-\1", ticker.upper()) if zone == "America/New_York" else ticker.upper()


def _patiently(fetch: Callable[[], T]) -> T:
    return tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(UnavailableError),
        stop=tenacity.stop_after_attempt(_ATTEMPTS),
        wait=tenacity.wait_exponential(multiplier=4),
        before_sleep=lambda state: say(f"Yahoo gave no prices; trying again in {state.upcoming_sleep:.0f} s."),
        reraise=True,
    )(fetch)


def _history(symbol: str, first: pd.Timestamp, last: pd.Timestamp) -> pd.DataFrame:
    from yfinance.exceptions import YFRateLimitError, YFTickerMissingError

    days = {"start": f"{first:%Y-%m-%d}", "end": f"{last + pd.Timedelta(days=1):%Y-%m-%d}"}
    try:
        try:
            history = _ticker(symbol).history(**days, auto_adjust=False, actions=True, timeout=30)
        except (YFTickerMissingError, OSError) as error:
            # yfinance raises the same errors for an unknown symbol, an empty period and a failing server.
            status = _chart_status(symbol)
            if status == requests.codes.not_found:
                raise NoPricesError(
                    f"Yahoo does not know the symbol {symbol}. It may be misspelt, renamed or delisted. "
                    "Write it as finance.yahoo.com does (BRK-B, 0700.HK), or remove it from the tickers."
                ) from error
            if status == requests.codes.ok and isinstance(error, YFTickerMissingError):
                raise _no_bars(symbol, first, last) from error
            raise
    except InputError:
        raise
    except YFRateLimitError as error:
        raise UnavailableError(
            f"Yahoo is throttling this machine (HTTP 429, at {symbol}). Wait a few minutes and run the command again."
        ) from error
    except Exception as error:  # whatever the transport or yfinance's parser makes of an outage
        raise UnavailableError(
            f"Yahoo is down or cannot be reached ({type(error).__name__}, at {symbol}). Check the connection and run "
            "the command again later. If it lasts, try `pip install --upgrade yfinance`."
        ) from error
    if history.empty:
        raise _no_bars(symbol, first, last)
    return history


def _no_bars(symbol: str, first: pd.Timestamp, last: pd.Timestamp) -> NoPricesError:
    return NoPricesError(
        f"Yahoo knows {symbol} but has no prices for it from {first.date()} to {last.date()}. "
        "Change the dates, or remove it from the tickers."
    )


def _chart_status(symbol: str) -> int:
    from yfinance.data import YfData

    return YfData().get(_CHART + symbol, params={"range": "1d", "interval": "1d"}).status_code


def _ticker(symbol: str) -> Any:
    import yfinance

    yfinance.config.debug.hide_exceptions = False
    yfinance.set_tz_cache_location(str(cache_folder() / "yfinance"))
    yfinance.data.YfData.cache_get.cache_clear()  # it would answer a retry with the same error page
    return yfinance.Ticker(symbol, session=_stand_in_session())


def _stand_in_session() -> requests.Session | None:
    """None in ordinary use: Yahoo may block any client but yfinance's own."""
    if not (port := os.environ.get(PORT_VARIABLE)):
        return None
    if not port.isdecimal():
        raise InputError(f"{PORT_VARIABLE} must be a port number. Unset it to reach Yahoo.")
    session = requests.Session()
    session.trust_env = False
    session.mount("https://", _Loopback(int(port)))
    return session


class _Loopback(requests.adapters.HTTPAdapter):
    def __init__(self, port: int) -> None:
        super().__init__()
        self.port = port

    def send(self, request: requests.PreparedRequest, *args: Any, **kwargs: Any) -> requests.Response:
        request.url = urlsplit(str(request.url))._replace(scheme="http", netloc=f"127.0.0.1:{self.port}").geturl()
        return super().send(request, *args, **kwargs)
