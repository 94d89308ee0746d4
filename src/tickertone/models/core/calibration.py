"""Probabilities and intervals from a model's earlier out-of-sample errors."""

import numpy as np
import pandas as pd

COVERAGE = 0.8


def calibrate(forecasts: pd.DataFrame, realised: pd.DataFrame) -> pd.DataFrame:
    """`p_up`, `low` and `high` for `forecasts`, from the volatility-scaled errors of `realised`.

    Errors are taken as symmetric: their median over a few months is noise, and would tilt every probability.
    """
    errors = np.sort(((realised["y"] - realised["y_pred"]) / realised["scale"]).abs())
    size = (forecasts["y_pred"] / forecasts["scale"]).to_numpy()
    ranks = np.arange(len(errors) + 1) / (len(errors) + 1)
    share_smaller = np.interp(np.abs(size), np.r_[0, errors], ranks)
    reach = np.quantile(errors, COVERAGE, method="higher") * forecasts["scale"]
    return pd.DataFrame(
        {
            "p_up": 0.5 + 0.5 * np.sign(size) * share_smaller,
            "low": forecasts["y_pred"] - reach,
            "high": forecasts["y_pred"] + reach,
        }
    )
