"""The second paper's tweet knowledge graph model. `core/tweet_network.py` has its layers."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from tickertone.features.candles import SEVEN_INPUTS
from tickertone.features.windows import Examples, Windows
from tickertone.models.core.classifier import ClassifierSettings, TextClassifier
from tickertone.models.core.losses import assess_classification
from tickertone.models.core.stopping import Weights
from tickertone.models.core.text_space import dimensions

_ALL_DAYS = 10**9


class TweetGnnSettings(ClassifierSettings):
    hidden: PositiveInt


class TweetGnn(TextClassifier):
    Settings = TweetGnnSettings
    paper_sizes: ClassVar = {"batch": _ALL_DAYS, "epochs": 400, "patience": 200}
    paper_settings: ClassVar = {"components": None, "dropout": 0.5, "learning_rate": 0.0003}

    @property
    def price_inputs(self) -> tuple[str, ...]:
        return SEVEN_INPUTS

    def fit_labels(
        self, train: Examples, validation: Examples, seeds: Sequence[int]
    ) -> Iterator[tuple[Weights, pd.DataFrame]]:
        import torch

        from tickertone.models.core import torch_loop
        from tickertone.models.core.tweet_batches import TweetBatches

        batches = [
            TweetBatches(part.windows, self.arrays, self.sizes.batch, torch.float32) for part in (train, validation)
        ]
        objective = torch_loop.Objective(
            torch.nn.functional.nll_loss,
            torch_loop.tensor(train.y).long(),
            lambda outputs: assess_classification(validation.y, np.exp(outputs[:, 1])),
        )
        for seed in seeds:
            torch.manual_seed(seed)
            network = self._network(train.windows)
            optimizer = torch.optim.Adam(network.parameters(), self.settings.learning_rate, fused=True)
            yield torch_loop.fit(network, optimizer, objective, batches, self.sizes, seed)

    def label_probability(self, windows: Windows) -> np.ndarray:
        """Computed in double precision and then rounded, so that it does not depend on the size of its batch."""
        import torch

        from tickertone.models.core import torch_loop
        from tickertone.models.core.tweet_batches import TweetBatches

        network = torch_loop.with_weights(self._network(windows), self.arrays).double()
        (outputs,) = torch_loop.run(network, TweetBatches(windows, self.arrays, _ALL_DAYS, torch.float64))
        return np.exp(outputs[:, 1]).astype(np.float32).astype(np.float64)

    def _network(self, windows: Windows) -> Any:
        from tickertone.models.core.torch_loop import DEVICE
        from tickertone.models.core.tweet_network import TweetNetwork

        sizes = dimensions(self.arrays), len(windows.columns), self.settings.hidden
        return TweetNetwork(*sizes, self.settings.dropout).to(DEVICE)


MODEL = TweetGnn
