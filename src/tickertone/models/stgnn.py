"""The first paper's spatial-temporal graph model. `core/stgnn_network.py` has its layers."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from tickertone.features.targets import HORIZONS
from tickertone.features.windows import Examples, Windows
from tickertone.graphs.edges import EDGE_TYPES
from tickertone.models.core.arrays import NetworkModel
from tickertone.params import Section


class StgnnSettings(Section):
    sizes: Literal["dataset", "paper"]
    edges: Literal["correlation", "none", "shuffled"]
    hidden: PositiveInt
    dropout: Annotated[float, Field(ge=0, lt=1)]
    batch_days: PositiveInt
    learning_rate: PositiveFloat
    weight_decay: NonNegativeFloat


class Stgnn(NetworkModel):
    """Its arrays are the network's weights and, under `edge_*`, the graph it was trained on."""

    Settings = StgnnSettings
    paper_sizes: ClassVar = {"lookback": 30, "epochs": 100, "patience": 10}
    paper_settings: ClassVar = {"hidden": 32, "batch_days": 16, "learning_rate": 0.0005}
    horizons = HORIZONS
    on_graph = True

    def fit(self, train: Examples, validation: Examples, seed: int) -> pd.DataFrame:
        import torch

        from tickertone.models.core import torch_loop
        from tickertone.models.core.stgnn_network import horizon_loss

        torch.manual_seed(seed)
        self.arrays = self._choose_edges(train.windows, seed)
        network = self._network(train.windows)
        optimizer = torch.optim.AdamW(
            network.parameters(), self.settings.learning_rate, weight_decay=self.settings.weight_decay, fused=True
        )
        y, y_validation = (torch_loop.tensor(part.y).float() for part in (train, validation))
        objective = torch_loop.Objective(
            horizon_loss,
            y,
            lambda outputs: {"validation_loss": horizon_loss(torch_loop.tensor(outputs), y_validation).item()},
        )
        batches = [self._batches(part.windows) for part in (train, validation)]
        weights, curve = torch_loop.fit(network, optimizer, objective, batches, self.sizes, seed)
        self.arrays |= weights
        return curve

    def predict(self, windows: Windows) -> np.ndarray:
        return self._run(windows)[0]

    def explain(self, windows: Windows) -> dict[str, dict[str, float]]:
        return {"attention": dict(zip(EDGE_TYPES, self._run(windows)[1].mean(axis=0).tolist(), strict=True))}

    def _choose_edges(self, windows: Windows, seed: int) -> dict[str, np.ndarray]:
        assert windows.edges is not None and windows.cells is not None
        edges: Mapping[str, np.ndarray] = windows.edges
        if self.settings.edges == "none":
            return {name: array[..., :0] for name, array in edges.items()}
        if self.settings.edges == "shuffled":  # the same graph, with the stocks dealt to other nodes
            nodes = np.random.default_rng(seed).permutation(windows.cells[:, 1].max() + 1)
            return {**edges, "edge_index": nodes[edges["edge_index"]]}
        return dict(edges)

    def _network(self, windows: Windows) -> Any:
        from tickertone.models.core.stgnn_network import StgnnNetwork
        from tickertone.models.core.torch_loop import DEVICE

        sizes = len(windows.columns), self.settings.hidden, self.settings.dropout, len(EDGE_TYPES), self.horizons
        return StgnnNetwork(*sizes).to(DEVICE)

    def _batches(self, windows: Windows) -> Any:
        from tickertone.models.core.stock_batches import StockBatches

        return StockBatches(windows, self.arrays, self.settings.batch_days)

    def _run(self, windows: Windows) -> list[np.ndarray]:
        from tickertone.models.core import torch_loop

        return torch_loop.run(torch_loop.with_weights(self._network(windows), self.arrays), self._batches(windows))


MODEL = Stgnn
