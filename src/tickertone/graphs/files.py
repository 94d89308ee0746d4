"""One safetensors file for each fold. `torch_geometric.data.Data(**safetensors.torch.load_file(path))` opens it."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from safetensors import safe_open
from safetensors.numpy import save_file

from tickertone import tables
from tickertone.features.folds import sample_rows, study_folds, with_history
from tickertone.features.forms import Returns
from tickertone.graphs.edges import EDGE_TYPES, correlation_edges
from tickertone.graphs.nodes import cells, node_inputs, to_panel
from tickertone.params import Graph, Params
from tickertone.paths import Paths

_EDGE_ARRAYS = ("edge_index", "edge_weight", "edge_type")


def write_graphs(nodes: pd.DataFrame, study: dict[str, Any], params: Params, variant: str) -> dict[str, Any]:
    """Write the node table and each fold's tensors. Returns the inputs, and the folds' counts of nodes and edges."""
    paths, sizes = Paths(params.dataset), params.data.sizes
    tables.write_table(nodes, paths.nodes(variant), **study)
    counts, samples = {}, sample_rows(nodes, sizes.lookback)
    for name, fold in study_folds(samples, study["exchange"], sizes).items():
        train, _, _ = fold.split(samples)
        train = train[train["ticker"].isin(with_history(train, sizes.min_history))]
        if not train.empty:
            rows = nodes[nodes["ticker"].isin(train["ticker"].unique()) & (nodes["date"] <= fold.test_end)]
            counts[name] = _write_fold(rows, train, params.graph, study["data"], paths.graph(variant, name))
    return {"inputs": node_inputs(nodes), "folds": counts}


def read_edges(path: Path, tickers: list[str]) -> dict[str, np.ndarray]:
    """The edges among `tickers`, with nodes numbered by their place in that list."""
    with safe_open(path, "np") as file:
        index, weight, kind = (file.get_tensor(name) for name in _EDGE_ARRAYS)
        index = pd.Index(tickers).get_indexer(json.loads(file.metadata()["about"])["tickers"])[index]
    kept = (index >= 0).all(axis=0)
    return dict(zip(_EDGE_ARRAYS, (index[:, kept], weight[kept], kind[kept]), strict=True))


def _write_fold(rows: pd.DataFrame, train: pd.DataFrame, settings: Graph, origin: str, path: Path) -> dict[str, Any]:
    """`x` [nodes, days, inputs] is scaled on the training days, as the model sees it; `mask` marks its real cells."""
    columns, edges = node_inputs(rows), correlation_edges(train, settings)
    form = Returns.fit(train, columns)
    tickers = form.centre.index
    panel, mask = to_panel(form.inputs(rows), cells(rows, tickers), len(tickers))
    about = {
        "format": tables.FORMAT,
        "data": origin,
        "tickers": list(tickers),
        "dates": sorted(rows["date"].drop_duplicates().dt.strftime("%Y-%m-%d")),
        "inputs": columns,
        "edge_types": list(EDGE_TYPES),
    }
    nodes = {"x": np.ascontiguousarray(panel.swapaxes(0, 1)), "mask": np.ascontiguousarray(mask.T)}
    save_file(nodes | edges, path, metadata={"about": json.dumps(about)})  # one key: several are written in any order
    per_type = np.bincount(edges["edge_type"], minlength=len(EDGE_TYPES)).tolist()
    return {"nodes": mask.shape[1], "days": mask.shape[0], "edges": dict(zip(EDGE_TYPES, per_type, strict=True))}
