"""The feature table: one row per ticker and day, in that order."""

import pandas as pd

from tickertone.calendar import TradingCalendar
from tickertone.features.candles import candles
from tickertone.features.indicators import LEVELS, STATIONARY, indicators
from tickertone.features.targets import targets, traded_returns
from tickertone.params import Target

CONTEXT = "context_"  # starts the name of any further input that every model should read


def feature_table(
    prices: pd.DataFrame, text: pd.DataFrame, calendar: TradingCalendar, target: Target, excess: bool
) -> pd.DataFrame:
    """Inputs and targets on the days that index `text`, which has no columns for the control.

    Other days only warm up indicators. `streak` counts the ticker's unbroken rows so far, the row itself included, so
    a window never reaches into a period whose text was not collected.
    """
    keys = ["date", "ticker"]
    prices = prices.sort_values(["ticker", "date"], ignore_index=True)
    table = prices[keys].join(pd.concat(indicators(bars).join(candles(bars)) for _, bars in prices.groupby("ticker")))
    table = table.join(targets(prices, calendar, target, excess), on=keys).join(text, on=keys)
    table = table.join(traded_returns(prices, calendar), on=keys)

    collected = pd.MultiIndex.from_frame(table[keys]).isin(text.index)
    usable = collected & table[[*STATIONARY, *LEVELS, "scale"]].notna().all(axis=1)
    table["streak"] = usable.groupby([table["ticker"], (~usable).cumsum()]).cumsum()
    return table[usable].reset_index(drop=True)
