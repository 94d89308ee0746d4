"""What the tweet models share: they read embeddings, and learn a label where the others learn a return."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
import pandas as pd
from pydantic import Field, PositiveFloat, PositiveInt

from tickertone.errors import InputError
from tickertone.features.windows import Examples, Windows
from tickertone.models.core.arrays import NetworkModel
from tickertone.models.core.stopping import Weights
from tickertone.models.core.text_space import fit_space
from tickertone.params import Section


class ClassifierSettings(Section):
    pooled: bool
    sizes: Literal["dataset", "paper"]
    threshold: Annotated[float, Field(gt=-0.5, lt=0.5)]  # a log return above it has the label 1
    components: PositiveInt | None
    dropout: Annotated[float, Field(ge=0, lt=1)]
    learning_rate: PositiveFloat


class TextClassifier(NetworkModel):
    """With p the probability of the label 1, a forecast is (1 - p) m[0] + p m[1], where m holds each label's mean
    target on the training days. The chance of a rise follows likewise, and is p itself at a threshold of 0.
    """

    reads_texts: ClassVar[bool] = True

    @abstractmethod
    def fit_labels(
        self, train: Examples, validation: Examples, seeds: Sequence[int]
    ) -> Iterator[tuple[Weights, pd.DataFrame]]:
        """Each seed's weights and curve. `y` is the label, and `self.arrays` already holds the text space."""

    @abstractmethod
    def label_probability(self, windows: Windows) -> np.ndarray: ...

    def fit_seeds(self, train: Examples, validation: Examples, seeds: Sequence[int]) -> Iterator[pd.DataFrame]:
        labelled = [Examples(part.windows, self._labels(part)) for part in (train, validation)]
        classes = [labelled[0].y == label for label in (0, 1)]
        if not all(rows.any() for rows in classes):
            raise InputError(
                f"With a threshold of {self.settings.threshold:g}, all {len(train.y):,} training days have one label. "
                "The threshold is a log return (0.008 is 0.8%): move it nearer to 0, or train on more days."
            )
        self.arrays = shared = fit_space(train.windows, self.settings.components) | {
            "mean_target": np.array([train.y[rows].mean() for rows in classes]),
            "share_of_rises": np.array([(train.y[rows] > 0).mean() for rows in classes]),
        }
        for weights, curve in self.fit_labels(labelled[0], labelled[1], seeds):
            self.arrays = shared | weights
            yield curve

    def predict(self, windows: Windows) -> np.ndarray:
        return self.outputs(windows)[0]

    def outputs(self, windows: Windows) -> tuple[np.ndarray, Any]:
        probability = self.label_probability(windows)
        target, rise = (np.interp(probability, [0, 1], self.arrays[name]) for name in ("mean_target", "share_of_rises"))
        return target, rise

    def _labels(self, examples: Examples) -> np.ndarray:
        assert examples.returns is not None
        return (examples.returns > self.settings.threshold).astype(np.float64)
