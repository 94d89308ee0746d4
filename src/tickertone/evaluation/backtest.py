"""What trading on each forecast would have earned."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from arch.bootstrap import CircularBlockBootstrap

from tickertone.evaluation.study import Arm
from tickertone.evaluation.verdict import LEAST_DAYS, block_days
from tickertone.params import Evaluate

_YEAR, _BASIS_POINT = 252, 1e-4


def backtest(predictions: Mapping[Arm, pd.DataFrame], days: pd.DataFrame, settings: Evaluate) -> dict[str, Any]:
    """`models` by name, variant and strategy, beside `equal_weight`. `days` is a feature table, with `y_traded`."""
    traded, wide = _tradable(predictions, days)

    def run(weights: pd.DataFrame) -> dict[str, float]:
        return performance(*trade(weights, traded), settings)

    models: dict[str, dict[str, Any]] = {}
    for (model, variant), forecasts in wide.items():
        strategies = {"long_short": long_short(forecasts), "long_only": _shares(forecasts > 0)}
        models.setdefault(model, {})[variant] = {name: run(weights) for name, weights in strategies.items()}
    return {"cost_bps": settings.cost_bps, "equal_weight": run(_everything(wide)), "models": models}


def daily_returns(
    predictions: Mapping[Arm, pd.DataFrame], days: pd.DataFrame, cost_bps: float
) -> tuple[dict[Arm, pd.Series], pd.Series]:
    """After costs: of each forecast's long-short portfolio, and of holding all."""
    traded, wide = _tradable(predictions, days)

    def run(weights: pd.DataFrame) -> pd.Series:
        return pd.Series(_net(*trade(weights, traded), cost_bps), weights.index)

    return {arm: run(long_short(forecasts)) for arm, forecasts in wide.items()}, run(_everything(wide))


def long_short(forecasts: pd.DataFrame) -> pd.DataFrame:
    """Weights by rank, half long and half short. On a day with one stock: its forecast's sign."""
    ranks = forecasts.rank(axis=1)
    centred = ranks.sub(ranks.mean(axis=1), axis=0)
    return _shares(centred.where(forecasts.count(axis=1) > 1, np.sign(forecasts), axis=0))


def trade(weights: pd.DataFrame, returns: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Each day's return before costs, and its turnover: the trades from yesterday's drifted weights to today's."""
    returns = returns.reindex_like(weights).fillna(0.0)
    gross = (weights * returns).sum(axis=1)
    drifted = (weights * (1 + returns)).div(1 + gross, axis=0).shift(1, fill_value=0.0)
    return gross.to_numpy(), (weights - drifted).abs().sum(axis=1).to_numpy()


def performance(gross: np.ndarray, turnover: np.ndarray, settings: Evaluate) -> dict[str, float]:
    """After costs. The Sharpe ratio is annual, with no interest, and its 95% interval comes from resampling days."""
    net = _net(gross, turnover, settings.cost_bps)
    wealth = np.cumprod(np.r_[1.0, (1 + net).clip(min=0)])
    low = high = np.nan
    if len(net) >= LEAST_DAYS and net.std() > 0:
        low, high = np.nanquantile(_sharpe(net[_resampled_days(len(net), settings)]), [0.025, 0.975])
    return {
        "return": float(wealth[-1] - 1),
        "sharpe": float(_sharpe(net)),
        "sharpe_low": float(low),
        "sharpe_high": float(high),
        "drawdown": float((1 - wealth / np.maximum.accumulate(wealth)).max()),
        "turnover": float(turnover.mean()),
        "break_even_bps": float(gross.sum() / turnover.sum() / _BASIS_POINT) if turnover.any() else np.nan,
    }


def _tradable(
    predictions: Mapping[Arm, pd.DataFrame], days: pd.DataFrame
) -> tuple[pd.DataFrame, dict[Arm, pd.DataFrame]]:
    """The returns that can be earned, and the forecasts that can be acted on, as [days, tickers]."""
    traded = days.pivot(index="date", columns="ticker", values="y_traded")
    wide = {
        arm: rows[rows["horizon"] == 1].pivot(index="date", columns="ticker", values="y_pred")
        for arm, rows in predictions.items()
    }
    # A stock that does not trade on the next day cannot be entered.
    return traded, {arm: forecasts.where(traded.reindex_like(forecasts).notna()) for arm, forecasts in wide.items()}


def _everything(forecasts: Mapping[Arm, pd.DataFrame]) -> pd.DataFrame:
    return _shares(next(iter(forecasts.values())).notna())


def _net(gross: np.ndarray, turnover: np.ndarray, cost_bps: float) -> np.ndarray:
    return gross - cost_bps * _BASIS_POINT * turnover


@lru_cache(maxsize=1)
def _resampled_days(days: int, settings: Evaluate) -> np.ndarray:
    bootstrap = CircularBlockBootstrap(block_days(days), np.arange(days), seed=settings.seed)
    return np.array([bootstrap.update_indices() for _ in range(settings.resamples)])


def _shares(sizes: pd.DataFrame) -> pd.DataFrame:
    """Scaled so that each day's positions add up to the capital; with none, it stays in cash."""
    sizes = sizes.astype(float)
    return sizes.div(sizes.abs().sum(axis=1), axis=0).fillna(0.0)


def _sharpe(returns: np.ndarray) -> np.ndarray:
    spread = returns.std(axis=-1)
    return np.sqrt(_YEAR) * returns.mean(axis=-1) / np.where(spread > 0, spread, np.nan)
