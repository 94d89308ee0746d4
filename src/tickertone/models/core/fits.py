"""One fit: a model, a scaler and the rows of its tickers. Training and saved models forecast through the same code."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pandas as pd

from tickertone.features.forms import Form
from tickertone.features.sentiment import TEXT
from tickertone.features.targets import at_horizon
from tickertone.features.windows import Examples, Windows
from tickertone.graphs.nodes import cells, node_inputs
from tickertone.models.core.interface import Model
from tickertone.paths import Paths

SEED = "y_pred_seed"  # prefix of the columns that hold each seed's forecast
SCALER = "scaler.parquet"


def table_path(model: Model, paths: Paths, variant: str) -> Path:
    return paths.nodes(variant) if model.on_graph else paths.features(variant)


def input_columns(model: Model, table: pd.DataFrame) -> tuple[str, ...]:
    if model.on_graph:
        return node_inputs(table)
    return (*model.price_inputs, *(column for column in table if column.startswith(TEXT)))


def seeds(model: Model) -> range:
    return range(model.sizes.seeds if model.seeded else 1)


def groups(model: Model, tickers: Sequence[str]) -> dict[str, list[str]]:
    """The tickers that are fitted together, by the name of their folder."""
    return {"pooled": list(tickers)} if model.pooled else {quote(ticker, safe=""): [ticker] for ticker in tickers}


class Fit:
    """Turns rows of `table` into a model's windows and targets, and its outputs into log returns."""

    def __init__(
        self, model: Model, form: Form, table: pd.DataFrame, edges: Mapping[str, np.ndarray] | None = None
    ) -> None:
        self.model, self._form, self._edges = model, form, edges
        own_rows = table[table["ticker"].isin(form.centre.index)]
        self._index, self._values = own_rows.index, form.inputs(own_rows)
        self._cells = cells(own_rows, form.centre.index) if model.on_graph else None
        self._horizons = range(1, model.horizons + 1)

    def windows(self, rows: pd.DataFrame) -> Windows:
        ends, columns = self._index.get_indexer(rows.index), tuple(self._form.centre.columns)
        return Windows(columns, self._values, ends, self.model.sizes.lookback, self._cells, self._edges)

    def examples(self, rows: pd.DataFrame, before: pd.Timestamp) -> Examples:
        """A target that ends on or after `before` is purged."""
        ahead = (at_horizon(rows, horizon) for horizon in self._horizons)
        y = np.column_stack([np.where(part["label_end"] < before, self._form.targets(part), np.nan) for part in ahead])
        return Examples(self.windows(rows), y if self.model.horizons > 1 else y[:, 0])

    def forecast(self, rows: pd.DataFrame, windows: Windows | None = None) -> pd.DataFrame:
        """From the model as it now stands: `y_pred` for each row and horizon, beside the outcome."""
        windows = windows or self.windows(rows)
        predicted = self.model.predict(windows).reshape(len(rows), -1)
        if (chances := self.model.rise_probability(windows)) is not None:
            chances = chances.reshape(len(rows), -1)
        tables = []
        for horizon in self._horizons:
            table = at_horizon(rows, horizon)
            table["y_pred"] = self._form.log_returns(predicted[:, horizon - 1], table)
            tables.append(table if chances is None else table.assign(p_up=chances[:, horizon - 1]))
        return pd.concat(tables, ignore_index=True)


def mean_over_seeds(forecasts: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """The seeds' mean forecast, with each seed's own beside it if there are several."""
    averaged = [name for name in ("y_pred", "p_up") if name in forecasts[0]]
    means = {name: np.mean([table[name] for table in forecasts], axis=0) for name in averaged}
    by_seed = {f"{SEED}{seed}": table["y_pred"] for seed, table in enumerate(forecasts) if len(forecasts) > 1}
    return forecasts[0].assign(**means, **by_seed)
