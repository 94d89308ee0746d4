"""The price inputs of the two tweet papers, in stationary form. Each is known at the close of its own day."""

import numpy as np
import pandas as pd

from tickertone.features.indicators import volatility

OPEN_HIGH_LOW_CLOSE = ("candle_open", "candle_high", "candle_low", "return")
# For open, high, low, close, adjusted close, volume and log return.
SEVEN_INPUTS = ("candle_open", "candle_high", "candle_low", "candle_body", "candle_trend", "relative_volume", "return")
_TREND_HALF_LIFE = 5  # trading days


def candles(bars: pd.DataFrame) -> pd.DataFrame:
    """For one ticker's bars in date order: log ratios in units of the usual move, and 0 where a quote is missing.

    The open, high and low are set against the previous close, the close against the open, and the adjusted close
    against its own trailing mean.
    """
    log_close = np.log(bars["adj_close"])
    log_return = log_close.diff()
    from_close = {name: np.log(bars[name] / bars["close"]) for name in ("open", "high", "low")}
    ratios = {name: log_return + ratio for name, ratio in from_close.items()}
    ratios |= {"body": -from_close["open"], "trend": log_close - log_close.ewm(halflife=_TREND_HALF_LIFE).mean()}
    return pd.DataFrame(ratios).div(volatility(log_return), axis=0).fillna(0.0).add_prefix("candle_")
