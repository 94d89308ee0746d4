"""What is forecast."""

import numpy as np
import pandas as pd

from tickertone.calendar import TradingCalendar
from tickertone.errors import InputError
from tickertone.features.indicators import volatility
from tickertone.params import Target

HORIZONS = 7  # trading days

_OUTCOME = ("y", "end_price", "scale", "label_end")


def targets(
    prices: pd.DataFrame, calendar: TradingCalendar, target: Target, excess: bool, horizon: int = 1
) -> pd.DataFrame:
    """Indexed by date and ticker. A target ends `horizon` trading days after the row's date.

    Known only on `label_end`: `y`, a log return with dividends, and `end_price`, the quote it ends at. They are NaN
    where that day has no bar. Known at the day's close: `scale`, the expected size of `y`, and `last_y`, the previous
    day's one-day target in units of its own scale.
    """
    bars = wide_bars(prices, calendar)
    one_day = log_returns(bars, target, excess, 1)
    if one_day.isna().all(axis=None):
        raise InputError(f"target={target} needs opens and closes on consecutive days, and the prices have none.")
    if excess and one_day.shape[1] < 2:
        raise InputError("excess=true needs two tickers or more: a lone ticker equals its universe's mean.")

    scale, daily_scale = (
        y.shift(1).apply(volatility) for y in (one_day, log_returns(bars, "close_to_close", excess, 1))
    )
    columns = {
        "y": log_returns(bars, target, excess, horizon),
        "end_price": bars["open" if target == "gap" else "close"].shift(-horizon),
        "scale": scale if horizon == 1 else np.sqrt(scale**2 + (horizon - 1) * daily_scale.fillna(scale) ** 2),
        "last_y": (one_day / scale).shift(1).fillna(0),
    }
    table = pd.DataFrame({name: wide.stack() for name, wide in columns.items()}).rename_axis(["date", "ticker"])
    last_day = calendar.days.to_series().shift(-horizon)
    return table.assign(label_end=last_day.reindex(table.index.get_level_values("date")).to_numpy())


def longer_targets(prices: pd.DataFrame, calendar: TradingCalendar, target: Target, excess: bool) -> pd.DataFrame:
    """The outcomes two to `HORIZONS` days ahead, side by side: `y_2`, `scale_2` and so on."""
    tables = (
        targets(prices, calendar, target, excess, horizon)[list(_OUTCOME)].add_suffix(f"_{horizon}")
        for horizon in range(2, HORIZONS + 1)
    )
    return pd.concat(tables, axis=1)


def at_horizon(rows: pd.DataFrame, horizon: int) -> pd.DataFrame:
    """The rows' keys and close, with that horizon's outcome under the plain names."""
    names = {name if horizon == 1 else f"{name}_{horizon}": name for name in _OUTCOME}
    return rows[["ticker", "date", "close", *names]].rename(columns=names).assign(horizon=horizon)


def traded_returns(prices: pd.DataFrame, calendar: TradingCalendar) -> pd.Series:
    """By date and ticker: the simple return from the next day's first price to the first price of a later day.

    A day's first price is its open, or else its close. Where the prices end, the position is sold at the last close.
    """
    bars = wide_bars(prices, calendar)
    first = (bars["open"] * bars["adj_close"] / bars["close"]).fillna(bars["adj_close"])
    held = first.shift(-1).bfill().fillna(bars["adj_close"]) / first - 1
    return held.shift(-1).stack().rename_axis(["date", "ticker"]).rename("y_traded")


def wide_bars(prices: pd.DataFrame, calendar: TradingCalendar) -> pd.DataFrame:
    return prices.set_index(["date", "ticker"]).unstack("ticker").reindex(calendar.days)


def log_returns(bars: pd.DataFrame, target: Target, excess: bool, horizon: int) -> pd.DataFrame:
    adjustment = bars["adj_close"] / bars["close"]
    opens, closes = bars["open"] * adjustment, bars["close"] * adjustment
    start = opens.shift(-1) if target == "open_to_close" else closes
    y = np.log((opens if target == "gap" else closes).shift(-horizon) / start)
    return y.sub(y.mean(axis=1), axis=0) if excess else y
