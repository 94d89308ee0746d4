import numpy as np
import pandas as pd
import pytest
from safetensors.torch import load_file
from torch_geometric.data import Data

from tickertone import tables
from tickertone.features.forms import Returns
from tickertone.graphs.edges import EDGE_TYPES, correlation_edges
from tickertone.graphs.files import read_edges, write_graphs
from tickertone.params import Graph, load_params
from tickertone.paths import Paths

PATHS = Paths("demo")


def edges_of(threshold, neighbours):
    """B follows A closely, C loosely and in reverse, and D not at all."""
    a, b, c, d = np.random.default_rng(0).standard_normal((4, 500))
    wide = pd.DataFrame({"A": a, "B": a + 0.3 * b, "C": -a + c, "D": d}).rename_axis(index="date", columns="ticker")
    edges = correlation_edges(
        wide.stack().rename("rsi").reset_index(), Graph(threshold=threshold, neighbours=neighbours)
    )
    assert set(edges["edge_type"]) <= {list(EDGE_TYPES).index("rsi")}
    return {
        "ABCD"[i] + "ABCD"[j]: weight for i, j, weight in zip(*edges["edge_index"], edges["edge_weight"], strict=True)
    }


def test_the_threshold_and_the_cap_choose_the_edges():
    assert set(edges_of(0.3, 5)) == {"AB", "BA", "AC", "CA", "BC", "CB"}
    assert edges_of(0.3, 1) == pytest.approx({"BA": 0.96, "AB": 0.96, "AC": -0.71}, abs=0.05)
    assert set(edges_of(0.9, 5)) == {"AB", "BA"}


def test_a_fold_loads_into_pytorch_geometric_and_matches_its_counts(tiny):
    data = Data(**load_file("data/graphs/demo/sentiment-fold0.safetensors"))
    manifest = tables.read_manifest(PATHS.graphs)["variants"]["sentiment"]
    counts = manifest["folds"]["fold0"]
    assert data.validate()
    assert data.x.shape == (counts["nodes"], counts["days"], len(manifest["inputs"])) and counts["nodes"] == 3
    assert data.edge_type.bincount(minlength=6).tolist() == list(counts["edges"].values())
    assert counts["edges"]["price"] > 0 and data.x.isfinite().all()
    assert sum(name.startswith("text_topic_") for name in manifest["inputs"]) == 6


def test_the_tensors_are_what_the_model_is_trained_on(tiny):
    from tests.stages import run_stage

    run_stage("train", "stgnn", "sentiment")
    form = Returns.from_statistics(tables.read_table(PATHS.model("stgnn", "sentiment") / "fold0/pooled/scaler.parquet"))
    x = load_file(PATHS.graph("sentiment", "fold0"))["x"]
    rows = tables.read_table(PATHS.nodes("sentiment")).query("ticker == 'SIMAW'")
    assert np.array_equal(x[0], form.inputs(rows)[: x.shape[1]])


def test_the_control_has_no_text_in_nodes_or_edges(tiny):
    manifest = tables.read_manifest(PATHS.graphs)["variants"]["no_sentiment"]
    assert not [name for name in tables.read_table(PATHS.nodes("no_sentiment")) if "text" in name]
    for fold in manifest["folds"].values():
        assert fold["edges"]["general_sentiment"] == fold["edges"]["topic_sentiment"] == 0


def test_days_without_a_bar_are_masked_and_left_at_zero(tiny):
    nodes = tables.read_table(PATHS.nodes("sentiment"))
    halted = (nodes["ticker"] == "SIMAW") & nodes["date"].between("2023-08-07", "2023-08-09")
    write_graphs(nodes[~halted], nodes.attrs, load_params(), "sentiment")
    tensors = load_file(PATHS.graph("sentiment", "fold0"))
    assert (~tensors["mask"]).sum(dim=1).tolist() == [3, 0, 0]
    assert not tensors["x"][~tensors["mask"]].any()


def test_edges_are_renumbered_for_a_subset_of_the_tickers(tiny):
    path, tickers = PATHS.graph("sentiment", "fold0"), ["SIMAW", "SIMBA", "SIMCB"]
    whole, part = read_edges(path, tickers), read_edges(path, tickers[1:])
    kept = (whole["edge_index"] > 0).all(axis=0)
    assert kept.any() and np.array_equal(part["edge_index"], whole["edge_index"][:, kept] - 1)
