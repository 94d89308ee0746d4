"""Gradient-boosted trees on each window's last day and the mean of its earlier days."""

from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field, PositiveFloat, PositiveInt
from sklearn.ensemble import HistGradientBoostingRegressor

from tickertone.features.windows import Examples, Windows
from tickertone.models.core.interface import CommonSettings, Model

_PATIENCE = 30  # trees
# The one type in a saved model that skops does not already trust. It holds arrays only.
_TRUSTED = ["sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor"]


class BoostedSettings(CommonSettings):
    trees: PositiveInt  # at most; validation chooses how many
    depth: PositiveInt
    learning_rate: PositiveFloat
    leaf_share: Annotated[float, Field(gt=0, lt=0.5)]  # of the training rows, in the smallest leaf


class Boosted(Model):
    Settings = BoostedSettings
    seeded = True

    def fit(self, train: Examples, validation: Examples, seed: int) -> pd.DataFrame:
        x = train.windows.summary()
        self._trees = HistGradientBoostingRegressor(
            max_iter=self.settings.trees,
            max_depth=self.settings.depth,
            learning_rate=self.settings.learning_rate,
            min_samples_leaf=max(5, round(self.settings.leaf_share * len(x))),
            max_features=0.5,
            early_stopping=True,
            n_iter_no_change=_PATIENCE,
            random_state=seed,
        ).fit(x, train.y, X_val=validation.windows.summary(), y_val=validation.y)
        scores = {"train_loss": self._trees.train_score_, "validation_loss": self._trees.validation_score_}
        curve = -2 * pd.DataFrame(scores).rename_axis("trees")[1:]  # a score is minus half the squared error
        # Early stopping keeps the trees that came after the best one, so grow the same forest again without them.
        self._trees.set_params(max_iter=int(curve["validation_loss"].idxmin()), early_stopping=False).fit(x, train.y)
        return curve.reset_index()

    def predict(self, windows: Windows) -> np.ndarray:
        return self._trees.predict(windows.summary())

    def save(self, folder: Path) -> None:
        import skops.io

        skops.io.dump(self._trees, folder / "model.skops")

    def load(self, folder: Path) -> None:
        import skops.io

        self._trees = skops.io.load(folder / "model.skops", trusted=_TRUSTED)


MODEL = Boosted
