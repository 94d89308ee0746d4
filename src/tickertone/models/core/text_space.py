"""Embeddings as a model sees them: centred, reduced and scaled by what the training days' texts say."""

from collections.abc import Mapping

import numpy as np
from scipy.sparse import csr_array

from tickertone.features.windows import Windows

_TEXTS_TO_FIT = _CHUNK = 20_000


def fit_space(training: Windows, components: int | None) -> dict[str, np.ndarray]:
    """`text_centre`, `text_scale` and, if `components` reduces the embeddings, their principal `text_axes`.

    One scale serves all axes, so that the minor ones, which are mostly noise, stay small.
    """
    graph = training.tweet_graph
    rows = np.unique(graph.weights[training.ends].indices)
    texts = graph.embeddings[rows[:: max(1, len(rows) // _TEXTS_TO_FIT)]].astype(np.float64)
    centre = texts.sum(axis=0) / max(1, len(texts))
    texts -= centre
    variances, axes = np.linalg.eigh(texts.T @ texts / max(1, len(texts)))
    space = {"text_centre": centre, "text_scale": np.array(np.sqrt(variances[-1]) if variances[-1] > 0 else 1.0)}
    return space | {"text_axes": axes[:, ::-1][:, :components]} if components else space


def dimensions(space: Mapping[str, np.ndarray]) -> int:
    return space.get("text_axes", space["text_centre"]).shape[-1]


def in_space(edges: csr_array, embeddings: np.ndarray, space: Mapping[str, np.ndarray]) -> tuple[csr_array, np.ndarray]:
    """The texts that `edges` [days, texts] use, as [texts, dimensions] at half precision, and the edges renumbered.

    The sums are in double precision, so that a text's values do not depend on which others are asked for.
    """
    rows, sources = np.unique(edges.indices, return_inverse=True)
    vectors = np.empty((len(rows), dimensions(space)), np.float16)
    for start in range(0, len(rows), _CHUNK):
        chunk = embeddings[rows[start : start + _CHUNK]] - space["text_centre"]
        reduced = chunk @ space["text_axes"] if "text_axes" in space else chunk
        vectors[start : start + _CHUNK] = reduced / space["text_scale"]
    return csr_array((edges.data, sources, edges.indptr), (edges.shape[0], len(rows))), vectors


def daily_means(days: np.ndarray, windows: Windows, space: Mapping[str, np.ndarray]) -> np.ndarray:
    """[days, dimensions]: the mean of each day's texts, weighted by relevance; 0 for a day without any."""
    graph = windows.tweet_graph
    relevance = graph.relevance[days]
    means = np.zeros((len(days), dimensions(space)), np.float32)
    for part in np.array_split(np.arange(len(days)), relevance.nnz // _CHUNK + 1):
        edges, vectors = in_space(relevance[part], graph.embeddings, space)
        total = edges.sum(axis=1)
        means[part] = edges @ vectors.astype(np.float32) / np.where(total > 0, total, 1)[:, None]
    return means
