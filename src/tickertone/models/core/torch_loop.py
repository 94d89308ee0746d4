"""The training loop of PyTorch models on the stock graph. A batch is all the stocks on a run of days."""

from collections.abc import Callable, Iterator, Mapping

import numpy as np
import pandas as pd
import torch

from tickertone.features.windows import Examples, Windows
from tickertone.graphs.edges import EDGE_TYPES
from tickertone.graphs.nodes import to_panel
from tickertone.models.core.stopping import train_until_no_better
from tickertone.params import Sizes

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


class GraphBatches:
    """Windows as the arguments of a graph network. A batch holds no day later than its last sample's."""

    def __init__(self, windows: Windows, edges: Mapping[str, np.ndarray], batch_days: int) -> None:
        assert windows.cells is not None
        nodes = max(windows.cells[:, 1].max(), edges["edge_index"].max(initial=0)) + 1
        self._x, self._mask = (_tensor(array) for array in to_panel(windows.values, windows.cells, nodes))
        self._days = windows.cells[windows.ends[:, None] + np.arange(1 - windows.lookback, 1), 0]
        self._nodes, self._batch_days = windows.cells[windows.ends, 1], batch_days
        of_type = (edges["edge_type"] == kind for kind in range(len(EDGE_TYPES)))
        self._edges = [(_tensor(edges["edge_index"][:, own]), _tensor(edges["edge_weight"][own])) for own in of_type]

    def batches(self, rng: np.random.Generator | None = None) -> Iterator[tuple[np.ndarray, tuple]]:
        """Sample numbers with their arguments; given `rng`, runs start on other days and come in any order."""
        day = self._days[:, -1] - self._days[:, -1].min()
        run = (day + (rng.integers(self._batch_days) if rng else 0)) // self._batch_days
        for number in rng.permutation(np.unique(run)) if rng else np.unique(run):
            samples = np.flatnonzero(run == number)
            needed, days = np.unique(self._days[samples], return_inverse=True)
            places = _tensor(days.reshape(len(samples), -1)), _tensor(self._nodes[samples])
            yield samples, (self._x[needed], self._mask[needed], self._edges, *places)


def run(network: torch.nn.Module, data: GraphBatches) -> list[np.ndarray]:
    """Each of the network's outputs for all samples, in order."""
    network.eval()
    with torch.no_grad():
        samples, outputs = zip(*((samples, network(*arguments)) for samples, arguments in data.batches()), strict=True)
    order = np.argsort(np.concatenate(samples))
    return [torch.cat(parts).cpu().numpy()[order].astype(np.float64) for parts in zip(*outputs, strict=True)]


def fit(
    network: torch.nn.Module,
    optimizer: torch.optim.Optimizer,
    batched: Callable[[Windows], GraphBatches],
    parts: tuple[Examples, Examples],
    sizes: Sizes,
    seed: int,
) -> tuple[dict[str, np.ndarray], pd.DataFrame]:
    """The weights of the epoch with the lowest validation loss, and the loss curve."""
    rng = np.random.default_rng(seed)
    (train, y), (validation, y_validation) = ((batched(part.windows), _tensor(part.y).float()) for part in parts)

    def one_epoch() -> tuple[dict[str, np.ndarray], float, float]:
        network.train()
        total, batches = 0.0, list(train.batches(rng))
        largest = max(len(samples) for samples, _ in batches)
        for samples, arguments in batches:
            loss = _loss(network(*arguments)[0], y[samples]) * len(samples)
            optimizer.zero_grad()
            (loss / largest).backward()
            optimizer.step()
            total += loss.item()
        weights = {name: tensor.cpu().numpy().copy() for name, tensor in network.state_dict().items()}
        return weights, total / len(y), _loss(_tensor(run(network, validation)[0]), y_validation).item()

    return train_until_no_better(one_epoch, sizes)


def _loss(predicted: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    """Squared error over the known targets. Horizon h weighs 1 / h^2: longer ones overlap and are mostly noise."""
    weights = y.isfinite() / torch.arange(1, y.shape[1] + 1, device=y.device) ** 2
    return (weights * (predicted - y.nan_to_num()) ** 2).sum() / weights.sum()


def _tensor(array: np.ndarray) -> torch.Tensor:
    return torch.tensor(array, device=DEVICE)
