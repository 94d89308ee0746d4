"""An `stgnn` epoch at the paper's sizes: 480 days, windows of 30, 16 days to a batch, 5 neighbours of 6 types"""

from functools import partial

import numpy as np

from contests.common import timed
from tickertone.features.windows import Windows
from tickertone.graphs.edges import EDGE_TYPES

_DAYS, _LOOKBACK, _BATCH_DAYS, _INPUTS, _HIDDEN, _HORIZONS, _NEIGHBOURS = 480, 30, 16, 24, 32, 7, 5


def _windows(tickers: int) -> Windows:
    rng, days, types = np.random.default_rng(0), _DAYS + _LOOKBACK, len(EDGE_TYPES)
    ticker, day = np.divmod(np.arange(tickers * days), days)
    target = np.tile(np.arange(tickers), types)
    steps = [rng.choice(np.arange(1, tickers), _NEIGHBOURS, replace=False) for _ in target]
    edges = {
        "edge_index": np.stack([(target[:, None] + steps).ravel() % tickers, target.repeat(_NEIGHBOURS)]),
        "edge_weight": rng.uniform(0.3, 1, len(target) * _NEIGHBOURS).astype(np.float32),
        "edge_type": np.arange(types).repeat(tickers * _NEIGHBOURS),
    }
    values, ends = rng.standard_normal((len(day), _INPUTS), np.float32), np.flatnonzero(day >= _LOOKBACK)
    return Windows(("",) * _INPUTS, values, ends, _LOOKBACK, np.column_stack([day, ticker]), edges)


def _epoch(network, forecast, batches: list) -> dict:
    """`batches` are the arguments of `forecast`, made beforehand."""
    import torch

    from tickertone.models.core.stgnn_network import horizon_loss

    optimizer = torch.optim.AdamW(network.parameters(), fused=True)

    def train(batches: list) -> None:
        for batch in batches:
            optimizer.zero_grad()
            predicted = forecast(batch)
            horizon_loss(predicted, torch.randn_like(predicted)).backward()
            optimizer.step()

    train(batches[:2])
    return {"s": timed(lambda: train(batches))}


def _network():
    from tickertone.models.core.stgnn_network import StgnnNetwork

    return StgnnNetwork(_INPUTS, _HIDDEN, 0.2, len(EDGE_TYPES), _HORIZONS)


def ours(tickers: int) -> dict:
    from tickertone.models.core.stock_batches import StockBatches

    network, windows = _network(), _windows(tickers)
    data = StockBatches(windows, windows.edges, _BATCH_DAYS)
    return _epoch(network, lambda samples: network(*data.arguments(samples))[0], data.plan())


def looped(tickers: int) -> dict:
    """The same layers. Each step of the window is one PyG batch, of that step's graph in each of 16 windows."""
    import torch
    from torch_geometric.data import Batch, Data

    network, windows = _network(), _windows(tickers)
    x = torch.tensor(windows.values).view(tickers, -1, _INPUTS).transpose(0, 1).contiguous()
    graph = Data(num_nodes=tickers, **{name: torch.tensor(array) for name, array in windows.edges.items()})
    batch = Batch.from_data_list([graph] * _BATCH_DAYS)
    of_type = (batch.edge_type == kind for kind in range(len(EDGE_TYPES)))
    edges = [(batch.edge_index[:, own], batch.edge_weight[own]) for own in of_type]
    reach = torch.stack([torch.bincount(index[1], weight.abs()) for index, weight in edges], dim=1)[None]

    def forecast(first_days: torch.Tensor) -> torch.Tensor:
        steps = []
        for step in range(_LOOKBACK):
            h = inputs = x[first_days + step].flatten(end_dim=1)[None]
            for layer in network.layers:
                h = network.dropout(layer(h, edges, reach)[0])
            steps.append(torch.cat([inputs, h], dim=2)[0])
        return network.output(network.dropout(network.gru(torch.stack(steps, dim=1))[1][0]))

    return _epoch(network, forecast, list(torch.randperm(_DAYS).split(_BATCH_DAYS)))


CONTESTANTS = {
    f"{tickers} tickers: {name}": partial(run, tickers)
    for tickers in (10, 88)
    for name, run in (("sparse GCNConv, looped over time", looped), ("tickertone", ours))
}
