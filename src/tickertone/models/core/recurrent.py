"""The first paper's recurrent stack, which `lstm` and `gru` fill with their own cell."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

import numpy as np
import pandas as pd
from pydantic import Field, PositiveFloat, PositiveInt

from tickertone.features.windows import Examples, Windows
from tickertone.models.core import losses
from tickertone.models.core.arrays import NetworkModel
from tickertone.models.core.interface import CommonSettings

if TYPE_CHECKING:
    from tickertone.models.core.keras_loop import KerasLoop


class RecurrentSettings(CommonSettings):
    sizes: Literal["dataset", "paper"]
    units: Annotated[list[PositiveInt], Field(min_length=1)]
    dense: PositiveInt
    dropout: Annotated[float, Field(ge=0, lt=1)]
    learning_rate: PositiveFloat


class Recurrent(NetworkModel):
    """[batch, lookback, inputs] -> (cell -> dropout) for each of `units` -> dense ReLU -> one linear output.

    The output layer starts at zero, so that training begins from "no change" and not from noise.
    """

    Settings = RecurrentSettings
    paper_sizes: ClassVar = {"lookback": 60, "batch": 32, "epochs": 150, "patience": 10}
    thread_safe = True
    cell: ClassVar[str]  # a class in keras.layers

    def build(self, inputs: int) -> Any:
        from tickertone.models.core.keras_loop import keras

        layers = [keras.Input((self.sizes.lookback, inputs))]
        for depth, units in enumerate(self.settings.units, start=1):
            layers.append(getattr(keras.layers, self.cell)(units, return_sequences=depth < len(self.settings.units)))
            layers.append(keras.layers.Dropout(self.settings.dropout))
        layers.append(keras.layers.Dense(self.settings.dense, activation="relu"))
        return keras.Sequential([*layers, keras.layers.Dense(1, kernel_initializer="zeros")])

    def fit_seeds(self, train: Examples, validation: Examples, seeds: Sequence[int]) -> Iterator[pd.DataFrame]:
        for weights, curve in self._loop(train.windows).fit(train, validation, seeds, losses.assess_regression):
            self.arrays = weights
            yield curve

    def predict(self, windows: Windows) -> np.ndarray:
        return self._loop(windows).predict(self.arrays, windows)

    def _loop(self, windows: Windows) -> "KerasLoop":
        from tickertone.models.core.keras_loop import loop_for

        return loop_for(self, len(windows.columns), losses.squared_error)
