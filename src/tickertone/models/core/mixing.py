"""The third paper's recurrent stacks, which `mix_lstm`, `mix_gru` and `mix_bigru` choose among."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from tickertone.features.candles import OPEN_HIGH_LOW_CLOSE
from tickertone.features.windows import Examples, Windows
from tickertone.models.core import losses
from tickertone.models.core.classifier import ClassifierSettings, TextClassifier
from tickertone.models.core.stopping import Weights
from tickertone.models.core.text_space import daily_means

if TYPE_CHECKING:
    from tickertone.models.core.keras_loop import KerasLoop


class MixingSettings(ClassifierSettings):
    window: PositiveInt  # days; at most the dataset's lookback
    lstm_units: PositiveInt
    gru_units: list[PositiveInt]
    dense: PositiveInt


class Mixing(TextClassifier):
    """[batch, window, prices + mean embedding] -> LSTM -> a GRU for each of `gru_units` -> dense ReLU -> softmax.

    Dropout follows each recurrent layer. A bidirectional one runs back through the window, which ends before the
    target. The output layer starts at zero, so that training begins from even odds.
    """

    Settings = MixingSettings
    paper_sizes: ClassVar = {"batch": 16, "epochs": 20, "patience": 20}
    paper_settings: ClassVar = {"components": None, "learning_rate": 0.001}
    thread_safe = True
    bidirectional: ClassVar[bool] = False

    @property
    def price_inputs(self) -> tuple[str, ...]:
        return OPEN_HIGH_LOW_CLOSE

    def build(self, inputs: int) -> Any:
        from tickertone.models.core.keras_loop import keras

        settings, layers = self.settings, [keras.Input((self._window, inputs))]
        for depth, units in enumerate([settings.lstm_units, *settings.gru_units]):
            cell = keras.layers.GRU if depth else keras.layers.LSTM
            layer = cell(units, return_sequences=depth < len(settings.gru_units))
            layers.append(keras.layers.Bidirectional(layer) if depth and self.bidirectional else layer)
            layers.append(keras.layers.Dropout(settings.dropout))
        layers.append(keras.layers.Dense(settings.dense, activation="relu"))
        return keras.Sequential([*layers, keras.layers.Dense(2, activation="softmax", kernel_initializer="zeros")])

    def fit_labels(
        self, train: Examples, validation: Examples, seeds: Sequence[int]
    ) -> Iterator[tuple[Weights, pd.DataFrame]]:
        train, validation = (replace(part, windows=self._with_texts(part.windows)) for part in (train, validation))
        yield from self._loop(train.windows).fit(train, validation, seeds, losses.assess_classification)

    def label_probability(self, windows: Windows) -> np.ndarray:
        windows = self._with_texts(windows)
        return self._loop(windows).predict(self.arrays, windows)

    @property
    def _window(self) -> int:
        return min(self.settings.window, self.sizes.lookback)

    def _loop(self, windows: Windows) -> "KerasLoop":
        from tickertone.models.core.keras_loop import loop_for

        return loop_for(self, len(windows.columns), losses.cross_entropy)

    def _with_texts(self, windows: Windows) -> Windows:
        """The windows' last days, each with its mean embedding after its prices. The control has none."""
        windows = replace(windows, lookback=self._window)
        if not len(windows.tweet_graph.embeddings):
            return windows
        days = np.unique(windows.ends[:, None] - np.arange(windows.lookback))
        means = daily_means(days, windows, self.arrays)
        columns = (*windows.columns, *(f"embedding_{axis}" for axis in range(means.shape[1])))
        return Windows(
            columns, np.hstack([windows.values[days], means]), days.searchsorted(windows.ends), windows.lookback
        )
