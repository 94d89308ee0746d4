"""Typed, weighted edges between stocks that moved alike on the training days."""

import numpy as np
import pandas as pd

from tickertone.features.sentiment import TEXT
from tickertone.graphs.nodes import TOPIC
from tickertone.params import Graph

# A type's number is its place here. It joins stocks by the correlation of the columns that start like this.
EDGE_TYPES = {
    "price": "return",
    "volume": "relative_volume",
    "rsi": "rsi",
    "macd": "relative_macd",
    "general_sentiment": f"{TEXT}tone",
    "topic_sentiment": TOPIC,
}
_LEAST_SHARED_DAYS = 20


def correlation_edges(training_rows: pd.DataFrame, settings: Graph) -> dict[str, np.ndarray]:
    """`edge_index` [2, edges] from source to target, `edge_weight` (the signed correlation) and `edge_type`.

    Nodes are the sorted tickers. Each keeps its strongest `neighbours` of each type, so an edge may run one way only.
    """
    index, weights, types = [], [], []
    for number, prefix in enumerate(EDGE_TYPES.values()):
        if columns := [column for column in training_rows if column.startswith(prefix)]:
            correlation = _correlation(training_rows, columns)
            strength = np.abs(correlation)
            rank = np.argsort(np.argsort(-strength, axis=1, kind="stable"), axis=1)
            target, source = np.nonzero(
                (rank < settings.neighbours) & (strength >= settings.threshold) & (strength > 0)
            )
            index.append(np.stack([source, target]))
            weights.append(correlation[target, source])
            types.append(np.full(len(source), number))
    return {
        "edge_index": np.ascontiguousarray(np.concatenate(index, axis=1)),
        "edge_weight": np.concatenate(weights).astype(np.float32),
        "edge_type": np.concatenate(types),
    }


def _correlation(rows: pd.DataFrame, columns: list[str]) -> np.ndarray:
    """[nodes, nodes] over the days that two stocks share; 0 where undefined, and for a stock with itself."""
    tables = [rows.pivot(index="date", columns="ticker", values=column).sort_index(axis=1) for column in columns]
    centred = pd.concat(table - table.mean() for table in tables)
    correlation = centred.corr(min_periods=_LEAST_SHARED_DAYS * len(columns)).fillna(0.0).to_numpy(copy=True)
    np.fill_diagonal(correlation, 0.0)
    return correlation
