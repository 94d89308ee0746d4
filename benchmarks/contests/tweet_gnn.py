"""A `tweet_gnn` epoch in one batch: 1.3 million texts of one ticker over 1,258 days, hidden 64"""

from functools import partial
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array, diags_array

from contests.common import timed
from tickertone.features.windows import TweetGraph, Windows

_TEXTS, _DIMENSIONS, _DAYS, _INPUTS, _HIDDEN = 1_317_352, 768, 1_258, 7, 64


def _windows() -> Windows:
    rng, file = np.random.default_rng(0), Path("vectors.f2")
    if not file.exists():
        with file.open("wb") as vectors:
            for part in np.array_split(np.arange(_TEXTS), 50):
                np.random.default_rng(part[0]).random((len(part), _DIMENSIONS), np.float32).astype("<f2").tofile(
                    vectors
                )
    starts = np.sort(rng.integers(_DAYS, size=_TEXTS)).searchsorted(np.arange(_DAYS + 1))
    weights = csr_array((rng.standard_normal(_TEXTS, np.float32), np.arange(_TEXTS), starts))
    earlier = diags_array(0.6 ** np.arange(6), offsets=-np.arange(6), shape=(_DAYS, _DAYS), dtype=np.float32).tocsr()
    graph = TweetGraph(np.memmap(file, "<f2", "r", shape=(_TEXTS, _DIMENSIONS)), weights, weights, earlier)
    return Windows(
        ("",) * _INPUTS, rng.standard_normal((_DAYS, _INPUTS), np.float32), np.arange(_DAYS), 1, tweets=graph
    )


def _epoch(network, forecast) -> dict:
    import torch

    optimizer, labels = torch.optim.Adam(network.parameters(), fused=True), torch.randint(2, (_DAYS,))

    def train() -> None:
        optimizer.zero_grad()
        torch.nn.functional.nll_loss(forecast(), labels).backward()
        optimizer.step()

    return {"s": min(timed(train) for _ in range(3))}


def ours(components: int | None) -> dict:
    import torch

    from tickertone.models.core.text_space import dimensions, fit_space
    from tickertone.models.core.tweet_batches import TweetBatches
    from tickertone.models.core.tweet_network import TweetNetwork

    windows = _windows()
    space = fit_space(windows, components)
    data, network = (
        TweetBatches(windows, space, _DAYS, torch.float32),
        TweetNetwork(dimensions(space), _INPUTS, _HIDDEN, 0.5),
    )
    return _epoch(network, lambda: torch.cat([network(*data.arguments(samples))[0] for samples in data.plan()]))


def stock(dimensions: int) -> dict:
    import torch
    from torch_geometric.nn import BatchNorm, GATConv, HeteroConv, SAGEConv

    windows, about, before = _windows(), ("text", "about", "day"), ("day", "before", "day")
    graph = windows.tweet_graph
    texts = np.empty((_TEXTS, dimensions), np.float32)
    with Path("vectors.f2").open("rb") as file:  # not mapped, which would count against its memory
        for part in np.array_split(texts, 50):
            part[:] = np.fromfile(file, "<f2", part.size).reshape(part.shape)
    x, weight = {"text": torch.from_numpy(texts), "day": torch.tensor(windows.values)}, torch.tensor(graph.weights.data)
    index = {
        kind: torch.tensor(np.stack(edges.tocoo().coords[::-1])).long()
        for kind, edges in ((about, graph.weights), (before, graph.earlier_days))
    }
    attention = GATConv(
        (dimensions, _INPUTS), _HIDDEN, 2, concat=False, add_self_loops=False, edge_dim=1, residual=True
    )
    first, second = HeteroConv({about: attention}), HeteroConv({before: SAGEConv(_HIDDEN, _HIDDEN)})
    head = torch.nn.Sequential(torch.nn.ReLU(), BatchNorm(_HIDDEN), torch.nn.Linear(_HIDDEN, 2), torch.nn.LogSoftmax(1))

    def forecast() -> torch.Tensor:
        h = torch.nn.functional.dropout(first(x, index, edge_attr_dict={about: weight})["day"].relu())
        return head(second({"day": h}, index)["day"])

    return _epoch(torch.nn.ModuleList([first, second, head]), forecast)


CONTESTANTS = {
    "768 dimensions: HeteroConv with GATConv": partial(stock, _DIMENSIONS),
    "768 dimensions: tickertone": partial(ours, None),
    "16 components: HeteroConv with GATConv": partial(stock, 16),
    "16 components: tickertone": partial(ours, 16),
}
