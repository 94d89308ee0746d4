"""Windows of consecutive days: all that a model sees."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array


@dataclass(frozen=True)
class TweetGraph:
    """Edges into each day, as sparse matrices with one row for each row of the feature table."""

    embeddings: np.ndarray  # [texts, dimensions], on disk; none for the control
    weights: csr_array  # [days, texts]: sentiment class times engagement times relevance
    relevance: csr_array  # [days, texts]
    earlier_days: csr_array  # [days, days], each day's own loop included

    def of_days(self, rows: np.ndarray) -> "TweetGraph":
        """The part for these rows, which hold whole tickers."""
        return TweetGraph(self.embeddings, self.weights[rows], self.relevance[rows], self.earlier_days[rows][:, rows])


@dataclass(frozen=True)
class Windows:
    """Sample i is the `lookback` rows of `values` that end at row `ends[i]`. They are gathered only when asked for."""

    columns: tuple[str, ...]
    values: np.ndarray  # [rows, columns]
    ends: np.ndarray  # [samples]
    lookback: int
    cells: np.ndarray | None = None  # [rows, 2]: each row's day and ticker, as numbers; for models on a graph
    edges: Mapping[str, np.ndarray] | None = None  # as the `graph` stage stores them
    tweets: TweetGraph | None = None  # for models that read texts

    @property
    def tweet_graph(self) -> TweetGraph:
        assert self.tweets is not None
        return self.tweets

    def __len__(self) -> int:
        return len(self.ends)

    def gather(self, samples: np.ndarray | slice = slice(None)) -> np.ndarray:
        """[samples, lookback, columns], oldest day first."""
        return self.values[self.ends[samples, None] + np.arange(1 - self.lookback, 1)]

    def latest(self) -> np.ndarray:
        """[samples, columns]: each window's last day."""
        return self.values[self.ends]

    def summary(self) -> np.ndarray:
        """[samples, 2 * columns]: the last day and the mean of the days before it, for models with no time axis."""
        earlier = sum(self.values[self.ends - lag] for lag in range(1, self.lookback)) / (self.lookback - 1)
        return np.hstack([self.latest(), earlier]).astype(np.float64)


@dataclass(frozen=True)
class Examples:
    """Windows with their targets, in order of ticker and date."""

    windows: Windows
    y: np.ndarray
    returns: np.ndarray | None = None  # the one-day targets as plain log returns
