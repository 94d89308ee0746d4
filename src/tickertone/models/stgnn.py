"""The first paper's spatial-temporal graph model. `core/stgnn_network.py` has its layers."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from tickertone.features.targets import HORIZONS
from tickertone.features.windows import Examples, Windows
from tickertone.graphs.edges import EDGE_TYPES
from tickertone.models.core.arrays import ArrayModel
from tickertone.params import Section, Sizes

PAPER_SIZES = {"lookback": 30, "epochs": 100, "patience": 10}
PAPER_SETTINGS = {"hidden": 32, "batch_days": 16, "learning_rate": 0.0005}


class StgnnSettings(Section):
    sizes: Literal["dataset", "paper"]
    edges: Literal["correlation", "none", "shuffled"]
    hidden: PositiveInt
    dropout: Annotated[float, Field(ge=0, lt=1)]
    batch_days: PositiveInt
    learning_rate: PositiveFloat
    weight_decay: NonNegativeFloat


class Stgnn(ArrayModel):
    """Its arrays are the network's weights and, under `edge_*`, the graph it was trained on."""

    Settings = StgnnSettings
    seeded = True
    horizons = HORIZONS
    on_graph = True

    def __init__(self, settings: StgnnSettings, sizes: Sizes) -> None:
        if settings.sizes == "paper":
            settings, sizes = settings.model_copy(update=PAPER_SETTINGS), sizes.model_copy(update=PAPER_SIZES)
        super().__init__(settings, sizes)

    def fit(self, train: Examples, validation: Examples, seed: int) -> pd.DataFrame:
        import torch

        from tickertone.models.core import torch_loop

        torch.manual_seed(seed)
        self.arrays = self._choose_edges(train.windows, seed)
        network = self._network(train.windows)
        optimizer = torch.optim.AdamW(
            network.parameters(), self.settings.learning_rate, weight_decay=self.settings.weight_decay, fused=True
        )
        weights, curve = torch_loop.fit(network, optimizer, self._batches, (train, validation), self.sizes, seed)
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
        from tickertone.models.core.torch_loop import GraphBatches

        return GraphBatches(windows, self.arrays, self.settings.batch_days)

    def _run(self, windows: Windows) -> list[np.ndarray]:
        import torch

        from tickertone.models.core import torch_loop

        network = self._network(windows)
        network.load_state_dict({name: torch.tensor(self.arrays[name]) for name in network.state_dict()})
        return torch_loop.run(network, self._batches(windows))


MODEL = Stgnn
