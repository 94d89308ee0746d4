"""The paired test of a candidate's forecasts against a control's."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from arch.bootstrap import CircularBlockBootstrap
from scipy import stats

from tickertone.models.core.fits import SEED
from tickertone.params import Evaluate

LEAST_DAYS = 60
ALPHA, _POWER = 0.05, 0.8

Loss = Literal["squared_error", "brier"]


@dataclass(frozen=True)
class Gain:
    """The share of the control's loss that the candidate removes, and how sure that figure is."""

    gain: float
    standard_error: float  # NaN under LEAST_DAYS
    degrees_of_freedom: float
    seed_spread: float  # standard deviation of the gain from seed to seed
    days: int
    rows: int
    difference: float  # the mean square of the difference between the two forecasts, as a share of the control's loss

    @property
    def p_value(self) -> float:
        """Two-sided, for a true gain of 0."""
        if self.standard_error == 0:
            return float(self.gain == 0)
        return float(2 * stats.t.sf(abs(self.gain) / self.standard_error, self.degrees_of_freedom))

    def margin(self, quantile: float) -> float:
        return float(stats.t.ppf(quantile, self.degrees_of_freedom) * self.standard_error)

    def detectable(self, alpha: float) -> float:
        """The true gain g that a test at level `alpha` finds with 80% power.

        The variance of a gain grows with `difference`, so the standard error of two near-equal forecasts says too
        little. A forecast that gained g would differ by g, plus what the present one wastes; so g solves
        g^2 = (g + waste) * reach^2 / difference, where reach is the present margin for that level and power.
        """
        if not self.difference > 0:
            return np.nan
        unit = (self.margin(1 - alpha / 2) + self.margin(_POWER)) ** 2 / self.difference
        waste = max(0.0, self.difference - self.gain)
        return float(unit / 2 + np.sqrt(unit**2 / 4 + unit * waste))


def measure_gain(candidate: pd.DataFrame, control: pd.DataFrame, loss: Loss, settings: Evaluate) -> Gain:
    """Both tables hold the same rows in the same order.

    Stocks move together, so the unit is the day. The standard error comes from a circular block bootstrap (Politis and
    Romano, 1992) of the daily mean losses, in blocks of the cube root of their number; each block is one degree of
    freedom.
    """
    column = "y_pred" if loss == "squared_error" else "p_up"
    losses = np.column_stack([_daily_loss(table, column) for table in (candidate, control)])
    days = len(losses)
    gain, block = _gain(losses), block_days(days)
    standard_error = np.nan
    if days >= LEAST_DAYS and np.isfinite(gain):
        # Linearised: each day's part in the error of the ratio, so that no resample can divide by zero.
        influence = (losses[:, 1] * (1 - gain) - losses[:, 0]) / losses[:, 1].mean()
        bootstrap = CircularBlockBootstrap(block, influence, seed=settings.seed)
        standard_error = float(bootstrap.apply(np.mean, settings.resamples).std() * np.sqrt(days / (days - block)))

    seeds = [name for name in candidate if name.startswith(SEED)] if column == "y_pred" else []
    by_seed = [
        _gain(
            np.column_stack([_daily_loss(candidate, seed), _daily_loss(control, seed if seed in control else column)])
        )
        for seed in seeds
    ]
    seed_spread = float(np.std(by_seed, ddof=1)) if len(by_seed) > 1 else 0.0
    apart = ((candidate[column] - control[column].to_numpy()) ** 2).groupby(candidate["date"]).mean().mean()
    difference = float(apart / losses[:, 1].mean()) if np.isfinite(gain) else np.nan
    return Gain(gain, standard_error, days / block - 1, seed_spread, days, len(candidate), difference)


def block_days(days: int) -> int:
    return max(1, round(days ** (1 / 3)))


def verdicts(gains: Mapping[str, Gain]) -> dict[str, dict[str, Any]]:
    """A verdict on each of a family of tests, corrected for their number (Holm, 1979).

    `low` and `high` bound the 95% interval of one test. `detectable` is the true gain that would be found with 80%
    power, at the strictest step of the correction.
    """
    corrected = _holm({name: gain.p_value for name, gain in gains.items() if np.isfinite(gain.standard_error)})
    return {
        name: {
            "verdict": _verdict(gain, corrected[name]) if name in corrected else None,
            "gain": gain.gain,
            "low": gain.gain - gain.margin(1 - ALPHA / 2),
            "high": gain.gain + gain.margin(1 - ALPHA / 2),
            "p_value": gain.p_value,
            "p_corrected": corrected.get(name, np.nan),
            "detectable": gain.detectable(ALPHA / max(1, len(corrected))),
            "seed_spread": gain.seed_spread,
            "days": gain.days,
            "rows": gain.rows,
        }
        for name, gain in gains.items()
    }


def _holm(p_values: Mapping[str, float]) -> dict[str, float]:
    names = sorted(p_values, key=p_values.__getitem__)
    scaled = [(len(names) - rank) * p_values[name] for rank, name in enumerate(names)]
    return dict(zip(names, np.maximum.accumulate(scaled).clip(max=1).tolist(), strict=True))


def _verdict(gain: Gain, p_corrected: float) -> str:
    if p_corrected < ALPHA and gain.gain > gain.seed_spread:
        return "helps"
    return "hurts" if p_corrected < ALPHA and gain.gain < 0 else "inconclusive"


def _daily_loss(table: pd.DataFrame, column: str) -> pd.Series:
    outcome = table["y_true"] > 0 if column == "p_up" else table["y_true"]
    return ((table[column] - outcome) ** 2).groupby(table["date"]).mean()


def _gain(losses: np.ndarray) -> float:
    candidate, control = losses.mean(axis=0)
    return float(1 - candidate / control) if control > 0 else np.nan
