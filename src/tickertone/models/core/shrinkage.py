"""Shrinking forecasts towards no change, by as much as the model's earlier out-of-sample forecasts call for."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

PRIOR, PRIOR_SPREAD = 0.0, 0.5  # chosen by benchmarks/shrinkage_search.py
_LEAST = 0.1  # keeps each forecast's sign and rank, and 1% of the error that it adds
_CLIP = 5.0  # volatilities


def shrinkage(realised: pd.DataFrame, prior: float = PRIOR, spread: float = PRIOR_SPREAD) -> dict[str, float]:
    """By horizon, the share of a forecast to keep: the slope of outcomes on forecasts, weighed against a normal prior.

    Both are in units of their volatility. The slope's error is clustered by day, and grows where horizons overlap.
    """
    shares = {}
    for horizon, rows in realised.dropna(subset="y").groupby("horizon"):
        forecast, y = rows["y_pred"] / rows["scale"], (rows["y"] / rows["scale"]).clip(-_CLIP, _CLIP)
        size, agreement = (forecast**2).sum(), (forecast * y).sum()
        slope = agreement / size if size else prior
        variance = horizon * ((forecast * (y - slope * forecast)).groupby(rows["date"]).sum() ** 2).sum()
        weight = size**2 / (size**2 + variance / spread**2) if size else 0.0
        shares[str(horizon)] = float(np.clip(prior + weight * (slope - prior), _LEAST, 1.0))
    return shares


def shrink(forecasts: pd.DataFrame, shares: Mapping[str, float]) -> pd.DataFrame:
    """`y_pred`, and each seed's. A horizon without a share of its own takes that of one day."""
    share = forecasts["horizon"].astype(str).map(shares).fillna(shares.get("1", 1.0))
    return forecasts.assign(**{name: forecasts[name] * share for name in forecasts if name.startswith("y_pred")})
