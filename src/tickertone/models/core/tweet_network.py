"""The second paper's graph network, in PyTorch Geometric."""

from functools import partial
from itertools import accumulate
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint
from torch_geometric.nn import BatchNorm, GATConv, GraphConv
from torch_geometric.utils import softmax

_HEADS = 2
_BLOCK = 2**22  # numbers: a block of texts then stays in the processor's cache


class TextAttention(GATConv):
    """Graph attention from texts j to days i, with each message multiplied by its edge's weight w.

        a_h[j, i] = softmax_j LeakyReLU(p_h . W_h t[j] + q_h . V_h d[i] + r_h w[j, i])
        out[i] = R d[i] + mean_h sum_j a_h[j, i] w[j, i] (W_h t[j] + b_h)

    `GATConv` lets a weight reach only the softmax, where it loses its sign, and all effect on a day with one text.
    The texts t are fixed, so they are pooled first and projected afterwards: the same sum, with no hidden state for
    each text.
    """

    def __init__(self, text_size: int, day_size: int, hidden: int) -> None:
        options = {"concat": False, "add_self_loops": False, "edge_dim": 1, "residual": True}
        super().__init__((text_size, day_size), hidden, _HEADS, **options)
        self.text_bias = nn.Parameter(0.5 * torch.randn(_HEADS, hidden))

    def forward(self, texts: Any, days: Tensor, starts: Tensor, weight: Tensor) -> Tensor:
        """texts is [edges, text_size], in order of their days; day i has those from `starts[i]` to `starts[i + 1]`.

        It need only give a tensor when sliced: many texts are read in blocks of whole days, and again for the gradient.
        """
        maps = [
            layer.weight.view(_HEADS, self.out_channels, -1) for layer in (self.lin_src, self.lin_dst, self.lin_edge)
        ]
        on_text, on_day, on_weight = (
            (linear * vector[0, ..., None]).sum(dim=1)
            for linear, vector in zip(maps, (self.att_src, self.att_dst, self.att_edge), strict=True)
        )
        sizes = torch.unique_consecutive(starts[:-1] * on_text.shape[1] // _BLOCK, return_counts=True)[1].tolist()
        pool = partial(checkpoint, self._pool, use_reentrant=False) if len(sizes) > 1 else self._pool
        blocks = [
            pool(texts, weight, starts[last - size : last + 1], on_text, on_weight, of_day)
            for size, last, of_day in zip(sizes, accumulate(sizes), (on_day @ days.T).split(sizes, dim=1), strict=True)
        ]
        pooled, total = (torch.cat(parts, dim=1) for parts in zip(*blocks, strict=True))
        messages = pooled @ maps[0].mT + total[..., None] * self.text_bias[:, None]
        return self.res(days) + messages.mean(dim=0) + self.bias

    def _pool(
        self, texts: Any, weight: Tensor, starts: Tensor, on_text: Tensor, on_weight: Tensor, of_day: Tensor
    ) -> tuple[Tensor, Tensor]:
        """For a run of days, sum_j a w t[j] as [heads, days, text_size] and sum_j a w as [heads, days]."""
        block = slice(int(starts[0]), int(starts[-1]))
        texts, weight, day = texts[block], weight[block], torch.repeat_interleave(starts.diff())
        scores = torch.stack([texts @ head for head in on_text]) + of_day.index_select(1, day) + on_weight * weight
        scores = nn.functional.leaky_relu(scores, self.negative_slope)
        shares = softmax(scores, day, num_nodes=of_day.shape[1], dim=1) * weight
        total = torch.zeros_like(of_day).index_add(1, day, shares)
        edges, offsets = torch.arange(len(texts), device=texts.device), starts[:-1] - block.start
        pooled = [nn.functional.embedding_bag(edges, texts, offsets, mode="sum", per_sample_weights=s) for s in shares]
        return torch.stack(pooled), total


class TweetNetwork(nn.Module):
    """Attention over each day's texts -> ReLU -> dropout -> SAGE over earlier days -> ReLU -> BatchNorm -> softmax.

    `GraphConv` on weights that sum to 1 is SAGE with a weighted mean; `SAGEConv` takes no weights. BatchNorm sees only
    the samples of a training batch, and its running means otherwise. The output starts at even odds.
    """

    def __init__(self, text_size: int, day_size: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.attention = TextAttention(text_size, day_size, hidden)
        self.dropout = nn.Dropout(dropout)
        self.sage = GraphConv(hidden, hidden)
        self.norm = BatchNorm(hidden)
        self.output = nn.Linear(hidden, 2)
        nn.init.zeros_(self.output.weight)
        nn.init.zeros_(self.output.bias)

    def forward(
        self,
        days: Tensor,
        texts: Any,
        starts: Tensor,
        text_weight: Tensor,
        samples: Tensor,
        day_index: Tensor,
        day_weight: Tensor,
    ) -> tuple[Tensor]:
        """`samples` are rows of `days`, and `day_index` runs from days to samples. Gives log probabilities."""
        h = self.dropout(self.attention(texts, days, starts, text_weight).relu())
        total = day_weight.new_zeros(len(samples)).index_add(0, day_index[1], day_weight)
        h = self.sage((h, h.index_select(0, samples)), day_index, day_weight / total[day_index[1]]).relu()
        return (self.output(self.norm(h)).log_softmax(dim=1),)
