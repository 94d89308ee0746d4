"""The days on which text was being collected. Outside them, no text does not mean no news."""

import numpy as np
import pandas as pd

from tickertone import tables
from tickertone.calendar import TradingCalendar
from tickertone.params import Decision

_USUAL_GAPS = 10  # a ticker that is silent for this many of its usual gaps is no longer being collected


def infer_coverage(
    published_at: pd.Series, linked: pd.DataFrame, calendar: TradingCalendar, max_silence: int
) -> pd.DataFrame:
    """Coverage for a source that states none, judged from the past alone.

    Each text vouches for its own trading day and some after it: `max_silence` of them for the feed as a whole, and more
    for a ticker whose texts have been rare. A ticker is covered where both hold, up to the feed's last text.
    """

    def day_numbers(instants: pd.Series) -> np.ndarray:
        return np.unique(calendar.days.get_indexer(calendar.trading_day(instants)))

    def vouched_for(active: np.ndarray, reach: np.ndarray | int) -> np.ndarray:
        until = np.full(len(calendar.days), -1.0)
        until[active] = active + reach
        return np.maximum.accumulate(until) >= np.arange(len(until))

    feed_days = day_numbers(published_at)
    feed = vouched_for(feed_days, max_silence) & (np.arange(len(calendar.days)) <= feed_days[-1])
    spans = []
    for ticker, instants in linked.groupby("ticker")["published_at"]:
        active = day_numbers(instants)
        usual_gap = (active - active[0]) / np.arange(len(active)).clip(min=1)
        covered = feed & vouched_for(active, np.maximum(max_silence, _USUAL_GAPS * usual_gap))
        first, after = np.flatnonzero(np.diff(covered, prepend=False, append=False)).reshape(-1, 2).T
        # A span runs on to the next open, so that a forecast made before it does not hang on that day's text.
        edges = {"start": calendar.closes.array[first - 1], "end": calendar.opens.array[after]}
        spans.append(pd.DataFrame({"ticker": ticker, **edges}))
    table = pd.concat(spans)
    return tables.conform(
        table.assign(end=table["end"].clip(upper=calendar.closes.iloc[feed_days[-1]])), tables.COVERAGE
    )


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
