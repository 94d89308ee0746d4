"""Probabilities and split-conformal intervals from a model's earlier out-of-sample errors."""

import math

import numpy as np
import pandas as pd

COVERAGE = 0.8


def error_sizes(realised: pd.DataFrame) -> pd.DataFrame:
    """`horizon` and `size`: each known error's absolute value, in units of the volatility expected at the time.

    Errors are taken as symmetric: their median over a few months is noise, and would tilt every probability.
    """
    size = ((realised["y"] - realised["y_pred"]) / realised["scale"]).abs()
    table = pd.DataFrame({"horizon": realised["horizon"], "size": size}).dropna()
    return table.sort_values(["horizon", "size"], ignore_index=True)


def calibrate(forecasts: pd.DataFrame, errors: pd.DataFrame) -> pd.DataFrame:
    """The forecasts with `low`, `high` and, unless the model gave its own, `p_up`."""
    calibrated = []
    for horizon, rows in forecasts.groupby("horizon"):
        # With no error yet at this horizon, the one-day errors stand in: all are in units of their own volatility.
        sizes = errors["size"][errors["horizon"] == (horizon if horizon in errors["horizon"].array else 1)].to_numpy()
        move = (rows["y_pred"] / rows["scale"]).to_numpy()
        share_smaller = np.interp(np.abs(move), np.r_[0, sizes], np.arange(len(sizes) + 1) / (len(sizes) + 1))
        reach = sizes[min(len(sizes), math.ceil(COVERAGE * (len(sizes) + 1))) - 1] * rows["scale"]
        p_up = rows.get("p_up", 0.5 + 0.5 * np.sign(move) * share_smaller)
        calibrated.append(rows.assign(p_up=p_up, low=rows["y_pred"] - reach, high=rows["y_pred"] + reach))
    return pd.concat(calibrated, ignore_index=True)
