"""Ridge regression on each window's last day and the mean of its earlier days."""

from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field, PositiveFloat
from sklearn import linear_model

from tickertone.features.windows import Examples, Windows
from tickertone.models.core.arrays import ArrayModel
from tickertone.models.core.interface import CommonSettings, mean_squared_error


class RidgeSettings(CommonSettings):
    penalties: Annotated[list[PositiveFloat], Field(min_length=1)]  # per sample, so they suit any size of dataset


class Ridge(ArrayModel):
    Settings = RidgeSettings

    def fit(self, train: Examples, validation: Examples, seed: int) -> pd.DataFrame:
        x, x_validation = train.windows.summary(), validation.windows.summary()
        fits = [linear_model.Ridge(penalty * len(x)).fit(x, train.y) for penalty in self.settings.penalties]
        curve = pd.DataFrame(
            {
                "penalty": self.settings.penalties,
                "train_loss": [mean_squared_error(fit.predict(x), train) for fit in fits],
                "validation_loss": [mean_squared_error(fit.predict(x_validation), validation) for fit in fits],
            }
        )
        best = fits[curve["validation_loss"].argmin()]
        self.arrays = {"weights": best.coef_, "intercept": best.intercept_}
        return curve

    def predict(self, windows: Windows) -> np.ndarray:
        return (windows.summary() * self.arrays["weights"]).sum(axis=1) + self.arrays["intercept"]


MODEL = Ridge
