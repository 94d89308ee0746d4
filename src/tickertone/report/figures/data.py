"""Figures of the prices and texts that went in."""

from functools import partial
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from tickertone.report.figures.base import ALL, BLUE, ORANGE, PERCENT, Figure, day_axis, zero_line
from tickertone.report.run import Run
from tickertone.text.daily import read_daily

_BINS, _MOST_CELLS, _MOST_POINTS = 40, 6_000, 25_000
_TICKS = [0, 1, 3, 10, 100, 1_000]  # of a scale that is nearly logarithmic


def _histogram(values: pd.Series, ticker: str) -> pd.DataFrame:
    counts, edges = np.histogram(values, _BINS)
    return pd.DataFrame({"ticker": ticker, "from": edges[:-1], "to": edges[1:], "days": counts})


def _closes(run: Run) -> pd.DataFrame:
    return pd.concat(_histogram(closes.dropna(), ticker) for ticker, closes in run.prices.groupby("ticker")["close"])


def _returns(run: Run) -> pd.DataFrame:
    returns = run.prices.groupby("ticker")["adj_close"].pct_change().dropna()
    groups = [(ALL, returns), *returns.groupby(run.prices["ticker"])]
    return pd.concat(_histogram(own.clip(*own.quantile([0.002, 0.998])), ticker) for ticker, own in groups)


def _bars(title: str, axis: dict[str, Any], base: alt.Chart) -> Any:
    x = alt.X("from:Q", bin="binned", title=title, axis=axis)
    return base.mark_bar().encode(x, alt.X2("to:Q"), alt.Y("days:Q", axis={"tickCount": 5}), tooltip="days:Q")


def _coverage(run: Run) -> pd.DataFrame:
    months = pd.read_csv(run.file(run.paths.prepared / "coverage.csv"), dtype={"ticker": "str"}, na_filter=False)
    period = months["month"].str[:4] if len(months) > _MOST_CELLS else months["month"]
    sums = (
        months.groupby(["ticker", period.rename("period")])[["texts", "days_collected"]]
        .sum()
        .query("days_collected > 0")
    )
    return (sums["texts"] / sums["days_collected"]).round(2).rename("texts").reset_index()


def _heat_map(base: alt.Chart) -> Any:
    legend = alt.Legend(title="texts a day", titleOrient="left", gradientLength=150, values=_TICKS, format="~s")
    return base.mark_rect().encode(
        alt.X("period:O", title=None, axis=alt.Axis(labelOverlap=True, labelAngle=0, ticks=False, labelSeparation=14)),
        alt.Y("ticker:N", title=None, axis=alt.Axis(labelOverlap=True, ticks=False, labelSeparation=1)),
        alt.Color("texts:Q", scale=alt.Scale(type="symlog", scheme="blues", zero=True), legend=legend),
        tooltip=["ticker:N", "period:O", "texts:Q"],
    )


def _mean_score(daily: pd.DataFrame, period: str, *keys: str) -> pd.DataFrame:
    """Over the texts of each period, and not over its days."""
    totals = daily.assign(total=daily["score"] * daily["count"], date=daily["date"].dt.to_period(period).dt.start_time)
    sums = totals.groupby([*keys, "date"])[["total", "count"]].sum().query("count > 0")
    return sums.assign(score=(sums.pop("total") / sums["count"]).round(3)).reset_index()


def _sentiment(run: Run) -> pd.DataFrame:
    daily = read_daily(run.file(run.paths.sentiment / "general.csv"))
    period = next((period for period, days in (("W", 5), ("M", 21)) if len(daily) / days < _MOST_POINTS), "Q")
    return pd.concat([_mean_score(daily, period).assign(ticker=ALL), _mean_score(daily, period, "ticker")])


def _topics(run: Run) -> pd.DataFrame:
    file = run.file(run.paths.sentiment / "topics.csv")
    wanted = {"usecols": ["date", "topic", "score", "count"], "dtype": {"topic": "str"}, "parse_dates": ["date"]}
    daily = pd.concat(part[part["count"] > 0] for part in pd.read_csv(file, na_filter=False, chunksize=10**6, **wanted))
    return _mean_score(daily, "M", "topic") if len(daily) else daily


def _tone(base: alt.Chart) -> Any:
    line = base.mark_line(strokeWidth=1.5, point={"size": 12}).encode(
        day_axis(),
        alt.Y("score:Q", title="mean score", axis={"tickCount": 5}),
        tooltip=["date:T", "score:Q", "count:Q"],
    )
    return zero_line(base, "y") + line


def _lead_and_lag(run: Run) -> pd.DataFrame:
    found = run.metrics("inputs")["texts"]["lead_and_lag"]
    targets = dict.fromkeys([run.about["target"], *found])
    return pd.DataFrame({"target": target, **point} for target in targets for point in found[target]).dropna()


def _lag_bars(base: alt.Chart) -> Any:
    when = "datum.days > 0 ? 'after' : 'before or same day'"
    colours = alt.Scale(domain=["before or same day", "after"], range=[ORANGE, BLUE])
    return (
        base.transform_calculate(when=when)
        .mark_bar()
        .encode(
            alt.X("days:O", title="trading days from the text to the return", axis=alt.Axis(labelAngle=0)),
            alt.Y("r:Q", title="correlation", axis={"tickCount": 5}),
            alt.Color("when:N", scale=colours),
            tooltip=["days:O", alt.Tooltip("r:Q", format=".3f"), alt.Tooltip("t:Q", format=".1f")],
        )
    )


CLOSES = Figure(
    "closes",
    "Closing prices",
    "In the ticker's own currency. By default no model sees these levels, only returns and ratios.",
    _closes,
    partial(_bars, "close", {"tickCount": 6, "format": ",~f"}),
    by=("ticker",),
)
RETURNS = Figure(
    "returns",
    "Daily returns",
    "The outer bars also hold the most extreme 0.2% of days on their side.",
    _returns,
    partial(_bars, "return", PERCENT),
    by=("ticker",),
)
COVERAGE = Figure(
    "coverage",
    "Coverage",
    "White was never collected, and is neither trained nor tested on.",
    _coverage,
    _heat_map,
)
SENTIMENT = Figure(
    "sentiment", "Sentiment over time", "From -1 for bad news to 1 for good.", _sentiment, _tone, by=("ticker",)
)
TOPICS = Figure(
    "topics",
    "Sentiment by topic",
    "By month, over all tickers, from the clauses that hold one of the topic's keywords.",
    _topics,
    _tone,
    by=("topic",),
    absent="No text holds a keyword from topics.keywords.",
)
LEAD_AND_LAG = Figure(
    "lead_and_lag",
    "Lead and lag",
    "Real news mostly describes moves that have happened. Only the bars after day 0 can help a forecast at the close.",
    _lead_and_lag,
    _lag_bars,
    by=("target",),
    absent="Too few days have text.",
)
