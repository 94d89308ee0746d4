"""Forecasts of simulated stocks that move together."""

import numpy as np
import pandas as pd


def forecast_pair(rng, days=250, tickers=10, skill=0.0, noise=0.3):
    """A candidate and a control whose errors are alike. `skill` is the share of variance that the candidate knows."""

    def factor_panel(draw):
        return 0.7 * draw((days, 1)) + 0.7 * draw((days, tickers))

    def slow_noise():
        return pd.DataFrame(factor_panel(rng.standard_normal)).ewm(alpha=0.3).mean().to_numpy()

    volatility = 0.02 * np.exp(
        2 * pd.Series(rng.standard_normal(days + 50)).ewm(alpha=0.05).mean().to_numpy()[50:, None]
    )
    known = np.sqrt(skill) * rng.standard_normal((days, tickers))
    y_true = volatility * (known + np.sqrt(1 - skill) * factor_panel(lambda shape: rng.standard_t(5, shape) / 1.29))
    rows = pd.MultiIndex.from_product(
        [pd.bdate_range("2023-01-02", periods=days), [f"T{number}" for number in range(tickers)]],
        names=["date", "ticker"],
    )
    return tuple(
        pd.DataFrame({"y_true": y_true.ravel(), "y_pred": (volatility * forecast).ravel()}, rows).reset_index()
        for forecast in (known + noise * slow_noise(), noise * slow_noise())
    )
