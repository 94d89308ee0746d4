"""The augmented Dickey-Fuller test of the tweet graph's price inputs. It is reported, and decides nothing."""

import numpy as np
import pandas as pd
from arch.unitroot import ADF
from arch.utility.exceptions import InfeasibleTestException

from tickertone.features.candles import SEVEN_INPUTS

_LAGS, _FEWEST_DAYS, _ALPHA = 5, 30, 0.05


def stationarity(days: pd.DataFrame) -> dict[str, dict[str, dict[str, float]]]:
    """By ticker, for the price level and each input. A series that is too short or too regular to test is left out."""
    return {
        str(ticker): {
            name: test
            for name in ("close", *SEVEN_INPUTS)
            if rows[name].nunique() >= _FEWEST_DAYS and (test := _test(rows[name].to_numpy()))
        }
        for ticker, rows in days.groupby("ticker")
    }


def describe_stationarity(tests: dict[str, dict[str, dict[str, float]]]) -> str:
    def passed(names: tuple[str, ...]) -> str:
        p_values = np.array([own[name]["p_value"] for own in tests.values() for name in names if name in own])
        return f"{(p_values < _ALPHA).sum():,} of {len(p_values):,}"

    return f"Stationary by ADF at {_ALPHA:.0%}: {passed(SEVEN_INPUTS)} price inputs, {passed(('close',))} price levels."


def _test(series: np.ndarray) -> dict[str, float]:
    test = ADF(series, lags=_LAGS)
    try:
        return {"statistic": float(test.stat), "p_value": float(test.pvalue)}
    except InfeasibleTestException:
        return {}
