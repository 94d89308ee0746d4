"""The tweet graph in batches. Each holds its samples, the days that they reach back to, and those days' texts."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import torch

from tickertone.features.windows import Windows
from tickertone.models.core.text_space import in_space
from tickertone.models.core.torch_loop import tensor

_RUN = 16  # days in a row, which share most of the days behind them


@dataclass(frozen=True)
class _Texts:
    """These `rows` of `vectors`, which stay at half precision until they are sliced."""

    vectors: torch.Tensor
    rows: torch.Tensor
    dtype: torch.dtype

    def __getitem__(self, block: slice) -> torch.Tensor:
        return tensor(self.vectors.index_select(0, self.rows[block])).to(self.dtype)


class TweetBatches:
    def __init__(self, windows: Windows, space: Mapping[str, np.ndarray], batch: int, dtype: torch.dtype) -> None:
        graph, self._dtype = windows.tweet_graph, dtype
        earlier = graph.earlier_days[windows.ends]
        days = np.unique(earlier.indices)
        self._earlier, self._own_day, self._x = earlier[:, days], days.searchsorted(windows.ends), windows.values[days]
        self._texts, vectors = in_space(graph.weights[days], graph.embeddings, space)
        self._vectors = torch.from_numpy(vectors)
        self._count = max(1, min(-(-len(windows) // batch), len(windows) // 2))  # BatchNorm needs two

    def plan(self, rng: np.random.Generator | None = None) -> list[np.ndarray]:
        order = np.arange(len(self._own_day))
        if rng:
            run = (order + rng.integers(_RUN)) // _RUN
            order = np.argsort(rng.permutation(run[-1] + 1)[run], kind="stable")
        return np.array_split(order, self._count)

    def arguments(self, samples: np.ndarray) -> tuple:
        earlier = self._earlier[samples].tocoo()
        days, sources = np.unique(earlier.col, return_inverse=True)
        texts = self._texts[days]
        vectors = _Texts(self._vectors, torch.from_numpy(texts.indices), self._dtype)
        x, text_weight, day_weight = (
            tensor(values).to(self._dtype) for values in (self._x[days], texts.data, earlier.data)
        )
        starts, own_day, day_index = (
            tensor(places).long()
            for places in (texts.indptr, days.searchsorted(self._own_day[samples]), np.stack([sources, earlier.row]))
        )
        return x, vectors, starts, text_weight, own_day, day_index, day_weight
