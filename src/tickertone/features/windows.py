"""Windows of consecutive days: all that a model sees."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Windows:
    """Sample i is the `lookback` rows of `values` that end at row `ends[i]`. They are gathered only when asked for."""

    columns: tuple[str, ...]
    values: np.ndarray  # [rows, columns]
    ends: np.ndarray  # [samples]
    lookback: int
    cells: np.ndarray | None = None  # [rows, 2]: each row's day and ticker, as numbers; for models on a graph
    edges: Mapping[str, np.ndarray] | None = None  # as the `graph` stage stores them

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
