"""Accuracy and the Matthews correlation coefficient (MCC), with their spread over seeds and over days."""

from typing import Any

import numpy as np
import pandas as pd
from arch.bootstrap import CircularBlockBootstrap

from tickertone.evaluation.verdict import block_days
from tickertone.params import Evaluate

_FIGURES = ("accuracy", "mcc")


def validation_scores(chances: pd.DataFrame, outcomes: pd.DataFrame) -> dict[str, float]:
    """Of the seeds' mean. Both tables are indexed by ticker and date, and `outcomes` names the samples."""
    return dict(zip(_FIGURES, _figures(_daily_counts(chances.mean(axis=1), outcomes)).tolist(), strict=True))


def final_scores(chances: pd.DataFrame, outcomes: pd.DataFrame, settings: Evaluate) -> dict[str, Any]:
    """For each figure: its `value` for the seeds' mean, a 95% interval from resampling days, and each seed's own."""
    counts = _daily_counts(chances.mean(axis=1), outcomes)
    bootstrap = CircularBlockBootstrap(block_days(len(counts)), counts, seed=settings.seed)
    low, high = np.quantile(bootstrap.apply(_figures, settings.resamples), [0.025, 0.975], axis=0)
    by_seed = pd.DataFrame([_figures(_daily_counts(chances[seed], outcomes)) for seed in chances], columns=_FIGURES)
    return {
        name: {
            "value": float(_figures(counts)[place]),
            "low": float(low[place]),
            "high": float(high[place]),
            "seeds": by_seed[name].tolist(),
            "seed_spread": float(by_seed[name].std()),
        }
        for place, name in enumerate(_FIGURES)
    }


def describe_samples(outcomes: pd.DataFrame) -> dict[str, float]:
    rises = float((outcomes["y"] > 0).mean())
    days = outcomes.index.unique("date")
    return {"samples": len(outcomes), "days": len(days), "share_up": rises, "majority_rate": max(rises, 1 - rises)}


def _daily_counts(chance: pd.Series, outcomes: pd.DataFrame) -> np.ndarray:
    """[days, 4]: falls called right and wrong, then rises called wrong and right."""
    cell = 2 * (outcomes["y"] > 0) + (chance.loc[outcomes.index] > 0.5)
    return (
        pd.crosstab(outcomes.index.get_level_values("date"), cell.to_numpy())
        .reindex(columns=range(4), fill_value=0)
        .to_numpy(float)
    )


def _figures(counts: np.ndarray) -> np.ndarray:
    matrix = counts.sum(axis=0).reshape(2, 2)
    margins = np.sqrt(matrix.sum(axis=0).prod() * matrix.sum(axis=1).prod())
    agreement = matrix[0, 0] * matrix[1, 1] - matrix[0, 1] * matrix[1, 0]
    return np.array([matrix.trace() / matrix.sum(), agreement / margins if margins else 0.0])
