"""Early stopping, for the training loops of both frameworks."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from tickertone.params import Sizes
from tickertone.workers import stop_if_abandoned

Weights = dict[str, np.ndarray]


def train_until_no_better(
    one_epoch: Callable[[], tuple[Weights, dict[str, float]]], sizes: Sizes
) -> tuple[Weights, pd.DataFrame]:
    """The weights with the lowest validation loss, and the curve. An epoch gives its weights and its figures."""
    curve, best_epoch, best_loss, best_weights = [], 0, np.inf, {}
    for epoch in range(1, sizes.epochs + 1):
        stop_if_abandoned()
        weights, figures = one_epoch()
        curve.append({"epoch": epoch, **figures})
        if epoch == 1 or figures["validation_loss"] < best_loss:
            best_epoch, best_loss, best_weights = epoch, figures["validation_loss"], weights
        if epoch - best_epoch >= sizes.patience:
            break
    return best_weights, pd.DataFrame(curve)
