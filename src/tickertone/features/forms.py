"""The units that a model works in. A form is fitted on training rows alone."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Self

import numpy as np
import pandas as pd

from tickertone.features.indicators import LEVELS, STATIONARY

_CLIP = 5.0  # standard deviations
# An input that barely moved in training would otherwise be blown up once it drifts.
_LEAST_SPREAD = 0.25
_LEAST_SPREADS = {"earnings_yield": 0.05, "earnings_change": 0.05}  # small by nature


class Form(ABC):
    """Scaled inputs are (value - `centre`) / `spread`; both are tables of tickers by columns."""

    price_inputs: tuple[str, ...]

    def __init__(self, centre: pd.DataFrame, spread: pd.DataFrame) -> None:
        self.centre, self.spread = centre, spread

    @classmethod
    @abstractmethod
    def fit(cls, training_rows: pd.DataFrame, columns: Sequence[str]) -> Self: ...

    @classmethod
    def from_statistics(cls, statistics: pd.DataFrame) -> Self:
        table, columns = statistics.set_index(["ticker", "input"]), statistics["input"].unique()
        return cls(table["centre"].unstack()[columns], table["spread"].unstack()[columns])

    @abstractmethod
    def targets(self, rows: pd.DataFrame) -> np.ndarray: ...

    @abstractmethod
    def log_returns(self, predicted: np.ndarray, rows: pd.DataFrame) -> np.ndarray:
        """The inverse of `targets`."""

    def inputs(self, rows: pd.DataFrame) -> np.ndarray:
        centre, spread = (table.reindex(rows["ticker"]).to_numpy() for table in (self.centre, self.spread))
        return ((rows[self.centre.columns].to_numpy() - centre) / np.where(spread > 0, spread, 1.0)).astype(np.float32)

    def statistics(self) -> pd.DataFrame:
        table = pd.DataFrame({"centre": self.centre.stack(), "spread": self.spread.stack()})
        return table.rename_axis(["ticker", "input"]).reset_index()


class Returns(Form):
    """Standardised stationary inputs; the target is the return in units of its trailing volatility."""

    price_inputs = STATIONARY

    @classmethod
    def fit(cls, training_rows: pd.DataFrame, columns: Sequence[str]) -> Self:
        centre, spread = training_rows[list(columns)].mean(), training_rows[list(columns)].std()
        spread = spread.clip(lower=[_LEAST_SPREADS.get(column, _LEAST_SPREAD) for column in columns])
        if "last_y" in columns:  # already in the target's units
            centre["last_y"], spread["last_y"] = 0.0, 1.0
        tickers = sorted(training_rows["ticker"].unique())
        return cls(*(pd.DataFrame(row.to_dict(), index=tickers) for row in (centre, spread)))

    def inputs(self, rows: pd.DataFrame) -> np.ndarray:
        return super().inputs(rows).clip(-_CLIP, _CLIP)

    def targets(self, rows: pd.DataFrame) -> np.ndarray:
        return (rows["y"] / rows["scale"]).clip(-_CLIP, _CLIP).to_numpy()

    def log_returns(self, predicted: np.ndarray, rows: pd.DataFrame) -> np.ndarray:
        return predicted * rows["scale"].to_numpy()


class Levels(Form):
    """The first paper's form: levels scaled to each ticker's training range; the target is the next price."""

    price_inputs = LEVELS

    @classmethod
    def fit(cls, training_rows: pd.DataFrame, columns: Sequence[str]) -> Self:
        by_ticker = training_rows.groupby("ticker")[list(columns)]
        return cls(by_ticker.min(), by_ticker.max() - by_ticker.min())

    def targets(self, rows: pd.DataFrame) -> np.ndarray:
        low, span = self._price_range(rows)
        return ((rows["close"] * np.exp(rows["y"])).to_numpy() - low) / span

    def log_returns(self, predicted: np.ndarray, rows: pd.DataFrame) -> np.ndarray:
        low, span = self._price_range(rows)
        ratio = (low + span * predicted) / rows["close"].to_numpy()
        return np.log(np.maximum(ratio, 0.01))  # nothing stops a network from naming a negative price

    def _price_range(self, rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        low, span = (rows["ticker"].map(table["close"]).to_numpy() for table in (self.centre, self.spread))
        return low, np.where(span > 0, span, 1.0)


FORMS: dict[str, type[Form]] = {"returns": Returns, "levels": Levels}
