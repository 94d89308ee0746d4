"""Walk-forward folds, on dates that new data does not move."""

from dataclasses import dataclass

import pandas as pd

from tickertone.calendar import TradingCalendar
from tickertone.params import Sizes

FINAL = "final"


@dataclass(frozen=True)
class Fold:
    """Training days come before `validation_start`; test days run from `test_start` to `test_end`, both included."""

    validation_start: pd.Timestamp
    test_start: pd.Timestamp
    test_end: pd.Timestamp

    def split(self, rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
        """Training, validation and test rows. A row whose label ends in the next part is purged."""
        return (
            rows[rows["label_end"] < self.validation_start],
            rows[(rows["date"] >= self.validation_start) & (rows["label_end"] < self.test_start)],
            rows[rows["date"].between(self.test_start, self.test_end)],
        )


def sample_rows(table: pd.DataFrame, lookback: int) -> pd.DataFrame:
    """The rows that have a whole window behind them and an outcome ahead."""
    return table[(table["streak"] >= lookback) & table["y"].notna()]


def study_folds(samples: pd.DataFrame, exchange: str, sizes: Sizes) -> dict[str, Fold]:
    """The test folds by name, then `FINAL`, which tests nothing and learns from every outcome so far.

    `samples` are from `sample_rows`, so that a stray late text, which fills no window, makes no fold.
    """
    if samples.empty:
        return {}
    first, last = min(samples["date"].min(), pd.Timestamp(sizes.first_test)), samples["date"].max()
    days = TradingCalendar(exchange, first, last).days
    folds = {f"fold{number}": fold for number, fold in enumerate(walk_forward_folds(days, sizes, last))}
    after = days.searchsorted(last, side="right")
    return folds | {FINAL: Fold(days[max(0, after - sizes.validation_days)], days[-1], days[-1])}


def with_history(train: pd.DataFrame, min_history: int) -> set[str]:
    """The tickers that have enough training rows to take part in a fold."""
    rows = train["ticker"].value_counts()
    return set(rows.index[rows >= min_history])


def walk_forward_folds(days: pd.DatetimeIndex, sizes: Sizes, last_day: pd.Timestamp) -> list[Fold]:
    """Folds of `fold_days` trading days from `first_test` on. `days` must reach back past the first validation day."""
    first, stop = days.searchsorted(pd.Timestamp(sizes.first_test)), days.searchsorted(last_day, side="right")
    return [
        Fold(days[max(0, start - sizes.validation_days)], days[start], days[min(start + sizes.fold_days, stop) - 1])
        for start in range(first, stop, sizes.fold_days)[: sizes.folds]
    ]
