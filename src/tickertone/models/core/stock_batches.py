"""The stock graph in batches. Each is all the stocks on a run of days, with no day later than its last sample's."""

from collections.abc import Mapping

import numpy as np

from tickertone.features.windows import Windows
from tickertone.graphs.edges import EDGE_TYPES
from tickertone.graphs.nodes import to_panel
from tickertone.models.core.torch_loop import tensor


class StockBatches:
    def __init__(self, windows: Windows, edges: Mapping[str, np.ndarray], batch_days: int) -> None:
        assert windows.cells is not None
        nodes = max(windows.cells[:, 1].max(), edges["edge_index"].max(initial=0)) + 1
        self._x, self._mask = (tensor(array) for array in to_panel(windows.values, windows.cells, nodes))
        self._days = windows.cells[windows.ends[:, None] + np.arange(1 - windows.lookback, 1), 0]
        self._nodes, self._batch_days = windows.cells[windows.ends, 1], batch_days
        of_type = (edges["edge_type"] == kind for kind in range(len(EDGE_TYPES)))
        self._edges = [(tensor(edges["edge_index"][:, own]), tensor(edges["edge_weight"][own])) for own in of_type]

    def plan(self, rng: np.random.Generator | None = None) -> list[np.ndarray]:
        day = self._days[:, -1] - self._days[:, -1].min()
        run = (day + (rng.integers(self._batch_days) if rng else 0)) // self._batch_days
        return [
            np.flatnonzero(run == number) for number in (rng.permutation(np.unique(run)) if rng else np.unique(run))
        ]

    def arguments(self, samples: np.ndarray) -> tuple:
        needed, days = np.unique(self._days[samples], return_inverse=True)
        places = tensor(days.reshape(len(samples), -1)), tensor(self._nodes[samples])
        return self._x[needed], self._mask[needed], self._edges, *places
