"""The first paper's spatial-temporal graph network, in PyTorch Geometric."""

import torch
from torch import Tensor, nn
from torch_geometric.nn import GCNConv

_ATTENTION_SPEED = 10.0  # lets each type's prior weight move within the few hundred steps that a small study takes


class TypedConvolution(nn.Module):
    """A graph convolution for each type of edge, mixed by attention.

        m_t[i] = sum_j w_t[j, i] W_t h[j] / sum_j |w_t[j, i]|        over the neighbours j that trade that day
        a[i] = softmax_t(q . tanh(U m_t[i]) + b_t)                   over the types in which i has such neighbours
        out[i] = relu(W h[i] + sum_t a_t[i] m_t[i])

    h is [days, nodes, inputs]; all days go through at once, on one static graph.
    """

    def __init__(self, inputs: int, hidden: int, types: int) -> None:
        super().__init__()
        self.own = nn.Linear(inputs, hidden)
        self.convolutions = nn.ModuleList(GCNConv(inputs, hidden, normalize=False, bias=False) for _ in range(types))
        self.relevance = nn.Sequential(nn.Linear(hidden, 8), nn.Tanh(), nn.Linear(8, 1, bias=False))
        self.prior = nn.Parameter(torch.zeros(types))

    def forward(self, h: Tensor, edges: list[tuple[Tensor, Tensor]], reach: Tensor) -> tuple[Tensor, Tensor]:
        """`reach` [days, nodes, types] is the denominator above. Returns out, and a as [days, nodes, types]."""
        used = [kind for kind, (_, weight) in enumerate(edges) if len(weight)]
        attention = torch.zeros_like(reach)
        if not used:
            return self.own(h).relu(), attention
        messages = torch.stack([self.convolutions[kind](h, *edges[kind]) for kind in used], dim=2)
        messages, joined = messages / reach[..., used, None].clamp(min=1e-6), reach[..., used] > 0
        scores = self.relevance(messages)[..., 0] + _ATTENTION_SPEED * self.prior[used]
        attention[..., used] = scores.masked_fill(~joined, -1e9).softmax(dim=2) * joined
        return (self.own(h) + (attention[..., used, None] * messages).sum(dim=2)).relu(), attention


class StgnnNetwork(nn.Module):
    """Two typed convolutions on each day, a GRU along each stock's own days, and one output for each horizon.

    A stock's own inputs go round the convolutions as well as through them, or its neighbours would drown them out.
    The output layer starts at zero, so that training begins from "no change".
    """

    def __init__(self, inputs: int, hidden: int, dropout: float, types: int, horizons: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(TypedConvolution(size, hidden, types) for size in (inputs, hidden))
        self.dropout = nn.Dropout(dropout)
        self.gru = nn.GRU(inputs + hidden, hidden, batch_first=True)
        self.output = nn.Linear(hidden, horizons)
        nn.init.zeros_(self.output.weight)
        nn.init.zeros_(self.output.bias)

    def forward(
        self, x: Tensor, mask: Tensor, edges: list[tuple[Tensor, Tensor]], days: Tensor, nodes: Tensor
    ) -> tuple[Tensor, Tensor]:
        """x is [days, nodes, inputs] and mask [days, nodes]. Sample s is node `nodes[s]` on `days[s]` [lookback].

        Each day is convolved once, however many windows hold it. Returns the forecasts [samples, horizons] and the
        layers' mean attention on each sample's last day [samples, types].
        """
        present = mask.to(x.dtype)
        reach = torch.stack(
            [
                torch.zeros_like(present).index_add_(1, index[1], present[:, index[0]] * weight.abs())
                for index, weight in edges
            ],
            dim=2,
        )
        h, attention = x, torch.zeros_like(reach)
        for layer in self.layers:
            h, layer_attention = layer(h * present[..., None], edges, reach)
            h, attention = self.dropout(h), attention + layer_attention.detach() / len(self.layers)
        by_cell = torch.cat([x, h], dim=2).flatten(end_dim=1)
        sequences = nn.functional.embedding(days * x.shape[1] + nodes[:, None], by_cell)  # indexing, but repeatable
        _, last = self.gru(sequences)
        return self.output(self.dropout(last[0])), attention[days[:, -1], nodes]


def horizon_loss(predicted: Tensor, y: Tensor) -> Tensor:
    """Squared error over the known targets. Horizon h weighs 1 / h^2: longer ones overlap and are mostly noise."""
    weights = y.isfinite() / torch.arange(1, y.shape[1] + 1, device=y.device) ** 2
    return (weights * (predicted - y.nan_to_num()) ** 2).sum() / weights.sum()
