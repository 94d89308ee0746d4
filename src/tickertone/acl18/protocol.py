"""The benchmark's periods, samples and cut-off for text."""

import pandas as pd

from tickertone.calendar import TradingCalendar
from tickertone.params import Decision

# By target day.
TRAIN_START, VALIDATION_START, TEST_START, END = map(
    pd.Timestamp, ("2014-01-01", "2015-08-01", "2015-10-01", "2016-01-01")
)
WINDOW = pd.Timedelta(days=5)
LOOKBACK = 3  # the trading days that those five calendar days usually hold
SEEDS = 5
_FLAT = (-0.005, 0.0055)  # moves in between are dropped

PUBLISHED = [
    {"model": "StockNet", "accuracy": 0.5823, "mcc": 0.081, "source": "Xu and Cohen, 2018"},
    {"model": "StockNet, rerun", "accuracy": 0.5360, "mcc": -0.025, "source": "Soun and others, 2022"},
    {"model": "DTML", "accuracy": 0.5812, "mcc": 0.181, "source": "Soun and others, 2022"},
    {"model": "SLOT", "accuracy": 0.5872, "mcc": 0.207, "source": "Soun and others, 2022"},
    {"model": "HIMM", "accuracy": 0.6920, "mcc": 0.43, "source": "quoted by Sasank and others; not reproduced"},
]


class MidnightCalendar(TradingCalendar):
    """The benchmark reads tweets by UTC date, up to the day before the target: that is its `open` decision."""

    def decision_times(self, decision: Decision) -> pd.Series:
        if decision == "close":
            return self.closes
        return self.days.to_series().shift(-1).dropna().dt.tz_localize("UTC")


def split(table: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The training, validation and test samples among the rows of a feature table."""
    move = table["y"].transform("expm1")
    samples = table[(table["streak"] >= LOOKBACK) & ((move < _FLAT[0]) | (move >= _FLAT[1]))]

    def between(start: pd.Timestamp, end: pd.Timestamp) -> pd.DataFrame:
        return samples[samples["label_end"].between(start, end, inclusive="left")]

    return between(TRAIN_START, VALIDATION_START), between(VALIDATION_START, TEST_START), between(TEST_START, END)


def tweeted_daily(samples: pd.DataFrame, raw_texts: pd.DataFrame, calendar: TradingCalendar) -> pd.Series:
    """The samples that the original loader keeps: the tweets of the window's five dates each go to the next trading
    day, and every trading day from the window's second date to the target must get one.
    """
    dates = raw_texts["published_at"].dt.tz_convert(None).dt.normalize()
    tweeted = set(zip(raw_texts["ticker"], dates, strict=True))
    days = calendar.days

    def kept(ticker: str, target: pd.Timestamp) -> bool:
        window = pd.date_range(target - WINDOW, target, inclusive="left")
        leads_to = days.searchsorted(window, side="right")
        return {day for date, day in zip(window, leads_to, strict=True) if (ticker, date) in tweeted} == set(leads_to)

    return pd.Series(map(kept, samples["ticker"], samples["label_end"]), index=samples.index, dtype=bool)
