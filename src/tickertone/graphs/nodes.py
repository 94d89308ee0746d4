"""The node table: the feature table, with the inputs and horizons that only graph models use."""

import numpy as np
import pandas as pd

from tickertone.features.earnings import EARNINGS
from tickertone.features.indicators import STATIONARY
from tickertone.features.sentiment import TEXT, evidence
from tickertone.features.table import CONTEXT

TOPIC = f"{TEXT}topic_"


def node_table(features: pd.DataFrame, *extras: pd.DataFrame) -> pd.DataFrame:
    """Each of `extras` is indexed by date and ticker."""
    for extra in extras:
        features = features.join(extra, on=["date", "ticker"])
    return features


def topic_features(topics: pd.DataFrame, own_words: pd.DataFrame) -> pd.DataFrame:
    """Indexed by date and ticker: each topic's decayed tone, and the fresh tone of the company's own clauses."""
    tones = topics.pivot(index=["date", "ticker"], columns="topic", values="score").add_prefix(TOPIC)
    own = evidence(own_words.set_index(["date", "ticker"]))
    return own.to_frame(f"{TEXT}own_words").join(tones).fillna(0.0)


def node_inputs(table: pd.DataFrame) -> tuple[str, ...]:
    return (*STATIONARY, *(column for column in table if column.startswith((EARNINGS, CONTEXT, TEXT))))


def feature_group(column: str) -> str:
    """The group under which an input's importance is reported."""
    prefixes = {TOPIC: "topic_sentiment", TEXT: "general_sentiment", EARNINGS: "earnings"}
    groups = {"return": "price", "relative_volume": "volume", "relative_macd": "macd"}
    return next((group for prefix, group in prefixes.items() if column.startswith(prefix)), groups.get(column, column))


def cells(rows: pd.DataFrame, tickers: pd.Index) -> np.ndarray:
    """[rows, 2]: each row's place among the table's sorted days, and among `tickers`."""
    return np.column_stack([pd.factorize(rows["date"], sort=True)[0], tickers.get_indexer(rows["ticker"])])


def to_panel(values: np.ndarray, places: np.ndarray, nodes: int) -> tuple[np.ndarray, np.ndarray]:
    """Rows as [days, nodes, inputs], and the mask [days, nodes] of the cells that have a row. The rest are zero."""
    day, node = places.T
    mask = np.zeros((day.max() + 1, nodes), dtype=bool)
    panel = np.zeros((*mask.shape, values.shape[1]), dtype=np.float32)
    panel[day, node], mask[day, node] = values, True
    return panel, mask
