"""What is forecast."""

import numpy as np
import pandas as pd

from tickertone.calendar import TradingCalendar
from tickertone.errors import InputError
from tickertone.features.indicators import volatility
from tickertone.params import Target

# The price that each target starts from and the one it ends at, as (column, trading days after the row's date).
_LEGS = {
    "close_to_close": (("close", 0), ("close", 1)),
    "gap": (("close", 0), ("open", 1)),
    "open_to_close": (("open", 1), ("close", 1)),
}


def targets(prices: pd.DataFrame, calendar: TradingCalendar, target: Target, excess: bool) -> pd.DataFrame:
    """Indexed by date and ticker.

    Known only on `label_end`: `y`, a log return with dividends, and `end_price`, the quote it ends at. They are NaN
    where the next trading day has no bar. Known at the day's close: `scale`, the trailing volatility of `y`, and
    `last_y`, the previous day's `y` in units of its own scale.
    """
    bars = prices.set_index(["date", "ticker"]).unstack("ticker").reindex(calendar.days)
    adjustment = bars["adj_close"] / bars["close"]
    start, end = ((bars[column] * adjustment).shift(-ahead) for column, ahead in _LEGS[target])
    y = np.log(end / start)
    if y.isna().all(axis=None):
        raise InputError(f"target={target} needs opens and closes on consecutive days, and the prices have none.")
    if excess:
        if y.shape[1] < 2:
            raise InputError("excess=true needs two tickers or more: a lone ticker equals its universe's mean.")
        y = y.sub(y.mean(axis=1), axis=0)

    scale = y.shift(1).apply(volatility)
    end_column, _ = _LEGS[target][1]
    columns = {
        "y": y,
        "end_price": bars[end_column].shift(-1),
        "scale": scale,
        "last_y": (y / scale).shift(1).fillna(0),
    }
    table = pd.DataFrame({name: wide.stack() for name, wide in columns.items()}).rename_axis(["date", "ticker"])
    next_day = calendar.days.to_series().shift(-1)
    return table.assign(label_end=next_day.reindex(table.index.get_level_values("date")).to_numpy())
