"""A dataset with the same past and another future."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tickertone import tables
from tickertone.calendar import TradingCalendar
from tickertone.params import Params
from tickertone.sources.base import MarketData

_STRETCH, _JITTER, _SHOCK = 1.5, 1e-4, 0.02
_UNTIL_DELISTING = pd.Timedelta(days=30)


def with_another_future(data: MarketData, day: pd.Timestamp, params: Params) -> MarketData:
    """All that was unknown when the forecast for `day` was made is altered, and one ticker is later delisted."""
    calendar, rng = TradingCalendar(params.data.exchange, day, day), np.random.default_rng(0)
    instant = calendar.decision_times(params.decision)[day]
    tickers = sorted(params.data.tickers or data.prices["ticker"].unique())

    prices = data.prices.sort_values(["ticker", "date"], ignore_index=True)
    prices = pd.concat([prices[prices["date"] <= day], _other_bars(prices, day, rng)])
    delisted = prices["ticker"][(prices["date"] == day) & prices["ticker"].isin(tickers)].max()
    prices = prices[(prices["ticker"] != delisted) | (prices["date"] < day + _UNTIL_DELISTING)]

    announced_by = data.earnings["date"] + pd.Timedelta(days=1)
    unknown = announced_by > instant.tz_convert(calendar.zone).tz_localize(None)
    earnings = data.earnings.assign(eps=data.earnings["eps"].mask(unknown, -9.0))
    return replace(data, prices=prices, earnings=earnings, texts=_other_texts(data.texts, instant, tickers, rng))


def _other_bars(prices: pd.DataFrame, day: pd.Timestamp, rng: np.random.Generator) -> pd.DataFrame:
    """The bars after `day`, mirrored about its close and stretched, so that the next gap and session change sign."""
    later = prices[prices["date"] > day]
    anchor = later["ticker"].map(prices[prices["date"] <= day].groupby("ticker")["adj_close"].last())
    anchor = anchor.fillna(later.groupby("ticker")["adj_close"].transform("first"))
    adjustment, first = later["adj_close"] / later["close"], later.groupby("ticker").cumcount() == 0
    noise = np.exp(rng.normal(0, np.where(first, _JITTER, _SHOCK)))
    mirrored = {
        name: anchor
        * (later[source] * adjustment / anchor) ** -_STRETCH
        * noise
        * np.exp(rng.normal(0, _JITTER, len(later)))
        for name, source in {"open": "open", "high": "low", "low": "high", "close": "close"}.items()
    }
    four = pd.DataFrame(mirrored)
    mirrored |= {
        "high": four.max(axis=1).where(later["high"].notna()),
        "low": four.min(axis=1).where(later["low"].notna()),
    }
    quotes = {name: values / adjustment * (1 + _JITTER) for name, values in mirrored.items()}
    return later.assign(**quotes, adj_close=mirrored["close"], volume=3 * later["volume"] + 1)


def _other_texts(
    texts: pd.DataFrame, instant: pd.Timestamp, tickers: list[str], rng: np.random.Generator
) -> pd.DataFrame:
    """Later texts trade their times, so that few need scoring anew. Bad news and copies arrive on the instant."""
    past, future = (texts[(texts["published_at"] >= instant) == later] for later in (False, True))
    past = past.sort_values("published_at", kind="stable")
    read_later = past["counted_at"].isna() | (past["counted_at"] >= instant)
    past = past.assign(**{name: past[name].mask(read_later, past[name].fillna(0.0) + 500) for name in tables.COUNTS})
    future = future.sample(frac=0.7, random_state=rng)
    future["published_at"] = future["published_at"].sort_values().array
    copies = past.groupby("ticker", dropna=False).tail(4).assign(published_at=instant + pd.Timedelta(seconds=1))
    news = pd.DataFrame(
        {"ticker": tickers, "published_at": instant, "score": -1.0 if texts["score"].count() else np.nan}
    )
    news["text"] = "$" + news["ticker"] + " faces a fraud inquiry. Shares plunge"
    return pd.concat([future, copies, news, news.assign(text=news["text"].str.split(".").str[0]), past])
