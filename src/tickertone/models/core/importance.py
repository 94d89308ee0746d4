"""Which groups of inputs a model relies on."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tickertone.graphs.nodes import feature_group
from tickertone.models.core.fits import Fit


def permutation_importance(fit: Fit, test: pd.DataFrame, seed: int) -> dict[str, float]:
    """For each group, the share by which the one-day squared error grows when it is shuffled among the test rows."""
    windows, rng = fit.windows(test), np.random.default_rng(seed)

    def loss(values: np.ndarray) -> float:
        rows = fit.forecast(test, replace(windows, values=values)).query("horizon == 1")
        return float(((rows["y_pred"] - rows["y"]) ** 2).mean())

    intact, groups = loss(windows.values), np.array([feature_group(column) for column in windows.columns])
    importance = {}
    for group in dict.fromkeys(groups.tolist()):
        shuffled, chosen = windows.values.copy(), groups == group
        shuffled[np.ix_(windows.ends, chosen)] = windows.values[np.ix_(rng.permutation(windows.ends), chosen)]
        importance[group] = loss(shuffled) / intact - 1 if intact else np.nan
    return importance
