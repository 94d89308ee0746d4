"""The second paper's graph: texts joined to the stock-days that may use them, and each day to the days before it.

Nothing in it is fitted, and every edge runs forwards in time, so one graph serves all folds.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from scipy.sparse import csr_array

from tickertone import tables
from tickertone.calendar import TradingCalendar
from tickertone.errors import InputError
from tickertone.features.candles import SEVEN_INPUTS
from tickertone.features.windows import TweetGraph
from tickertone.params import Decision, TweetEdges
from tickertone.text import weights
from tickertone.text.embedding import Embeddings

EDGE_TYPES = ("text_to_day", "day_to_day")
_NO_TEXTS = pd.DataFrame({"source": [0], "target": [0], "weight": [0.0], "relevance": [0.0]})[:0]


def text_edges(
    days: pd.DataFrame, texts: pd.DataFrame, calendar: TradingCalendar, decision: Decision, settings: TweetEdges
) -> pd.DataFrame:
    """From each text's `embedding_row` to the first row of `days` that may use it. `texts` have their `score`."""
    date = calendar.decision_day(texts["published_at"], decision)
    decided_at = date.map(calendar.decision_times(decision))
    relevance = weights.relevance(texts, decided_at, settings)
    importance = weights.class_weight(texts["score"], settings) * weights.attention(texts, decided_at, settings)
    places = days[["date", "ticker"]].reset_index(drop=True).dropna()
    found = pd.MultiIndex.from_frame(places).get_indexer(pd.MultiIndex.from_arrays([date, texts["ticker"]]))
    target = np.r_[places.index, -1][found]
    edges = pd.DataFrame(
        {"source": texts["embedding_row"], "target": target, "weight": importance * relevance, "relevance": relevance}
    )
    return edges[(target >= 0) & (relevance > 0)].sort_values("target", kind="stable")


def day_edges(days: pd.DataFrame, settings: TweetEdges) -> pd.DataFrame:
    """Into each row of the feature table, from itself and from the unbroken days before it."""
    target, age = np.nonzero(np.arange(settings.days + 1) < days["streak"].to_numpy()[:, None])
    return pd.DataFrame({"source": target - age, "target": target, "weight": settings.day_decay**age})


def tensors(days: pd.DataFrame, texts: pd.DataFrame | None, settings: TweetEdges) -> dict[str, np.ndarray]:
    """The graph as it is stored. `texts` are from `text_edges`; the control has none."""
    by_type = [_NO_TEXTS if texts is None else texts, day_edges(days, settings)]
    edges = pd.concat(by_type)
    arrays = {
        "x": days[list(SEVEN_INPUTS)].to_numpy(np.float32),
        "edge_index": edges[["source", "target"]].to_numpy(np.int64).T,
        "edge_weight": edges["weight"].to_numpy(np.float32),
        "edge_type": np.repeat(np.arange(len(EDGE_TYPES)), [len(part) for part in by_type]),
        "edge_relevance": edges["relevance"].fillna(1.0).to_numpy(np.float32),
    }
    return {name: np.ascontiguousarray(array) for name, array in arrays.items()}


def to_graph(arrays: dict[str, np.ndarray], vectors: np.ndarray | None) -> TweetGraph:
    days, vectors = len(arrays["x"]), np.zeros((0, 1), np.float16) if vectors is None else vectors

    def matrix(edge_type: int, values: str, sources: int) -> csr_array:
        chosen = arrays["edge_type"] == edge_type
        source, target = arrays["edge_index"][:, chosen]
        return csr_array((arrays[values][chosen], source, target.searchsorted(np.arange(days + 1))), (days, sources))

    weight, relevance = (matrix(0, values, len(vectors)) for values in ("edge_weight", "edge_relevance"))
    return TweetGraph(vectors, weight, relevance, matrix(1, "edge_weight", days))


def write_tweet_graph(arrays: dict[str, np.ndarray], made_with: dict[str, Any], origin: str, path: Path) -> None:
    """`made_with` gives the edges and embeddings their meaning: a saved model refuses a graph made another way."""
    about = {"format": tables.FORMAT, "data": origin, "inputs": SEVEN_INPUTS, "edge_types": EDGE_TYPES}
    path.parent.mkdir(parents=True, exist_ok=True)
    save_file(arrays, path, metadata={"about": json.dumps(about | {"made_with": made_with})})


def read_tweet_graph(path: Path, embeddings: Path, days: pd.DataFrame) -> tuple[TweetGraph, dict[str, Any]]:
    """The graph of the feature table `days`, and what it was made with."""
    with safe_open(tables.existing(path), "np") as file:
        about = json.loads(file.metadata()["about"])
    tables.check_format(about, path)
    arrays, made_with = load_file(path), about["made_with"]
    if not np.array_equal(arrays["x"], days[list(SEVEN_INPUTS)].to_numpy(np.float32)):
        raise InputError(f"{path} was made from other features. Run `dvc repro`.")
    return to_graph(arrays, Embeddings.open(embeddings).vectors if "encoder" in made_with else None), made_with
