"""Sentiment per ticker and day."""

from pathlib import Path

import numpy as np
import pandas as pd

from tickertone import tables
from tickertone.calendar import TradingCalendar
from tickertone.params import Decision, Score


def daily_sentiment(
    scored: pd.DataFrame, days: pd.DataFrame, calendar: TradingCalendar, decision: Decision, settings: Score
) -> pd.DataFrame:
    """One row for each of `days`, holding the texts since the previous decision and before `known_at`.

    `score` is their mean. A day without text has `count` 0 and the last score, decayed or carried forward.
    """
    table = _mean_scores(scored, calendar.decision_day(scored["published_at"], decision), days)
    number = pd.Series(calendar.days.get_indexer(table["date"]))
    age = number - number.where(table["count"] > 0).groupby(table["ticker"]).ffill()
    weight = 0.5 ** (age / settings.half_life) if settings.quiet_days == "decay" else 1.0
    table["score"] = (table.groupby("ticker")["score"].ffill() * weight).fillna(0.0)
    return table


def overnight_sentiment(
    scored: pd.DataFrame, days: pd.DataFrame, calendar: TradingCalendar, decision: Decision
) -> pd.DataFrame:
    """Likewise for the texts since each day's close, which its prices cannot reflect. There are none at the close."""
    date = calendar.decision_day(scored["published_at"], decision)
    overnight = date < calendar.trading_day(scored["published_at"])
    return _mean_scores(scored[overnight], date[overnight], days).fillna({"score": 0.0})


def write_daily(table: pd.DataFrame, path: Path) -> None:
    as_text = table.assign(
        date=_formatted(table["date"], "%Y-%m-%d"), known_at=_formatted(table["known_at"], "%Y-%m-%dT%H:%M:%SZ")
    )
    as_text.to_csv(path, index=False, float_format="%.6f", lineterminator="\n")


def read_daily(path: Path) -> pd.DataFrame:
    """What `write_daily` wrote, with `topic` if the file has that column."""
    table = pd.read_csv(path, dtype={"ticker": "str", "topic": "str"}, na_filter=False)
    return tables.conform(table, tables.TOPIC_SENTIMENT if "topic" in table else tables.SENTIMENT)


def _formatted(moments: pd.Series, pattern: str) -> pd.Index:
    positions, distinct = moments.factorize()  # formatting is slow, and each moment recurs for every ticker and topic
    return distinct.strftime(pattern)[positions]


def _mean_scores(scored: pd.DataFrame, date: pd.Series, days: pd.DataFrame) -> pd.DataFrame:
    means = scored.groupby([date.rename("date"), "ticker"])["score"].agg(score="mean", count="size")
    table = days.join(means, on=["date", "ticker"]).sort_values(["ticker", "date"], ignore_index=True)
    return table.assign(count=table["count"].fillna(0).astype(np.int64))[list(tables.SENTIMENT)]
