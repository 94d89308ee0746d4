"""Always the direction that was more common on the training days."""

import numpy as np
import pandas as pd

from tickertone.features.windows import Examples, Windows
from tickertone.models.core.arrays import ArrayModel
from tickertone.models.core.interface import mean_squared_error


class Majority(ArrayModel):
    """p_up is the training share of rises, and the expected return (2 * p_up - 1) times the mean size of a move."""

    shrunk = False

    def fit(self, train: Examples, validation: Examples, seed: int) -> pd.DataFrame:
        self.arrays = {"rises": np.array((train.y > 0).mean()), "move": np.array(np.abs(train.y).mean())}
        return pd.DataFrame({"validation_loss": [mean_squared_error(self.predict(validation.windows), validation)]})

    def predict(self, windows: Windows) -> np.ndarray:
        return np.full(len(windows), (2 * self.arrays["rises"] - 1) * self.arrays["move"])

    def outputs(self, windows: Windows) -> tuple[np.ndarray, np.ndarray]:
        return self.predict(windows), np.full(len(windows), self.arrays["rises"])


MODEL = Majority
