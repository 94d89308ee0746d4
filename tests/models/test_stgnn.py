from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch

from tests.stages import run_stage, run_to_features
from tests.studies import set_params
from tickertone import tables
from tickertone.evaluation.verdict import measure_gain, verdicts
from tickertone.features.forms import Returns
from tickertone.graphs.nodes import node_inputs
from tickertone.models import create_model
from tickertone.models.core.fits import Fit
from tickertone.models.core.stgnn_network import StgnnNetwork
from tickertone.params import load_params
from tickertone.paths import Paths

PATHS = Paths("demo")


def train(changes):
    set_params(Path("params.yaml"), changes)
    run_stage("train", "stgnn", "sentiment")
    return tables.read_table(PATHS.predictions("stgnn", "sentiment"))


def test_it_finds_news_that_moves_a_partner_through_the_right_edges(tiny):
    """Only the volumes reveal who is whose partner."""
    demo = {"companies": 10, "signal": 0.4, "spillover": 1, "start": "2021-07-01"}
    demo |= {
        "sizes.fold_days": 100,
        "sizes.folds": 1,
        "sizes.validation_days": 60,
        "sizes.epochs": 10,
        "sizes.seeds": 1,
    }
    set_params(Path("params.yaml"), {f"datasets.demo.{key}": value for key, value in demo.items()})
    run_stage("collect")
    run_to_features()
    runs = {edges: train({"train.stgnn.edges": edges}) for edges in ("correlation", "none", "shuffled")}
    explanations = runs["correlation"].attrs["explanations"]
    graph, *twins = (table[table["horizon"] == 1] for table in runs.values())
    for twin in twins:
        test = verdicts({"graph": measure_gain(graph, twin, "squared_error", load_params().evaluate)})["graph"]
        assert test["verdict"] == "helps" and test["gain"] > 0.08
    assert pd.Series(explanations["attention"]).idxmax() == "volume"
    assert pd.Series(explanations["importance"]).idxmax() == "general_sentiment"


def test_it_forecasts_seven_horizons_with_widening_intervals(tiny):
    predictions = train({})
    first = predictions[(predictions["ticker"] == "SIMAW") & (predictions["date"] == "2023-08-01")]
    closes = tables.read_table(PATHS.prepared / "prices.parquet").query("ticker == 'SIMAW' and date >= '2023-08-01'")
    assert first["horizon"].tolist() == [1, 2, 3, 4, 5, 6, 7]
    assert first["y_true"].tolist() == pytest.approx(
        np.log(closes["close"][1:8] / closes["close"].iloc[0]).tolist(), abs=1e-5
    )
    widths = (predictions["high"] - predictions["low"]).groupby(predictions["horizon"]).mean()
    assert widths[1] < widths[3] < widths[7]
    pd.testing.assert_frame_equal(predictions, train({}), check_exact=True)


def test_each_horizon_is_purged_by_its_own_label(tiny):
    nodes = tables.read_table(PATHS.nodes("sentiment"))
    rows = nodes.query("ticker == 'SIMAW' and '2023-08-01' <= date <= '2023-08-09'")
    fit = Fit(create_model("stgnn", load_params()), Returns.fit(rows, node_inputs(nodes)), nodes)
    assert np.isfinite(fit.examples(rows, pd.Timestamp("2023-08-11")).y).sum(axis=1).tolist() == [7, 6, 5, 4, 3, 2, 1]


def test_a_masked_neighbour_counts_as_absent_and_weights_matter():
    torch.manual_seed(0)
    network = StgnnNetwork(inputs=2, hidden=8, dropout=0, types=1, horizons=1)
    torch.nn.init.normal_(network.output.weight)
    x, mask = torch.randn(2, 3, 2), torch.tensor([[True, True, False]] * 2)

    def forecast(sources, weights, mask):
        edges = [(torch.tensor([sources, [0] * len(sources)]), torch.tensor(weights))]
        return network(x, mask, edges, torch.tensor([[0, 1]]), torch.tensor([0]))[0].item()

    assert forecast([1, 2], [0.5, 0.9], mask) == pytest.approx(forecast([1], [0.5], mask))
    assert forecast([1, 2], [0.5, 0.9], mask | True) != pytest.approx(forecast([1, 2], [0.9, 0.5], mask | True))


def test_the_papers_preset(tiny):
    set_params(Path("params.yaml"), {"train.stgnn.sizes": "paper"})
    model = create_model("stgnn", load_params())
    chosen = model.settings
    assert (chosen.hidden, model.sizes.lookback, chosen.batch_days, chosen.learning_rate) == (32, 30, 16, 0.0005)
