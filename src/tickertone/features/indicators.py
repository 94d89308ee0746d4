"""The first paper's four price inputs: close, volume, RSI and MACD. Each is known at the close of its own day."""

import numpy as np
import pandas as pd
import talib

STATIONARY = ("return", "relative_volume", "rsi", "relative_macd")
LEVELS = ("close", "volume", "rsi", "macd")

_HALF_LIFE = _WARM_UP = 20  # trading days
_LEAST_VOLATILITY = 1e-3


def indicators(bars: pd.DataFrame) -> pd.DataFrame:
    """Both forms of the inputs for one ticker's bars in date order; NaN while they warm up.

    The stationary forms are ratios, so a later split or dividend, which rescales all earlier levels, leaves them alone.
    """
    close = bars["adj_close"]
    log_return = np.log(close).diff()
    usual_move = volatility(log_return)
    log_volume = np.log(bars["volume"].where(bars["volume"] > 0))
    macd, _, _ = talib.MACD(close.to_numpy())
    return pd.DataFrame(
        {
            "return": log_return / usual_move,
            "relative_volume": (log_volume - log_volume.ewm(halflife=_HALF_LIFE).mean()).fillna(0.0),
            "rsi": talib.RSI(close.to_numpy()),
            "relative_macd": macd / close / usual_move,
            "close": close,
            "volume": bars["volume"].fillna(0.0),
            "macd": macd,
        }
    )


def volatility(returns: pd.Series) -> pd.Series:
    """A trailing standard deviation, from absolute moves so that one jump does not dominate it."""
    mean_move = returns.abs().ewm(halflife=_HALF_LIFE, min_periods=_WARM_UP).mean()
    return (mean_move * np.sqrt(np.pi / 2)).clip(lower=_LEAST_VOLATILITY)
