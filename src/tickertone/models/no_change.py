"""The forecast to beat: the price stays where it is."""

import numpy as np
import pandas as pd

from tickertone.features.windows import Examples, Windows
from tickertone.models.core.arrays import ArrayModel
from tickertone.models.core.interface import mean_squared_error


class NoChange(ArrayModel):
    shrunk = False

    def fit(self, train: Examples, validation: Examples, seed: int) -> pd.DataFrame:
        self.arrays = {}
        return pd.DataFrame({"validation_loss": [mean_squared_error(self.predict(validation.windows), validation)]})

    def predict(self, windows: Windows) -> np.ndarray:
        return np.zeros(len(windows))


MODEL = NoChange
