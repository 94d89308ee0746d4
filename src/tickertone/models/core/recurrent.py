"""The first paper's recurrent stack, which `lstm` and `gru` fill with their own cell."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

import numpy as np
import pandas as pd
from pydantic import Field, PositiveFloat, PositiveInt

from tickertone.features.windows import Examples, Windows
from tickertone.models.core.arrays import ArrayModel
from tickertone.models.core.interface import CommonSettings
from tickertone.params import Sizes

if TYPE_CHECKING:
    from tickertone.models.core.keras_loop import KerasLoop

PAPER_SIZES = {"lookback": 60, "batch": 32, "epochs": 150, "patience": 10}


class RecurrentSettings(CommonSettings):
    sizes: Literal["dataset", "paper"]
    units: Annotated[list[PositiveInt], Field(min_length=1)]
    dense: PositiveInt
    dropout: Annotated[float, Field(ge=0, lt=1)]
    learning_rate: PositiveFloat


class Recurrent(ArrayModel):
    """[batch, lookback, inputs] -> (cell -> dropout) for each of `units` -> dense ReLU -> one linear output.

    The output layer starts at zero, so that training begins from "no change" and not from noise.
    """

    Settings = RecurrentSettings
    seeded = True
    cell: ClassVar[str]  # a class in keras.layers

    def __init__(self, settings: RecurrentSettings, sizes: Sizes) -> None:
        super().__init__(settings, sizes.model_copy(update=PAPER_SIZES) if settings.sizes == "paper" else sizes)
        self._loops: dict[int, KerasLoop] = {}

    def build(self, inputs: int) -> Any:
        from tickertone.models.core.keras_loop import keras

        layers = [keras.Input((self.sizes.lookback, inputs))]
        for depth, units in enumerate(self.settings.units, start=1):
            layers.append(getattr(keras.layers, self.cell)(units, return_sequences=depth < len(self.settings.units)))
            layers.append(keras.layers.Dropout(self.settings.dropout))
        layers.append(keras.layers.Dense(self.settings.dense, activation="relu"))
        return keras.Sequential([*layers, keras.layers.Dense(1, kernel_initializer="zeros")])

    def fit(self, train: Examples, validation: Examples, seed: int) -> pd.DataFrame:
        return next(self.fit_seeds(train, validation, [seed]))

    def fit_seeds(self, train: Examples, validation: Examples, seeds: Sequence[int]) -> Iterator[pd.DataFrame]:
        for weights, curve in self._loop(train.windows).fit(train, validation, seeds):
            self.arrays = weights
            yield curve

    def predict(self, windows: Windows) -> np.ndarray:
        return self._loop(windows).predict(self.arrays, windows)

    def _loop(self, windows: Windows) -> "KerasLoop":
        from tickertone.models.core.keras_loop import KerasLoop

        inputs = len(windows.columns)
        if inputs not in self._loops:
            self._loops[inputs] = KerasLoop(partial(self.build, inputs), self.settings.learning_rate, self.sizes)
        return self._loops[inputs]
