"""Sentiment per ticker and day."""

from pathlib import Path

import numpy as np
import pandas as pd

from tickertone import tables
from tickertone.calendar import TradingCalendar
from tickertone.params import Decision, Score
from tickertone.text.moves import reports_move

_RECENT = pd.Timedelta(hours=3)  # a half-life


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
    """Likewise for the texts since each day's close, which its prices cannot reflect. There are none at the close.

    `recent` is sum(w * score) / sqrt(max(1, sum(w^2))), where w is 1 at the decision and falls with a text's age.
    """
    scored, date = _since_the_close(scored, calendar, decision)
    decided_at = calendar.decision_times(decision).reindex(date).array
    weight = 0.5 ** ((decided_at - scored["published_at"]) / _RECENT)
    sums = pd.DataFrame({"tone": weight * scored["score"], "size": weight**2}).groupby([date, scored["ticker"]]).sum()
    recent = (sums["tone"] / np.sqrt(sums["size"].clip(lower=1))).rename("recent")
    return _mean_scores(scored, date, days).join(recent, on=["date", "ticker"]).fillna({"score": 0.0, "recent": 0.0})


def move_reports(
    scored: pd.DataFrame, days: pd.DataFrame, calendar: TradingCalendar, decision: Decision
) -> pd.DataFrame:
    """Likewise for the texts that report a move: those of the night at the open, and of the whole day at the close."""
    reports = scored[reports_move(scored["text"])]
    if decision == "open":
        reports, _ = _since_the_close(reports, calendar, decision)
    return _mean_scores(reports, calendar.decision_day(reports["published_at"], decision), days).fillna({"score": 0.0})


def write_daily(table: pd.DataFrame, path: Path) -> None:
    as_text = table.assign(
        date=_formatted(table["date"], "%Y-%m-%d"), known_at=_formatted(table["known_at"], "%Y-%m-%dT%H:%M:%SZ")
    )
    as_text.to_csv(path, index=False, float_format="%.6f", lineterminator="\n")


def read_daily(path: Path) -> pd.DataFrame:
    """What `write_daily` wrote, with `topic` or `recent` if the file has that column."""
    table = pd.read_csv(path, dtype={"ticker": "str", "topic": "str"}, na_filter=False)
    schema = tables.TOPIC_SENTIMENT if "topic" in table else tables.OVERNIGHT if "recent" in table else tables.SENTIMENT
    return tables.conform(table, schema)


def _since_the_close(
    texts: pd.DataFrame, calendar: TradingCalendar, decision: Decision
) -> tuple[pd.DataFrame, pd.Series]:
    """The texts that came after the close of the day that may use them, and that day."""
    date = calendar.decision_day(texts["published_at"], decision).rename("date")
    overnight = date < calendar.trading_day(texts["published_at"])
    return texts[overnight], date[overnight]


def _formatted(moments: pd.Series, pattern: str) -> pd.Index:
    positions, distinct = moments.factorize()  # formatting is slow, and each moment recurs for every ticker and topic
    return distinct.strftime(pattern)[positions]


def _mean_scores(scored: pd.DataFrame, date: pd.Series, days: pd.DataFrame) -> pd.DataFrame:
    means = scored.groupby([date.rename("date"), "ticker"])["score"].agg(score="mean", count="size")
    table = days.join(means, on=["date", "ticker"]).sort_values(["ticker", "date"], ignore_index=True)
    return table.assign(count=table["count"].fillna(0).astype(np.int64))[list(tables.SENTIMENT)]
