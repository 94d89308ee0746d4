"""One fit: a model, a scaler and the rows of its tickers. Training and saved models forecast through the same code."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pandas as pd

from tickertone import tables
from tickertone.features.forms import Form
from tickertone.features.sentiment import TEXT
from tickertone.features.table import CONTEXT
from tickertone.features.targets import at_horizon
from tickertone.features.windows import Examples, TweetGraph, Windows
from tickertone.graphs.nodes import cells, node_inputs
from tickertone.graphs.tweets import read_tweet_graph
from tickertone.models.core.interface import Model
from tickertone.paths import Paths

SEED = "y_pred_seed"  # prefix of the columns that hold each seed's forecast
SCALER, POOLED = "scaler.parquet", "pooled"


def input_file(model: Model, paths: Paths, variant: str) -> Path:
    """Of the files that the model reads, the one that the pipeline makes last."""
    if model.reads_texts:
        return paths.tweet_graph(variant)
    return paths.nodes(variant) if model.on_graph else paths.features(variant)


def read_inputs(model: Model, paths: Paths, variant: str) -> tuple[pd.DataFrame, TweetGraph | None]:
    """The model's table, whose `attrs` say how its inputs were made, and the tweet graph if it reads one."""
    if not model.reads_texts:
        return tables.read_table(input_file(model, paths, variant)), None
    table = tables.read_table(paths.features(variant))
    tweets, table.attrs["tweet_graph"] = read_tweet_graph(paths.tweet_graph(variant), paths.embeddings, table)
    return table, tweets


def input_columns(model: Model, table: pd.DataFrame) -> tuple[str, ...]:
    if model.on_graph:
        return node_inputs(table)
    further = CONTEXT if model.reads_texts else (CONTEXT, TEXT)
    return (*model.price_inputs, *(column for column in table if column.startswith(further)))


def seeds(model: Model) -> range:
    return range(model.sizes.seeds if model.seeded else 1)


def groups(model: Model, tickers: Sequence[str]) -> dict[str, list[str]]:
    """The tickers that are fitted together, by the name of their folder."""
    return {POOLED: list(tickers)} if model.pooled else {ticker_folder(ticker): [ticker] for ticker in tickers}


def ticker_folder(ticker: str) -> str:
    return quote(ticker, safe="")


def curve_file(fold_folder: Path, ticker: str) -> Path:
    """The first seed's training curve, of the fit that forecasts `ticker`."""
    return fold_folder / (POOLED if (fold_folder / POOLED).exists() else ticker_folder(ticker)) / "seed0" / "curve.csv"


class Fit:
    """Turns rows of `table` into a model's windows and targets, and its outputs into log returns."""

    def __init__(
        self,
        model: Model,
        form: Form,
        table: pd.DataFrame,
        edges: Mapping[str, np.ndarray] | None = None,
        tweets: TweetGraph | None = None,
    ) -> None:
        self.model, self._form, self._edges = model, form, edges
        own = table["ticker"].isin(form.centre.index)
        own_rows, self._tweets = table[own], tweets and tweets.of_days(np.flatnonzero(own))
        self._index, self._values = own_rows.index, form.inputs(own_rows)
        self._cells = cells(own_rows, form.centre.index) if model.on_graph else None
        self._horizons = range(1, model.horizons + 1)

    def windows(self, rows: pd.DataFrame) -> Windows:
        ends, columns = self._index.get_indexer(rows.index), tuple(self._form.centre.columns)
        return Windows(columns, self._values, ends, self.model.sizes.lookback, self._cells, self._edges, self._tweets)

    def examples(self, rows: pd.DataFrame, before: pd.Timestamp) -> Examples:
        """A target that ends on or after `before` is purged."""
        ahead = (at_horizon(rows, horizon) for horizon in self._horizons)
        y = np.column_stack([np.where(part["label_end"] < before, self._form.targets(part), np.nan) for part in ahead])
        return Examples(self.windows(rows), y if self.model.horizons > 1 else y[:, 0], rows["y"].to_numpy())

    def forecast(self, rows: pd.DataFrame, windows: Windows | None = None) -> pd.DataFrame:
        """From the model as it now stands: `y_pred` for each row and horizon, beside the outcome."""
        windows = windows or self.windows(rows)
        predicted, chances = self.model.outputs(windows)
        predicted, by_horizon = predicted.reshape(len(rows), -1), []
        for horizon in self._horizons:
            table = at_horizon(rows, horizon)
            table["y_pred"] = self._form.log_returns(predicted[:, horizon - 1], table)
            if chances is not None:
                table["p_up"] = chances.reshape(len(rows), -1)[:, horizon - 1]
            by_horizon.append(table)
        return pd.concat(by_horizon, ignore_index=True)


def mean_over_seeds(forecasts: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """The seeds' mean forecast, with each seed's own beside it if there are several."""
    averaged = [name for name in ("y_pred", "p_up") if name in forecasts[0]]
    means = {name: np.mean([table[name] for table in forecasts], axis=0) for name in averaged}
    by_seed = {f"{SEED}{seed}": table["y_pred"] for seed, table in enumerate(forecasts) if len(forecasts) > 1}
    return forecasts[0].assign(**means, **by_seed)
