"""The days on which text was being collected. Outside them, no text does not mean no news."""

import numpy as np
import pandas as pd

from tickertone import tables
from tickertone.calendar import TradingCalendar
from tickertone.params import Decision


def infer_coverage(
    published_at: pd.Series, linked: pd.DataFrame, calendar: TradingCalendar, max_silence: int
) -> pd.DataFrame:
    """Coverage for a source that states none, judged from the past alone.

    A ticker is covered from the trading day of its first text, except once the whole feed has been silent for more
    than `max_silence` trading days, and until the trading day of the feed's last text.
    """
    active = np.unique(calendar.days.get_indexer(calendar.trading_day(published_at)))
    breaks = np.flatnonzero(np.diff(active) > max_silence + 1)
    closes = calendar.closes.array
    spans = pd.DataFrame(
        {
            "start": closes[active[np.r_[0, breaks + 1]] - 1],
            "end": closes[np.r_[active[breaks] + max_silence, active[-1]]],
        }
    )
    first_day = calendar.trading_day(linked.groupby("ticker")["published_at"].min())
    joined = first_day.map(calendar.closes.shift(1)).rename("joined").reset_index().merge(spans, how="cross")
    joined["start"] = joined[["start", "joined"]].max(axis=1)
    return tables.conform(joined[joined["start"] < joined["end"]], tables.COVERAGE)


def covered_days(coverage: pd.DataFrame, calendar: TradingCalendar, decision: Decision) -> pd.DataFrame:
    """`date`, `ticker` and `known_at` of the days whose whole window, since the previous decision, was collected."""
    times = calendar.decision_times(decision)
    days = [pd.DataFrame({"date": times.index[:0], "ticker": pd.Series(dtype="str")})]
    for span in _merge_spans(coverage).itertuples():
        inside = (times.shift(1) >= span.start) & (times <= span.end)
        days.append(pd.DataFrame({"date": times.index[inside], "ticker": span.ticker}))
    table = pd.concat(days, ignore_index=True)
    return table.assign(known_at=times.reindex(table["date"]).array)


def monthly_coverage(days: pd.DataFrame, texts: pd.DataFrame, calendar: TradingCalendar) -> pd.DataFrame:
    """Per ticker and month: trading days, those of them collected, and texts kept. `days` is from `covered_days`."""

    def per_month(tickers: pd.Series, dates: pd.Series) -> pd.Series:
        return tickers.groupby([tickers, dates.dt.strftime("%Y-%m").rename("month")]).size()

    counts = pd.DataFrame(
        {
            "days_collected": per_month(days["ticker"], days["date"]),
            "texts": per_month(texts["ticker"], calendar.trading_day(texts["published_at"])),
        }
    )
    trading_days = calendar.days.strftime("%Y-%m").value_counts().sort_index()
    seen = counts.index.get_level_values("month")
    grid = pd.MultiIndex.from_product(
        [sorted(counts.index.unique("ticker")), trading_days[seen.min() : seen.max()].index], names=["ticker", "month"]
    )
    table = counts.reindex(grid).fillna(0).astype(int).reset_index()
    table.insert(2, "trading_days", table["month"].map(trading_days))
    return table


def _merge_spans(coverage: pd.DataFrame) -> pd.DataFrame:
    spans = coverage.sort_values(["ticker", "start"])
    reached = spans.groupby("ticker")["end"].cummax().groupby(spans["ticker"]).shift(1)
    run = (~(spans["start"] <= reached)).cumsum()
    return spans.groupby(run).agg(ticker=("ticker", "first"), start=("start", "min"), end=("end", "max"))
