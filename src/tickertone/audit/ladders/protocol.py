"""The leaks, and the steps of a protocol that each one changes."""

from collections.abc import Set
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd
from sklearn.preprocessing import MinMaxScaler

from tickertone.calendar import TradingCalendar

_VALIDATION_SHARE = 0.1  # of the samples that are not tested


class Leak(StrEnum):
    SAME_DAY_PRICES = "same-day prices"
    SHUFFLED_SPLIT = "the shuffled split"
    EARLY_SCALING = "scaling before the split"
    BACK_FILLING = "back-filled sentiment"
    EPOCH_ON_TEST = "choosing the epoch on the test set"
    WHOLE_PERIOD_EDGES = "whole-period edges"
    AFTER_CLOSE_TEXT = "after-close text"


Leaks = Set[Leak]


@dataclass(frozen=True)
class Split:
    """Sample numbers. `validation` chooses the epoch."""

    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray


def split(samples: int, test_share: float, leaks: Leaks) -> Split:
    """One split for all seeds, which change only the networks."""
    order = np.random.default_rng(0).permutation(samples) if Leak.SHUFFLED_SPLIT in leaks else np.arange(samples)
    rest, test = np.split(order, [samples - round(test_share * samples)])
    if Leak.EPOCH_ON_TEST in leaks:
        return Split(rest, test, test)
    train, validation = np.split(rest, [len(rest) - round(_VALIDATION_SHARE * len(rest))])
    return Split(train, validation, test)


def min_max(values: np.ndarray, training_rows: np.ndarray | slice, leaks: Leaks) -> MinMaxScaler:
    return MinMaxScaler().fit(values if Leak.EARLY_SCALING in leaks else values[training_rows])


def dated(texts: pd.DataFrame, calendar: TradingCalendar, leaks: Leaks) -> pd.DataFrame:
    """The texts with a `date`. The papers join on the calendar date, in UTC, and so lose days without trading."""
    if Leak.AFTER_CLOSE_TEXT not in leaks:
        return texts.assign(date=calendar.trading_day(texts["published_at"]))
    date = texts["published_at"].dt.tz_convert(None).dt.normalize()
    return texts.assign(date=date, published_at=date.map(calendar.opens))[date.isin(calendar.days)]
