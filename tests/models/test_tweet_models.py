from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from scipy.sparse import csr_array
from torch_geometric.nn import GATConv

from tests.stages import run_stage
from tests.studies import PROJECT, set_params
from tickertone import tables
from tickertone.errors import InputError
from tickertone.features.windows import Examples, TweetGraph, Windows
from tickertone.models import create_model
from tickertone.models.core.text_space import daily_means, fit_space
from tickertone.models.core.tweet_network import TextAttention
from tickertone.params import load_params
from tickertone.paths import Paths

NAMES = ["tweet_gnn", "mix_lstm", "mix_gru", "mix_bigru"]
PATHS = Paths("demo")


def examples(count, seed, columns=4):
    """Each day has one text and a loop. The target is the first axis of the last day's embedding, plus noise."""
    rng, days = np.random.default_rng(seed), count + 3
    embeddings = rng.standard_normal((days, 6)).astype(np.float16)
    own = csr_array(np.eye(days, dtype=np.float32))
    graph = TweetGraph(embeddings, own, own, csr_array(own + np.eye(days, k=-1, dtype=np.float32) / 2))
    values, ends = rng.standard_normal((days, columns)).astype(np.float32), np.arange(3, days)
    y = embeddings[ends, 0] + rng.normal(0, 0.3, count)
    return Examples(Windows(tuple("abcdefg"[:columns]), values, ends, 4, tweets=graph), y, y / 100)


def fitted(name, **settings):
    set_params(Path("params.yaml"), {"datasets.demo.sizes.epochs": 5})
    params = load_params()
    params.train[name].update({"learning_rate": 0.02, **settings})
    model = create_model(name, params)
    return model, model.fit(examples(1500, 0), examples(200, 1), seed=0)


@pytest.mark.parametrize("name", NAMES)
def test_it_learns_from_embeddings_repeats_itself_and_reloads(with_texts, tmp_path, name):
    (model, curve), test = fitted(name), examples(200, 2)
    forecasts, chances = model.outputs(test.windows)
    assert list(curve) == ["epoch", "train_loss", "validation_loss", "validation_accuracy"]
    assert ((chances > 0.5) == (test.y > 0)).mean() > 0.8 and np.mean((forecasts - test.y) ** 2) < 0.5
    model.save(tmp_path)
    model.fit(examples(1500, 0), examples(200, 1), seed=1)
    assert not np.array_equal(forecasts, model.predict(test.windows))
    model.fit(examples(1500, 0), examples(200, 1), seed=0)
    assert np.array_equal(forecasts, model.predict(test.windows))
    loaded = create_model(name, load_params())
    loaded.load(tmp_path)
    assert np.array_equal(forecasts, loaded.predict(test.windows))


def test_both_kinds_of_edge_weight_reach_the_forecast(tiny):
    (model, _), windows = fitted("tweet_gnn"), examples(20, 2).windows

    def changed_days(kind, row, column):
        weights = getattr(windows.tweets, kind).copy()
        weights[row, column] *= 3
        other = replace(windows, tweets=replace(windows.tweets, **{kind: weights}))
        return windows.ends[model.predict(other) != model.predict(windows)].tolist()

    assert changed_days("weights", 10, 10) == [10, 11]  # even on a day with a single text
    assert changed_days("earlier_days", 10, 9) == [10]


@pytest.mark.parametrize("weight", [1.0, -2.0])
def test_pooling_first_gives_what_the_stock_layer_gives(weight):
    torch.manual_seed(0)
    layer, texts, days = TextAttention(5, 3, 4), torch.randn(9, 5), torch.randn(4, 3)
    layer.text_bias.data.zero_()
    starts, weights = torch.tensor([0, 4, 4, 5, 9]), torch.full((9,), weight)
    index = torch.stack([torch.arange(9), torch.repeat_interleave(starts.diff())])
    stock = GATConv.forward(layer, (texts, days), index, weights[:, None])
    without_texts = layer.res(days) + layer.bias
    assert torch.allclose(
        layer(texts, days, starts, weights) - without_texts, weight * (stock - without_texts), atol=1e-5
    )


def test_texts_read_in_blocks_give_the_same_values_and_gradients(monkeypatch):
    torch.manual_seed(0)
    layer, starts = TextAttention(5, 3, 4), torch.tensor([0, 0, 4, 4, 5, 9, 9])
    inputs, results = (torch.randn(9, 5), torch.randn(6, 3), starts, torch.randn(9)), []
    for block in (10**6, 6):
        monkeypatch.setattr("tickertone.models.core.tweet_network._BLOCK", block)
        out = layer(*inputs)
        results.append([out, *torch.autograd.grad(out.square().sum(), list(layer.parameters()))])
    torch.testing.assert_close(*results)


def test_a_threshold_changes_the_label_but_not_what_p_up_means(tiny):
    (model, _), test = fitted("tweet_gnn", threshold=0.008), examples(1000, 2)
    assert model.label_probability(test.windows).mean() == pytest.approx((test.returns > 0.008).mean(), abs=0.06)
    assert model.outputs(test.windows)[1].mean() == pytest.approx(0.5, abs=0.06)
    with pytest.raises(InputError, match="all 1,500 training days have one label"):
        fitted("tweet_gnn", threshold=0.4)


def test_a_days_embedding_is_the_weighted_mean_of_its_texts():
    embeddings = np.array([[1, 0], [0, 4], [9, 9]], np.float16)
    relevance = csr_array(np.array([[3, 1, 0], [0, 0, 0], [0, 0, 1]], np.float32))
    windows = Windows((), np.empty((3, 0)), np.array([0]), 1, tweets=TweetGraph(embeddings, *[relevance] * 3))
    space = fit_space(windows, None)
    assert space["text_centre"].tolist() == [0.5, 2]  # the third text is on no training day
    means = daily_means(np.arange(2), windows, space) * space["text_scale"]
    assert means.ravel() == pytest.approx([0.25, -1, 0, 0], abs=1e-3)


@pytest.mark.parametrize(
    ("name", "recurrent", "dropout", "weights"),
    [
        ("mix_lstm", ["LSTM"], 0.5, 359_502),
        ("mix_gru", ["LSTM", "GRU", "GRU"], 0.2, 427_614),
        ("mix_bigru", ["LSTM", "Bidirectional", "Bidirectional"], 0.2, 536_446),
    ],
)
def test_the_stacks_have_the_papers_layers(name, recurrent, dropout, weights):
    network = create_model(name, load_params(PROJECT / "params.yaml")).build(inputs=772)
    expected = [*(kind for layer in recurrent for kind in (layer, "Dropout")), "Dense", "Dense"]
    assert [type(layer).__name__ for layer in network.layers] == expected
    assert (network.layers[1].rate, network.output_shape, network.count_params()) == (dropout, (None, 2), weights)


def test_the_papers_presets(tiny):
    set_params(Path("params.yaml"), {"train.tweet_gnn.sizes": "paper", "train.mix_bigru.sizes": "paper"})
    gnn, mix = (create_model(name, load_params()) for name in ("tweet_gnn", "mix_bigru"))
    assert (gnn.settings.learning_rate, gnn.sizes.epochs, gnn.sizes.patience) == (0.0003, 400, 200)
    assert (mix.settings.components, mix.sizes.epochs, mix.sizes.batch) == (None, 20, 16)


def test_one_model_per_ticker_shares_its_rows_with_the_pooled_ridge(with_texts):
    set_params(Path("params.yaml"), {"train.tweet_gnn.pooled": False})
    keys = []
    for name in ("tweet_gnn", "ridge"):
        run_stage("train", name, "sentiment")
        keys.append(tables.read_table(PATHS.predictions(name, "sentiment"))[["ticker", "date", "y_true", "fold"]])
    pd.testing.assert_frame_equal(*keys)
