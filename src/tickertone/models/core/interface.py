"""What every model provides."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd

from tickertone.features.forms import FORMS
from tickertone.features.windows import Examples, Windows
from tickertone.params import Section, Sizes


class CommonSettings(Section):
    pooled: bool  # false: one model per ticker
    form: Literal["returns", "levels"]


class Model(ABC):
    """Maps a window to the next target, in the units of its form.

    Each fold and group of tickers gets a shallow copy of the untrained model, which is fitted again for every seed and
    must keep nothing that it learnt from the seed before.
    """

    Settings: ClassVar[type[Section]] = Section
    seeded: ClassVar[bool] = False  # whether the seed changes the fit
    horizons: ClassVar[int] = 1  # above 1, targets and forecasts are [samples, horizons]; a missing target is NaN
    shrunk: ClassVar[bool] = True  # whether its forecasts are drawn towards no change; the baselines' are not
    thread_safe: ClassVar[bool] = False  # whether copies may train at once in one process
    uses_gpu: ClassVar[bool] = False
    on_graph: ClassVar[bool] = False  # whether it reads the `graph` stage's nodes and edges
    reads_texts: ClassVar[bool] = False  # whether it reads the tweet graph, in place of the daily sentiment

    def __init__(self, settings: Any, sizes: Sizes) -> None:
        self.settings, self.sizes = settings, sizes
        self.pooled: bool = getattr(settings, "pooled", True)
        self.form: str = getattr(settings, "form", "returns")

    @property
    def price_inputs(self) -> tuple[str, ...]:
        """The feature columns it reads, besides those made from text."""
        return FORMS[self.form].price_inputs

    @abstractmethod
    def fit(self, train: Examples, validation: Examples, seed: int) -> pd.DataFrame:
        """Learn from `train`, make any choice on `validation`, and return the loss curve."""

    def fit_seeds(self, train: Examples, validation: Examples, seeds: Sequence[int]) -> Iterator[pd.DataFrame]:
        """Each seed's curve in turn, given while the model holds that seed's fit. A model may train them at once."""
        for seed in seeds:
            yield self.fit(train, validation, seed)

    @abstractmethod
    def predict(self, windows: Windows) -> np.ndarray: ...

    def outputs(self, windows: Windows) -> tuple[np.ndarray, np.ndarray | None]:
        """The forecasts, and a classifier's chances of a rise. With None, those follow from the past errors."""
        return self.predict(windows), None

    def explain(self, windows: Windows) -> dict[str, dict[str, float]]:
        """Any figures that say how the model came to these forecasts, by kind and name."""
        return {}

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write what `fit` learnt, in a format that runs no code when loaded."""

    @abstractmethod
    def load(self, folder: Path) -> None: ...


def mean_squared_error(predicted: np.ndarray, examples: Examples) -> float:
    return float(np.mean((predicted - examples.y) ** 2))
